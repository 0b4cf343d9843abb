import { expect, onTestFinished, test } from 'vitest';
import { systemClock } from '../../../actors/runtime/clock.ts';
import { LiveReport } from '../../../actors/steps/live.ts';
import { watchAgent, watchRuns } from '../../../actors/ticket/live.ts';
import { openLiveSteps } from '../../../events/live.ts';
import { bash, say, startAnthropic, write, writeResult } from '../../fakes/anthropic.ts';
import { makeProject } from '../../support/project.ts';
import { openDashboard, see, visit } from './support.ts';

const secret = 'tok-4f9a1c77e2b05d38';

test("Claude Code's transcript and metered cost come live from another process, and stay however its run ends", async () => {
  const looking = [say(`The token is ${secret}.`), bash('cat app.js')];
  const anthropic = await startAnthropic({
    triage: (session) =>
      [
        [looking, 'hang'],
        [write(`${session.output}/result.json`, '{"verdict": "PERHAPS"}')],
        [looking, writeResult(session, { verdict: 'NOT_A_BUG', reason: 'It is meant to.' })],
      ][session.run - 1],
  });
  onTestFinished(anthropic.close);
  const project = await makeProject({ config: { agent: { kind: 'claude' }, files: ['.env'] }, env: anthropic.env });
  project.write({ '.env': `API_TOKEN=${secret}\n` });
  const { url, store } = await openDashboard([], {}, null, project.home);
  const { page, faults } = await visit(url);
  const [transcript, panel] = [page.getByRole('region', { name: 'Transcript' }), page.locator('.panel')];
  const runs = page.locator('#timeline li', { has: page.getByRole('link', { name: 'triage' }) });

  const fixing = project.fix();
  await page.getByRole('link', { name: /Add counts in twos/ }).click();
  await see(page.locator('#live .turns b')).toHaveText(['Model', 'Bash', 'Result']);
  await see(page.locator('#live')).toContainText('The token is [API_TOKEN].');
  await page.getByRole('link', { name: 'Watch all of it' }).click();
  await see(page.getByRole('heading', { level: 1 })).toHaveText('triage running');
  await see(transcript).toContainText("document.querySelector('#add')");
  await see(panel).toContainText(/Cost so far\$0\.0/);

  await project.run('cancel', 'twos');
  await fixing;
  await see(page.getByRole('heading', { level: 1 })).toHaveText('triage stopped');
  await see(transcript).toContainText('The token is [API_TOKEN].');
  await see(page.getByRole('region', { name: 'Prompt' })).toContainText('Add counts in twos');
  await see(page.getByRole('link', { name: 'announce →' })).toBeVisible();
  const { costUsd, timeline } = await project.json('show', 'twos');
  expect(costUsd).toBeGreaterThanOrEqual(0.004);
  expect(timeline.find(({ what }) => what === 'triage').costUsd).toBeCloseTo(costUsd, 6);

  await project.run('retry', 'twos');
  await project.fix();
  await page.getByRole('link', { name: /Add counts in twos/ }).click();
  await see(runs.locator('.badge')).toHaveText(['stopped', 'retryable', 'not a bug']);
  await see(runs.first()).toContainText('$');
  await runs.nth(1).getByRole('link').click();
  await see(page.getByRole('region', { name: 'Result that was refused' })).toContainText('PERHAPS');
  await page.getByRole('link', { name: 'triage →' }).click();
  await see(transcript.locator('b')).toHaveText(['Model', 'Bash', 'Result', 'Write', 'Result', 'Model']);
  // Three answers of the model, at $0.004 each.
  await see(panel).toContainText(/\$0\.01.*claude-/s);
  expect(await page.content()).not.toContain(secret);

  const kept = await store.nats.connection.request('$JS.API.STREAM.INFO.ISSUE_FIXER_LIVE', '', { timeout: 60_000 });
  expect(kept.json().state.messages, 'only of the runs that did not complete').toBe(2);
  expect((await project.run('events')).stdout).not.toContain('querySelector');
  expect(faults).toEqual([]);
});

/** A ticket whose first phase is running, and what that phase reports to. */
async function running(secrets = {}) {
  const dashboard = await openDashboard();
  const { runtime, store } = dashboard;
  const ticket = await dashboard.addTicket({ key: 'A-1' }, {});
  const { state, context } = await runtime.load('issue', 'file:A-1');
  const { step } = context;
  await runtime.send('issue', 'file:A-1', { type: 'phase.started', step, phase: state, deadline: Date.now() });
  const liveSteps = await openLiveSteps(store.nats.connection);
  const live = new LiveReport(liveSteps, systemClock, 'file:A-1', step);
  const watched = [{ settings: { secrets } }, { live }];
  const read = () => liveSteps.read('file:A-1', step);
  return { ...dashboard, ticket, live, read, ...watchAgent(...watched), ...watchRuns(...watched) };
}

test("a proof's runs appear as they start and end, and outlast a crash", async () => {
  const { url, ticket, runtime, onRun } = await running({ API_TOKEN: secret });
  const { page, go } = await visit(url);
  await go(ticket);
  const run = (number: number, result = null) => onRun({ side: 'base', commit: 'abcdef12', number, count: 3, result });

  run(1);
  run(2);
  await see(page.locator('#live .badge')).toHaveText(['running', 'running']);
  run(2, { outcome: 'failed', detail: `Received: ${secret}`, durationMs: 1500 });
  await see(page.locator('#live .badge')).toHaveText(['running', 'failed']);
  await see(page.locator('#live')).toContainText('Received: [API_TOKEN]');

  await runtime.send('issue', 'file:A-1', { type: 'claimed', worker: 'another', lease: 1 });
  await see(page.locator('#live')).toHaveCount(0);
  await page.locator('#timeline li', { hasText: 'crash' }).getByRole('link').click();
  await see(page.getByRole('region', { name: 'Runs' }).locator('.badge')).toHaveText(['unfinished', 'failed']);
});

test('a secret of several lines is hidden although they come apart, and an endless transcript keeps its end', async () => {
  const key = ['MIIEvQIBADANBgkqhkiG9w0BAQEFAASC', 'BKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj'];
  const { live, read, onPrompt, onPrinted } = await running({ PRIVATE_KEY: key.join('\n') });

  onPrompt(`${key.join('\n')}${'\u0001'.repeat(500_000)}`);
  for (let line = 0; line < 2000; line++) onPrinted(`${line} ${'"\u0001 '.repeat(200)}`);
  for (const line of [`picture ${'A'.repeat(900_000)}`, ...key]) onPrinted(line);
  await live.keep();

  const { prompt, transcript, isCut } = await read();
  expect([prompt.slice(0, 13), isCut]).toEqual(['[PRIVATE_KEY]', true]);
  expect(transcript).toMatch(/\n1999 [^\n]+\npicture …\n\[PRIVATE_KEY\]\n\[PRIVATE_KEY\]$/);
});
