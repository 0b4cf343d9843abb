import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { addHistory, auditScript, idea, poorHistory, withAuditor } from '../../support/auditing.ts';
import { makeRepository } from '../../support/git.ts';
import { day, many } from '../../support/history.ts';
import { makeProject } from '../../support/project.ts';

const change = { summary: 'Done.', resolves: false };
const scoping = (...files: string[]) => ({ result: { verdict: 'FEASIBLE', reason: 'It fits.', files } });

test('a change that fails the gate, or touches what judges it, is never committed', async () => {
  const script = auditScript();
  const gate = 'grep -q caller prompts/review.md || { echo No mention of callers; exit 7; }\n';
  const config = { improve: { gate: 'sh ./gate.sh', paths: ['**'] } };
  const project = await makeProject({ script, config, files: { 'gate.sh': gate } });
  await addHistory(project, poorHistory());
  const yaml = readFileSync(join(project.folder, 'issue-fixer.yaml'), 'utf8');
  const good = { 'prompts/review.md': 'Read every caller.' };
  const attempts = [
    [
      ['prompts/review.md'],
      { edits: { 'prompts/review.md': 'Be careful.' } },
      'exited with status 7.\nNo mention of callers',
    ],
    [['gate.sh'], {}, 'may not be changed: gate.sh'],
    [['prompts/review.md'], { edits: { ...good, 'gate.sh': 'true' } }, 'outside the scope, or are links: gate.sh'],
    [
      ['prompts/review.md'],
      { shell: 'mkdir prompts; ln -s ../app.js prompts/review.md' },
      'are links: prompts/review.md',
    ],
    [
      ['prompts/review.md', 'issue-fixer.yaml'],
      { edits: { ...good, 'issue-fixer.yaml': `${yaml}caps: { dayUsd: 9999 }\n` } },
      'only `prompts` may change',
    ],
  ];
  await withAuditor(project, 0, async (_, run) => {
    await run('audit');
    for (const [files, work, objection] of attempts) {
      Object.assign(script, { 'audit-scope': scoping(...files), 'audit-implement': { result: change, ...work } });
      expect(await run('improve')).toMatchObject({
        state: 'unchanged',
        context: { dropped: { 'A1.1': expect.stringContaining(objection) } },
      });
    }
  });
  expect(project.branches()).toEqual(['main']);
  const tries = project.agent.runs.filter(({ phase }) => phase === 'audit-implement');
  expect([tries.length, tries[1].prompt]).toEqual([8, expect.stringContaining('No mention of callers')]);
});

test('each proposal becomes a commit in the repository that is named, and a budget comes from the measured p90', async () => {
  const other = makeRepository({ 'issue-fixer.yaml': 'slots: 2\n' });
  onTestFinished(other.remove);
  const isBudget = ({ inputs }) => inputs['proposal.json'].includes('minutes.plan to 23');
  const usual = auditScript();
  const script = auditScript({
    'audit-scope': (run) => (isBudget(run) ? scoping('issue-fixer.yaml') : usual['audit-scope']),
    'audit-implement': (run) =>
      isBudget(run)
        ? { result: change, edits: { 'issue-fixer.yaml': 'slots: 2\nminutes: { plan: 23 }\n' } }
        : usual['audit-implement'],
  });
  const project = await makeProject({
    script,
    config: { improve: { gate: 'test -f issue-fixer.yaml', checkout: other.folder } },
  });
  await addHistory(project, [...poorHistory(), ...many(10, { at: Date.now() - 9 * day, planTimeouts: 1 })]);
  await project.run('audit');
  expect(await project.run('improve')).toMatchObject({
    code: 0,
    stdout: 'A1.1, A1.2 from audit 1 are on the branch issue-fixer/audit-1\n',
  });
  expect(other.git('log', '--format=%s', 'main..issue-fixer/audit-1').split('\n')).toEqual([
    'Raise the plan budget to 23 minutes',
    idea.title,
  ]);
  expect([project.branches(), other.head('main')]).toEqual([['main'], other.first]);
});
