import { expect, onTestFinished, test } from 'vitest';
import { startAnthropic, writeResult } from '../fakes/anthropic.ts';
import { eventually, makeProject } from '../support/project.ts';

test('a usage limit waits until its reset, and is charged to no ticket', async () => {
  const anthropic = await startAnthropic({
    triage: (session) => [writeResult(session, { verdict: 'NOT_A_BUG', reason: 'Meant.' })],
  });
  onTestFinished(anthropic.close);
  const until = Math.ceil(Date.now() / 60_000) * 60_000 + 3 * 3_600_000;
  anthropic.fail({ kind: 'usage-limit', until });
  const project = await makeProject({
    files: { 'tickets/second.md': '# Second\n', 'tickets/third.md': '# Third\n' },
    config: { agent: { kind: 'claude' }, slots: 1 },
    env: { ...anthropic.env, ANTHROPIC_API_KEY: undefined, CLAUDE_CODE_OAUTH_TOKEN: 'sk-ant-oat01-made-up-for-tests' },
  });
  await project.serve();

  const waiting = `Waiting until ${new Date(until).toISOString().slice(0, 16).replace('T', ' ')} UTC`;
  const tickets = async () => (await project.json('status')).tickets;
  await eventually(async () => (await tickets()).filter(({ reason }) => reason.startsWith(waiting)).length === 3);
  expect(anthropic.sessions).toEqual([]);
  expect((await tickets()).map(({ agentRuns }) => agentRuns).sort()).toEqual([0, 0, 1]);

  anthropic.fail(null);
  await project.run('resume');
  await eventually(async () => (await tickets()).every(({ outcome }) => outcome === 'declined'));
  expect((await tickets()).map(({ attempts }) => attempts)).toEqual([1, 1, 1]);
});
