import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { saveBacktest } from '../../../service/backtest/store.ts';
import { startGitHub } from '../../fakes/github.ts';
import { abridged, addHistory, auditScript, idea, poorHistory, withAuditor } from '../../support/auditing.ts';
import { backtestOf } from '../../support/backtests.ts';
import { day, period, ticketEntries } from '../../support/history.ts';
import { makeProject } from '../../support/project.ts';

test('a proposal goes from the report to a draft pull request, is merged, and the next report cites its effect', async () => {
  const env = {};
  const script = auditScript({
    'audit-label': ({ inputs }) => ({
      result: {
        labels: JSON.parse(inputs['rejected.json']).map(({ id }) => ({ pullRequest: id, cause: 'fixCausedBug' })),
      },
    }),
  });
  const project = await makeProject({ script, env, files: { 'gate.sh': 'grep -q caller prompts/review.md\n' } });
  const github = await startGitHub(project.folder);
  onTestFinished(github.close);
  Object.assign(env, github.env);
  project.configure({ forge: { kind: 'github', ...github.options }, improve: { gate: 'sh gate.sh' } });
  const rejected = ticketEntries({
    at: Date.now() - 9 * day,
    pr: { state: 'closed', comment: 'This breaks the cart.' },
  });
  await addHistory(project, [...poorHistory(), ...rejected]);

  const first = await project.json('audit');
  expect(first).toMatchObject({ audit: 1, published: true });
  const report = readFileSync(first.markdown, 'utf8');
  expect(report).toContain('People merged 29.9% (75 of 251; 95% interval 24.6% to 35.8%; 29.9% of all opened).');
  expect(report).toContain(`### A1.1 ${idea.title}: to implement`);
  expect(report).toContain('| The fix broke something | 100.0% | 1 of 1 ');
  expect(project.agent.runs[0].inputs['rejected.json']).toContain('This breaks the cart.');

  await saveBacktest(project, backtestOf('PLL'));
  await saveBacktest(project, backtestOf('PPL', { id: 2, against: 1 }));
  const main = github.git('rev-parse', 'main');
  const improved = await project.json('improve');
  const [pullRequest] = github.pullRequests;
  expect(improved).toMatchObject({ implemented: ['A1.1'], pullRequest: pullRequest.url });
  expect(pullRequest).toMatchObject({
    isDraft: true,
    state: 'OPEN',
    body: expect.stringContaining('Audit-Proposal: A1.1'),
  });
  expect(pullRequest.body).toContain('On the same 3 tickets, backtest 2 proved 2 and backtest 1 proved 1.');
  expect(github.git('diff', '--name-only', 'main', improved.branch)).toBe('prompts/review.md');
  expect(github.git('rev-parse', 'main')).toBe(main);
  expect(await project.json('improve')).toEqual(improved);
  expect(github.pullRequests).toHaveLength(1);

  const merge = github.person.merge(pullRequest);
  await addHistory(project, abridged(period(120, Date.now() + day, Date.now() + 20 * day, 6)));
  script['audit-follow-up'] = { result: { text: 'The verdict on [[A1.1]] is [[A1.1.verdict]], at [[A1.1.after]].' } };
  script['audit-roadmap'] = ({ prompt }) => ({
    result: {
      text: 'Go on.',
      proposals: [
        prompt.includes('repeats A1.1')
          ? { ...idea, title: 'Plan for empty lists', change: 'Have the plan name its edge cases.' }
          : idea,
      ],
    },
  });
  for (const [name, value] of Object.entries(github.env)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(await withAuditor(project, 28 * day, (_, run) => run('audit'))).toMatchObject({ state: 'published' });

  const next = readFileSync(join(project.home, 'reports/audit-2.md'), 'utf8');
  const [, opening] = next.split('\n## ');
  expect(opening).toContain(`### A1.1 ${idea.title}: improved`);
  expect(opening).toContain('The verdict on A1.1 is improved, at 60.0% (72 of 120;');
  expect(opening).toContain(`Commit ${merge.slice(0, 7)} reached the base branch`);
  expect(opening).toContain('before: 29.9% (75 of 251;');
  expect(next).toContain('### A2.1 Plan for empty lists');
  expect(next).toContain('A1.1: improved (+1)');
  expect((await project.json('kpi')).figures.auditCost).toMatchObject({ value: expect.closeTo(1.2), of: 2 });
});
