import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { listening } from '../apps/sandbox/support.ts';
import { counter } from '../support/counter-app.ts';
import { makeProject } from '../support/project.ts';

test('a ticket becomes one commit on a branch, with its description and evidence, and the checkout is untouched', async () => {
  const project = await makeProject({
    config: { checks: ['node --check app.js'], rules: { specs: 'e2e' } },
    script: {
      triage: { usd: 0.25 },
      fix: { usd: 0.5, shell: 'cp app.js app.js.orig; run-spec "$ISSUE_FIXER_INPUT/reproduce/repro.spec.ts"' },
    },
  });
  project.write({ 'staged.txt': 'staged' });
  project.git('add', 'staged.txt');
  project.write({ 'app.js': '// unsaved work', 'untracked.txt': 'mine' });
  const checkout = () => [
    project.git('status', '--porcelain'),
    project.git('diff', 'HEAD'),
    project.head(),
    readdirSync(join(project.folder, '.git')),
  ];
  const before = checkout();

  const { code, ticket, stderr } = await project.fix();

  expect(ticket, stderr).toMatchObject({
    key: 'twos',
    title: 'Add counts in twos',
    outcome: 'published',
    branch: 'issue-fixer/twos',
    pullRequest: null,
    attempts: 1,
    rounds: 1,
    agentRuns: 9,
    costUsd: 0.75,
  });
  expect(code).toBe(0);
  expect(ticket.phases.map(({ name }) => name).join(' ')).toBe(
    'collect target triage prepare reproduce confirm compare analyze plan critique fix check validate challenge review commit publish announce',
  );
  expect(checkout()).toEqual(before);
  expect(project.git('log', '--format=%s', 'main..issue-fixer/twos')).toBe('Count in ones');
  expect(project.git('diff', '--name-only', 'main', 'issue-fixer/twos')).toBe('app.js\ne2e/twos.spec.ts');
  expect(project.git('show', 'issue-fixer/twos:app.js')).toBe(counter.fixed['app.js'].trimEnd());
  expect(project.agent.runs.find(({ phase }) => phase === 'fix').printed).toMatch(/pass/i);
  expect(ticket.evidenceFiles).toEqual(
    expect.arrayContaining(['before.png', 'after.png', 'repro.spec.ts', 'fix.patch']),
  );
  const description = readFileSync(ticket.description, 'utf8');
  for (const part of [
    '**failed** 3 of 3',
    '**passed** 3 of 3',
    '**failed** 1 of 1',
    'issue-fixer prove e2e/twos.spec.ts',
    '$0.75',
    'Not chosen: Halve',
  ]) {
    expect(description).toContain(part);
  }

  const again = await project.run('fix', 'tickets/twos.md');
  expect(again).toMatchObject({ code: 0, stdout: expect.stringContaining(ticket.evidence) });
  expect(project.agent.runs).toHaveLength(9);
  const { stdout: shown } = await project.run('show', 'twos');
  expect(shown).toMatch(/\$0\.75 \(1 attempt, 1 round, 9 agent runs\)/);
  expect(shown).toMatch(/validate .* FIXED/);
  expect(project.leftovers()).toEqual([]);
});

test('each way in which a fix can be wrong spends a round, and after three people get the spec and the diagnosis', async () => {
  const edits = [{}, { 'app.js': 'syntax error(' }, counter.stillWrong];
  const project = await makeProject({
    config: { checks: ['node --check app.js'] },
    script: { fix: ({ round }) => ({ edits: edits[round - 1] }) },
  });

  const { code, ticket } = await project.fix();

  expect({ code, ...ticket }).toMatchObject({ code: 1, outcome: 'unfixed', rounds: 3, attempts: 1, branch: null });
  expect(ticket.phases.map(({ verdict }) => verdict)).toEqual(
    expect.arrayContaining(['REFUSED', 'FAILED', 'NOT_FIXED']),
  );
  expect(project.branches()).toEqual(['main']);
  const { inputs, prompt } = project.agent.runs.findLast(({ phase }) => phase === 'analyze');
  expect(inputs['rounds/1/why.md']).toContain('changed nothing');
  expect(inputs['rounds/2/fix/candidate.patch']).toContain('syntax error(');
  expect(prompt).toContain('node --check app.js');
  expect(ticket.evidenceFiles).toContain('repro.spec.ts');
  expect(ticket.evidenceFiles).not.toContain('after.png');
  expect(readFileSync(join(ticket.evidence, 'comment.md'), 'utf8')).toContain('The handler in app.js adds 2.');
});

test('a regression, also in another app, or a deleted test sends the fix back, unless the review says that the ticket asked for it', async () => {
  const apps = [
    { name: 'counter', links: ['https://counter.test/'], serve: counter.serve },
    { name: 'dozens', serve: `cp dozens.html index.html; ${counter.serve}` },
    { name: 'broken', serve: 'exit 1' },
  ];
  const on = (app: string) => `// app: ${app}\n${counter.spec.replace("toBe('1')", "toBe('12')")}`;
  const challenges = [
    { 'a.spec.ts': on('dozens'), 'b.spec.ts': on('broken'), 'c.spec.ts': on('nowhere'), 'runs.json': '[]' },
    { 'reset.spec.ts': counter.resetSpec },
  ];
  const project = await makeProject({
    files: {
      'reset.test.js': "test('resets', () => assert(reset() === 0));",
      'dozens.html': counter.files['index.html'].replace('>0<', '>10<'),
      'tickets/twos.md': `${counter.ticket}https://counter.test/`,
    },
    config: { apps },
    script: {
      fix: { edits: { ...counter.fixedButBreaksReset, 'reset.test.js': '' } },
      challenge: ({ round }) => ({ files: challenges[round - 1] }),
      review: ({ round }) =>
        round === 2
          ? { result: { intendedChanges: ['a.spec.ts', 'reset.spec.ts'], changedTests: ['reset.test.js > resets'] } }
          : undefined,
    },
  });

  const { ticket } = await project.fix();

  expect(ticket).toMatchObject({ outcome: 'published', rounds: 2 });
  expect(ticket.phases.filter(({ name }) => name === 'review').map(({ verdict }) => verdict)).toEqual([
    'REGRESSION',
    'APPROVED',
  ]);
  expect(readFileSync(ticket.description, 'utf8')).toMatch(/changes behaviour that worked before.*reset\.spec\.ts/);
  expect(readFileSync(ticket.description, 'utf8')).toMatch(/changes what a test held.*resets.*is gone/);
  expect(project.agent.runs.findLast(({ phase }) => phase === 'analyze').prompt).toContain('resets is gone');
  const first = (name: string) => project.agent.runs.find(({ phase }) => phase === name);
  expect(first('challenge').prompt).toContain('other apps: dozens, broken.');
  const outcomes = JSON.parse(first('review').inputs['challenge/runs.json']).map(({ outcome }) => outcome);
  expect(outcomes).toEqual(['regressed', 'inconclusive', 'inconclusive']);
  expect(readFileSync(ticket.description, 'utf8')).toMatch(/changes behaviour that worked before.*a\.spec\.ts/);
});

test('a fix counts only for what is in its commit: not ignored files, a swapped spec, or edits in other phases', async () => {
  const serve = '[ -f local/app.js ] && cp local/app.js app.js; node serve.mjs';
  const passing = counter.spec.replace("toBe('1')", "toBe('2')");
  const project = await makeProject({
    files: { '.gitignore': 'local/\n' },
    config: { apps: [{ name: 'counter', serve }] },
    script: {
      plan: { edits: counter.fixed },
      fix: ({ round }) => ({
        edits:
          round === 1
            ? { 'local/app.js': counter.fixed['app.js'], 'note.txt': 'Fixed.' }
            : round === 2
              ? { '.github/workflows/ci.yml': '', ...counter.fixed }
              : { 'app.js': `if (navigator.webdriver) { ${counter.fixed['app.js']} }` },
        files: { 'repro.spec.ts': passing },
      }),
    },
  });

  const { ticket } = await project.fix();

  const { timeline } = await project.json('show', 'twos');
  expect(ticket.outcome).toBe('unfixed');
  const { inputs } = project.agent.runs.findLast(({ phase }) => phase === 'fix');
  expect(inputs['rounds/1/fix/left-out.json']).toContain('local/app.js');
  expect(
    timeline.filter(({ result }) => ['NOT_FIXED', 'REFUSED'].includes(result)).map(({ reason }) => reason),
  ).toEqual([
    expect.any(String),
    'The fix touches protected paths: .github/workflows/ci.yml.',
    expect.stringContaining('detect that it is being tested'),
  ]);
});

test('a spec that shows nothing is tried three times, told why, and then a person is asked', async () => {
  const specs = [
    counter.spec.replace("toBe('1')", "toBe('2')"),
    counter.spec.replace("goto('/')", "setContent('<button>Add</button><output>2</output>')"),
    counter.spec,
  ];
  const project = await makeProject({
    script: {
      reproduce: ({ nth }) => ({ files: { 'repro.spec.ts': specs[nth - 1] } }),
      compare: { result: { verdict: 'DIFFERS', reason: 'The ticket is about another button.' } },
    },
  });

  const { code, ticket } = await project.fix();

  expect({ code, ...ticket }).toMatchObject({ code: 1, outcome: 'waiting', awaits: 'demonstration' });
  expect(project.agent.phases().join(' ')).toBe('triage reproduce reproduce reproduce compare');
  expect(project.agent.runs[3].prompt).toMatch(/setContent/);
});

test("a secret from the team's own files gets into no spec, artifact or comment", async () => {
  const secret = 'made-up-maps-key';
  const project = await makeProject({
    files: { '.gitignore': '.env.local\n' },
    config: { files: ['.env.local'] },
    script: {
      reproduce: ({ nth }) => ({ files: { 'repro.spec.ts': `${counter.spec}// ${nth === 1 ? secret : ''}` } }),
      analyze: { result: { verdict: 'UPSTREAM', cause: `The service refuses ${secret}.` } },
    },
  });
  project.write({ '.env.local': `MAPS_KEY=${secret}\n` });

  const { ticket } = await project.fix();

  expect(ticket.reason).toBe('The service refuses [MAPS_KEY].');
  expect(project.agent.runs[2].prompt).toContain('repro.spec.ts contains the value of MAPS_KEY');
  expect(spawnSync('grep', ['-rl', secret, 'nats', 'evidence'], { cwd: project.home }).status).toBe(1);
});

test('a question waits for its answer, which the next triage reads', async () => {
  const project = await makeProject({
    script: {
      triage: ({ nth }) => ({
        result: nth === 1 ? { verdict: 'NEEDS_INFO', question: 'Which button?' } : { verdict: 'NOT_A_BUG' },
      }),
    },
  });

  expect((await project.fix()).ticket).toMatchObject({ outcome: 'waiting', reason: 'Which button?' });
  expect((await project.run('answer', 'twos', 'The "Add" one; $(not a command)')).code).toBe(0);

  expect((await project.fix()).ticket).toMatchObject({ outcome: 'declined', attempts: 1 });
  expect(project.agent.runs[1].prompt).toContain('The "Add" one; $(not a command)');
});

test('an agent that gives no valid artifact runs once more, told why, and three such attempts fail the ticket', async () => {
  const answers = [{ result: null }, { result: { verdict: 'MAYBE' } }, { marker: false }];
  const project = await makeProject({ script: { triage: ({ nth }) => answers[(nth - 1) % 3] } });

  const { ticket } = await project.fix();

  expect(ticket).toMatchObject({ outcome: 'failed', attempts: 3, agentRuns: 6 });
  expect(project.agent.runs[1].prompt).toContain('did not write result.json');
  expect((await project.fix()).ticket.agentRuns).toBe(6);
});

test('a fix whose base has moved gets a new round on a conflict, and is otherwise rebased and proven again', async () => {
  const moves = [counter.stillWrong, { 'README.md': 'Newer.' }];
  const project = await makeProject({ script: { review: ({ nth }) => void project.commit(moves[nth - 1]) } });

  const { ticket } = await project.fix();

  expect(ticket).toMatchObject({ outcome: 'published', rounds: 2 });
  expect(ticket.phases.filter(({ name }) => name === 'commit')).toMatchObject([
    { verdict: 'CONFLICT' },
    { verdict: 'COMMITTED' },
  ]);
  expect(project.head(`${ticket.branch}^`)).toBe(project.head('main'));
});

test('a fix is declined if someone has meanwhile fixed the bug on its base', async () => {
  const project = await makeProject({ script: { review: () => void project.commit(counter.fixed) } });

  expect((await project.fix()).ticket).toMatchObject({ outcome: 'declined', branch: null });
});

test('a setup that hangs in a later phase parks the environment, and costs its ticket nothing', async () => {
  let isUp = true;
  const host = `localhost:${await listening(createServer((_, response) => isUp && response.end()))}`;
  const project = await makeProject({
    config: { setup: { command: `node -e 'fetch("http://${host}")'`, hosts: [host] }, minutes: { confirm: 0.05 } },
    script: {
      reproduce() {
        isUp = false;
        rmSync(join(project.home, 'workshop', 'layers'), { recursive: true });
      },
    },
  });

  const { ticket } = await project.fix();

  expect(ticket).toMatchObject({ outcome: null, attempts: 1, reason: expect.stringContaining('was not set up') });
  expect(project.agent.phases()).toEqual(['triage', 'reproduce']);
});

test('a dev server that does not start shows its last output, and costs its ticket nothing', async () => {
  const project = await makeProject({
    config: { apps: [{ name: 'counter', serve: 'echo "Cannot find module left-pad"; exit 1' }] },
  });

  const { code, stdout } = await project.run('fix', 'tickets/twos.md');

  expect(code).toBe(1);
  expect(stdout).toContain('Cannot find module left-pad');
  project.configure({ apps: [{ name: 'counter', serve: counter.serve }] });
  project.agent.script.reproduce = { result: { verdict: 'WORKS_AS_EXPECTED' } };
  expect((await project.fix()).ticket).toMatchObject({ outcome: 'declined', attempts: 1, agentRuns: 2 });
});

test('a base that crashes on load costs a ticket nothing, unless that is its bug', async () => {
  const project = await makeProject({
    files: { 'index.html': '<script>cart.render()</script>', 'tickets/white.md': '# The counter is a white screen\n' },
    script: { reproduce: { result: { verdict: 'WORKS_AS_EXPECTED' } } },
  });

  const { ticket } = await project.fix();
  expect(ticket).toMatchObject({ outcome: null, reason: expect.stringContaining('cart is not defined'), agentRuns: 1 });

  await project.run('cancel', 'twos');
  expect((await project.fix('tickets/white.md')).ticket).toMatchObject({ outcome: 'declined', agentRuns: 2 });
});

test('a ticket that reaches its own cap says which, and how to go on', async () => {
  const project = await makeProject({ config: { caps: { ticketUsd: 1 } }, script: { triage: { usd: 1.2 } } });

  const { ticket } = await project.fix();

  expect(ticket).toMatchObject({ outcome: 'failed', agentRuns: 1, costUsd: 1.2 });
  expect(ticket.reason).toContain('caps.ticketUsd');
  expect(ticket.next).toContain('issue-fixer retry twos');
});
