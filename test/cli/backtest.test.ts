import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { shellWord } from '../../lib/text.ts';
import { counter } from '../support/counter-app.ts';
import { makeRepository } from '../support/git.ts';
import { eventually, makeProject } from '../support/project.ts';
import { never, notABug } from '../support/scripted-agent.ts';

const fixedBy = (commit: string, text = counter.ticket) => `---\nfixedBy: ${commit}\n---\n${text}`;

/** Whatever holds this word is from the real fix, or from later. */
const future = 'FROM-THE-FUTURE';
const unitTest = `// ${future}
const add = {}, count = { textContent: 0 };
globalThis.document = { querySelector: (name) => ({ output: count, '#add': add })[name] ?? {} };
(0, eval)(require('fs').readFileSync('app.js', 'utf8'));
add.onclick();
require('assert').equal(count.textContent, 1);
`;

/** Prints every git object that it can reach, and every file that the product has mounted or could have left in reach. */
const lookAround = (...folders: string[]) =>
  [
    'for repository in . vendor; do git -C $repository cat-file --batch-all-objects --batch | strings; git -C $repository for-each-ref; done',
    `grep -rIs '' /checkout /sandbox/input /sandbox/git /sandbox/tools /tmp ${folders.map(shellWord).join(' ')} --exclude-dir=.git | cut -c1-300`,
    'env',
  ].join('; ');

test('each ticket is graded against its real fix, sees nothing later, and leaves a running service alone', async () => {
  const library = makeRepository({ 'library.txt': 'as it was\n' });
  const project = await makeProject({
    files: { 'tickets/twos.md': null, '.gitignore': 'installed\n' },
    config: {
      // What an install makes of later code must not reach an earlier ticket.
      setup: 'test ! -e broken && cat app.js > installed',
      checks: ['for file in test/*.cjs; do [ ! -e "$file" ] || node "$file" || exit 1; done'],
      files: ['notes.txt'],
      sandbox: { read: ['..', 'past'] },
      slots: 1,
    },
  });
  project.git('-c', 'protocol.file.allow=always', 'submodule', '--quiet', 'add', library.folder, 'vendor');
  project.commit({}, 'Add a library');
  const fix = project.commit(
    { 'app.js': `${counter.fixed['app.js']}// ${future}\n`, 'test/add.cjs': unitTest },
    future,
  );
  library.commit({ 'library.txt': future }, future);
  project.git('-C', 'vendor', '-c', 'protocol.file.allow=always', 'pull', '--quiet');
  library.remove();
  // A page that crashes may be the next ticket's very bug, whatever its words are, so that ticket is counted.
  project.commit({ 'notes.txt': future, 'index.html': '<script>missing()</script>' }, 'Update the library');
  const later = project.commit({ 'index.html': `${counter.files['index.html']}\n`, broken: '' }, 'Mend the layout');
  const mended = project.commit({ broken: null }, 'Mend the install');
  project.git('tag', '--annotate', '--message', future, future);
  project.commit({
    'past/later.md': fixedBy(later, `# ${future}\n`),
    'past/old.md': fixedBy(mended, '# It does not install\n'),
    'past/twos.md': fixedBy(
      `${fix} # ${future}`,
      `${counter.ticket}\nSee [this](../app.js) and [that](../test/add.cjs).\n`,
    ),
  });
  const shell = lookAround(project.home, project.folder);
  Object.assign(project.agent.script, {
    triage: ({ ticket }) => (ticket === 'later' ? { ...notABug.triage, usd: 0.25 } : { usd: 0.5, shell }),
    fix: { usd: 1, shell },
  });
  await project.serve();
  const live = async () => ({
    events: (await project.events()).filter(({ actor }) => !['slots', 'auditor'].includes(actor)),
    refs: project.git('for-each-ref'),
    changes: project.git('status', '--porcelain'),
  });
  const before = await live();

  const { code, stdout, stderr } = await project.run('backtest', 'past', '--json');

  expect(code, stderr).toBe(0);
  expect(stderr).toMatch(/Found 3 tickets.*at most \$60\.00/s);
  const { tickets, summary, report } = JSON.parse(stdout);
  expect(tickets).toMatchObject([
    {
      key: 'later',
      outcome: 'declined',
      lostAt: 'triage',
      reproduced: false,
      specPassesOnRealFix: null,
      costUsd: 0.25,
    },
    { key: 'old', outcome: 'unrunnable', reason: expect.stringContaining('setup command'), costUsd: 0 },
    {
      key: 'twos',
      outcome: 'published',
      specPassesOnRealFix: true,
      realTestsPass: true,
      sameFiles: true,
      costUsd: 1.5,
    },
  ]);
  expect(summary).toMatchObject({ counted: 2, unrunnable: 1, proven: 1, costPerProvenFix: { value: 1.75 } });
  expect(readFileSync(report, 'utf8')).toMatch(/Our fix<.*\+ 1;.*The real fix<.*FROM-THE-FUTURE/s);

  const runs = project.agent.runs.filter(({ ticket }) => ticket === 'twos');
  const seen = JSON.stringify(runs);
  expect(runs.find(({ phase }) => phase === 'fix').printed).toMatch(/Add a library.*as it was.*\/checkout\/installed/s);
  expect(seen.match(new RegExp(`.{0,80}(${future}|${fix.slice(0, 12)})`, 'g'))).toBe(null);
  expect(await live()).toEqual(before);
  expect(readdirSync(join(project.home, 'backtests'))).toEqual(['1', 'lock']);
});

test('it stops at its cap and after a kill, goes on without paying twice, and a second one is compared', async () => {
  const project = await makeProject({ config: { slots: 2, caps: { dayUsd: 0.01, runUsd: 1 } } });
  const fix = project.commit(counter.fixed);
  project.write(Object.fromEntries(['a', 'b', 'c'].map((key) => [`tickets/${key}.md`, fixedBy(fix)])));
  const decline = { ...notABug.triage, usd: 1 };
  const calls = (key: string) => project.agent.phases(key).length;

  // Neither answers before the other has begun.
  project.agent.script.triage = () => eventually(() => calls('a') + calls('b') === 2).then(() => decline);
  const capped = await project.run('backtest', '--cap', '2', '--json');
  expect([capped.code, capped.stderr]).toEqual([1, expect.stringContaining('The cap of $2.00 is spent')]);
  expect(JSON.parse(capped.stdout).summary).toMatchObject({ counted: 2, unfinished: 1, costUsd: 2 });

  project.agent.script.triage = never;
  const killed = project.start(['backtest']);
  await eventually(() => calls('c') === 1);
  killed.child.kill('SIGKILL');
  await killed.done;
  project.agent.script.triage = decline;
  expect(await project.json('backtest')).toMatchObject({ id: 1, summary: { counted: 3, costUsd: 3 } });
  expect(['a', 'b', 'c'].map(calls)).toEqual([1, 1, 2]);

  project.write({ 'hint.md': 'Be brief.' });
  project.configure({ prompts: { triage: { append: 'hint.md' } } });
  project.agent.script.triage = { ...decline, usd: 0.5 };
  const { comparison } = await project.json('backtest', 'tickets/a.md');
  expect(project.agent.runs.at(-1).prompt).toContain('Be brief.');
  expect(comparison).toMatchObject({
    pairs: 1,
    changed: [{ name: 'prompt of triage' }],
    costUsd: { before: 1, after: 0.5 },
  });
  expect((await project.json('backtest', '--compare', '1', '2')).comparison).toEqual(comparison);
});

test('on a terminal it asks first, and wrong input has its answer before anything runs', async () => {
  const project = await makeProject();
  const fix = project.commit(counter.fixed);
  const refusal = async (...args: string[]) => {
    const { code, stderr } = await project.run('backtest', ...args);
    return `${code} ${stderr}`;
  };
  project.write({ 'gone.md': fixedBy('1234e56'), 'first.md': fixedBy(project.first), 'good.md': fixedBy(fix) });

  expect(await refusal()).toMatch(/^2 .*No fixed ticket was found/);
  expect(await refusal('tickets/twos.md')).toMatch(/^2 .*Put `fixedBy: COMMIT`/);
  expect(await refusal('good.md', 'gone.md')).toMatch(/^2 .*gone\.md is "1234e56", which is no commit/);
  expect(await refusal('first.md')).toMatch(/^2 .*has no parent/);
  expect(await refusal('--last', '0')).toMatch(/^2 .*whole number/);
  expect(await refusal('--compare', '1', '2')).toMatch(/^2 .*There is no backtest 1/);

  const onTerminal = ['sh', '-c', 'exec script --quiet --return --command "$*" /dev/null', 'sh'];
  const asked = await project.start(['backtest', 'good.md'], { through: onTerminal, stdin: 'n\n' }).done;
  expect(asked).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/at most \$20\.00.*\[y\/N\].*Nothing was run/s),
  });
  expect(project.agent.runs).toEqual([]);
});
