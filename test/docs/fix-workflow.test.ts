import { gunzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { startGitHub } from '../fakes/github.ts';
import { startRunner } from '../support/actions-runner.ts';
import { eventually, makeProject } from '../support/project.ts';
import { never, notABug } from '../support/scripted-agent.ts';

const fromNothing = { inputs: { state: 'nothing' } };
const stopsAt = (step: string, words: string) => ({ failed: [step], printed: expect.stringContaining(words) });

async function setUp(config = {}) {
  const project = await makeProject({ script: { triage: { ...notABug.triage, usd: 1 } } });
  const permissions = { contents: 'write', pull_requests: 'write', issues: 'write' };
  const github = await startGitHub(project.folder, { token: true, users: ['ann', 'pat'], permissions });
  onTestFinished(github.close);
  const { repository, apiUrl } = github.options;
  const [tracker, forge] = [{ repository, apiUrl }, github.options].map((options) => ({ kind: 'github', ...options }));
  project.configure({ tracker, forge, slots: 1, ...config });
  project.git('commit', '--quiet', '--all', '--message', 'Configure Issue-Fixer');
  project.git('push', '--quiet', github.settings.store.gitDir, 'main');
  const secrets = { ...github.env, ISSUE_FIXER_STATE_KEY: 'made-up-for-tests'.repeat(2) };
  const runner = await startRunner('docs/fix-workflow.yml', { folder: project.beside('.'), github, secrets });
  return { ...runner, project, github, secrets, ann: github.issues.person('ann') };
}

test('jobs on new machines share their tickets and their caps, also after one is killed', async () => {
  const { job, artifacts, project, ann } = await setUp({ caps: { dayUsd: 1, runUsd: 1 } });
  const { agent } = project;
  const { triage } = agent.script;
  const first = ann.open({ title: 'Add counts in twos' });
  agent.script.triage = never;
  const kill = (name, child) =>
    name === 'Fix issues' && eventually(() => agent.runs.length > 0).then(() => child.kill('SIGKILL'));
  const killed = await job({ ...fromNothing, during: kill });
  expect(killed.failed, killed.printed).toEqual(['Fix issues']);

  agent.script.triage = triage;
  const resumed = await job();
  expect([resumed.failed, first.labels], resumed.printed).toEqual([[], ['ai-fix', 'issue-fixer-declined']]);

  const second = ann.open({ title: 'Reset does nothing' });
  const capped = await job();
  expect(capped).toEqual({ failed: [], printed: expect.stringContaining('daily cap') });
  expect([agent.runs.length, first.comments.length, second.comments.length]).toEqual([2, 1, 0]);
  expect(artifacts.size).toBe(1);
  expect(() => gunzipSync([...artifacts.values()][0].content)).toThrow();
});

test('no job works without the whole state, unless a person says so', async () => {
  const { job, artifacts, github, secrets } = await setUp();
  const lostAtWork = { before: (name) => name === 'Fix issues' && 'lost' };
  expect(await job()).toEqual(stopsAt('Find the state', 'No state has been saved'));
  github.faults.loseReply('push');
  const begun = await job({ inputs: { state: 'nothing', command: 'pause' } });
  expect(begun.failed, begun.printed).toEqual([]);

  const key = secrets.ISSUE_FIXER_STATE_KEY;
  secrets.ISSUE_FIXER_STATE_KEY = '';
  expect(await job()).toEqual(stopsAt('Take the state', 'Set the secret'));
  secrets.ISSUE_FIXER_STATE_KEY = key.toUpperCase();
  expect(await job()).toEqual(stopsAt('Take the state', 'cannot be opened'));
  secrets.ISSUE_FIXER_STATE_KEY = key;

  // Another job takes the state first, and then loses its machine.
  const overtaken = await job({ before: (name) => name === 'Take the state' && job(lostAtWork) });
  expect(overtaken).toEqual(stopsAt('Take the state', 'stale info'));
  expect(await job()).toEqual(stopsAt('Find the state', 'what it spent is unknown'));
  expect(await job({ inputs: { state: 'the last state that was saved' } })).toEqual({
    failed: [],
    printed: expect.stringContaining('until `issue-fixer resume`'),
  });

  artifacts.clear();
  expect(await job()).toEqual(stopsAt('Download the state', 'no such artifact'));
});
