import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ArtifactTree } from '../../../events/artifact-tree.ts';
import { abridged, addHistory, auditScript, poorHistory, withAuditor } from '../../support/auditing.ts';
import { day, many } from '../../support/history.ts';
import { eventually, makeProject } from '../../support/project.ts';
import { never } from '../../support/scripted-agent.ts';

const runsOf = (project, phase: string) => project.agent.runs.filter((run) => run.phase === phase);

test('a section whose text is rejected twice stays a placeholder, and blocks publication', async () => {
  const script = auditScript({
    'audit-value': { result: { text: 'It saved 98765 hours.' } },
    'audit-speed': ({ nth }) => ({ result: { text: nth === 1 ? 'It is twice as quick.' : 'It is quick.' } }),
  });
  const project = await makeProject({ script, config: { improve: { gate: 'true' } } });
  const { code, stdout } = await project.run('audit');
  expect([code, stdout]).toEqual([1, expect.stringContaining('Audit 1 is not published')]);
  expect(runsOf(project, 'audit-value')).toHaveLength(2);
  expect(runsOf(project, 'audit-speed')[1].prompt).toContain('"twice" is a number of your own');

  const draft = readFileSync(join(project.home, 'reports/audit-1-draft.html'), 'utf8');
  expect(draft).toContain('Draft, not published: 1 of 7');
  expect(draft).toContain('<p class="placeholder">This section has no text.');
  expect(draft).toContain('It is quick.');
  expect(draft).not.toContain('98765');
  expect(existsSync(join(project.home, 'reports/audit-1.html'))).toBe(false);
  expect(await project.run('improve')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('No audit has been published'),
  });
});

test("one audit labels every rejection, so that a cause's share is the same in the next", async () => {
  const labelAll = ({ inputs }) => ({
    result: {
      labels: JSON.parse(inputs['rejected.json']).map(({ id, comments }) => ({ pullRequest: id, cause: comments })),
    },
  });
  const project = await makeProject({ script: auditScript({ 'audit-label': labelAll }) });
  const rejected = (index: number) => ({
    at: Date.now() - (20 + index / 10) * day,
    pr: { state: 'closed', comment: index < 42 ? 'notABug' : 'wrongApproach' },
  });
  await addHistory(project, abridged(many(126, rejected)));

  const { markdown } = await project.json('audit');

  expect(readFileSync(markdown, 'utf8')).toContain('| Wrong approach | 66.7% | 84 of 126 ');
  expect(runsOf(project, 'audit-label')).toHaveLength(3);
});

test('a `command` agent that is a file of the repository writes the audit too', async () => {
  const files = { 'tools/agent.mjs': readFileSync(new URL('../../support/relay-agent.mjs', import.meta.url)) };
  const project = await makeProject({ files, script: auditScript() });
  const { command, ...agent } = project.agent.config;
  project.configure({ agent: { ...agent, command: command.with(1, 'tools/agent.mjs') } });
  expect(await project.json('audit')).toMatchObject({ published: true });
});

test('with no model, the figures and charts still come out', async () => {
  const project = await makeProject({ config: { agent: { kind: 'claude' } } });
  await addHistory(project, many(4, { pr: { state: 'merged' } }));
  const { published, html, missing } = await project.json('audit');
  expect([published, missing.value]).toEqual([false, expect.stringContaining('There is no model.')]);
  expect(readFileSync(html, 'utf8')).toMatch(/<svg [^>]*Merged, of those reviewed: 100.0% \(4 of 4/);
});

test('an audit that is killed goes on from the section that it was writing, and its report is kept', async () => {
  const script = auditScript({ 'audit-quality': ({ nth }) => (nth === 1 ? never() : { result: { text: 'Fine.' } }) });
  const project = await makeProject({ script });
  const killed = project.start(['audit']);
  await eventually(() => runsOf(project, 'audit-quality').length > 0);
  expect(await project.run('audit')).toMatchObject({ code: 1, stdout: expect.stringContaining('Another process') });
  killed.child.kill('SIGKILL');
  await killed.done;

  const { audit, published, html } = await project.json('audit');
  expect([audit, published, project.agent.runs.length]).toEqual([1, true, 8]);
  const kept = await withAuditor(project, 0, async ({ runtime, artifactStore }) => {
    const { artifacts } = (await runtime.load('auditor', 'shared')).context.published;
    return (await ArtifactTree.open(artifactStore, 'auditor', artifacts)).require('report/report.html');
  });
  expect(kept).toEqual(readFileSync(html));
});

test('no agent runs while the breaker is open or the day is spent, and the audit goes on afterwards', async () => {
  const project = await makeProject({ script: auditScript() });
  await withAuditor(project, 0, ({ runtime }) =>
    runtime.send('breaker', 'shared', { type: 'tripped', reason: 'The key is dead.' }),
  );
  expect(await project.run('audit')).toMatchObject({ code: 3, stdout: expect.stringContaining('audit-1-draft.html') });
  expect(project.agent.runs).toEqual([]);

  await project.run('breaker', 'reset');
  // The cap is lowered while the audit runs.
  const [first, answer] = Object.entries(auditScript())[0];
  project.agent.script[first] = () => {
    project.configure({ caps: { dayUsd: 0.2 } });
    return answer;
  };
  expect(await project.json('audit')).toMatchObject({ published: false, reason: expect.stringContaining('daily cap') });
  expect(project.agent.runs).toHaveLength(2);

  project.configure({ caps: {} });
  const { state, context } = await withAuditor(project, 0, (_, run) => run('audit'));
  expect([state, context.cycle, project.agent.runs.length]).toEqual(['published', 1, 7]);
  expect(existsSync(join(project.home, 'reports/audit-1-draft.html'))).toBe(false);
});

test("one audit spends no more than one ticket's allowance", async () => {
  const project = await makeProject({ script: auditScript(), config: { caps: { ticketUsd: 0.2 } } });
  const { published, missing } = await project.json('audit');
  expect([published, missing.roadmap]).toEqual([
    false,
    expect.stringContaining('The auditor reached its cap of $0.20'),
  ]);
  expect(project.agent.runs).toHaveLength(2);
});

test('serve runs an audit that is due, then improve, and neither again before the next is due', async () => {
  const project = await makeProject({
    script: auditScript(),
    files: { 'tickets/twos.md': null, 'tickets/.keep': '' },
    config: { improve: { gate: 'true' } },
  });
  await addHistory(project, poorHistory());
  await withAuditor(project, -15 * day, ({ runtime }) => runtime.send('auditor', 'shared', { type: 'scheduled' }));
  const service = await project.serve();
  await eventually(() => service.stderr.includes('A1.1 from audit 1 is on the branch issue-fixer/audit-1'));
  expect(project.git('show', 'issue-fixer/audit-1:prompts/review.md')).toBe('Read every caller.');
  await project.run('drain');
  await service.done;

  const runs = project.agent.runs.length;
  for (const job of ['audit', 'improve']) await withAuditor(project, 13 * day, (_, run) => run(job, 'schedule'));
  expect(project.agent.runs).toHaveLength(runs);
});
