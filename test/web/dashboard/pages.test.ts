import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { defaultCaps, limits } from '../../../events/limits.ts';
import { packagePath } from '../../../lib/package.ts';
import { phaseNames } from '../../../machines/ticket/phases.ts';
import { saveBacktest } from '../../../service/backtest/store.ts';
import { announceWorker } from '../../../service/live-workers.ts';
import { BoardCache } from '../../../web/dashboard/board-cache.ts';
import { dashboardLimits } from '../../../web/dashboard/limits.ts';
import { stages } from '../../../web/dashboard/pages/stages.ts';
import { backtestOf } from '../../support/backtests.ts';
import { makeRepository } from '../../support/git.ts';
import { day, kpisOf, many, seed, ticketEntries } from '../../support/history.ts';
import { lowerLimits } from '../../support/lower-limits.ts';
import { eventually } from '../../support/project.ts';
import { asking, openDashboard, see, visit } from './support.ts';

test('every phase is in one lane, in order', () => {
  expect(stages.flatMap(({ phases }) => phases)).toEqual(phaseNames);
});

test('the script that browsers run passes the type checker', () => {
  const tsc = spawnSync(packagePath('node_modules/.bin/tsc'), ['-p', packagePath('web/dashboard/assets')]);
  expect([String(tsc.stdout), tsc.status]).toEqual(['', 0]);
});

test('every page fits a phone, however long its words, and follows light and dark', async () => {
  const long = 'x'.repeat(200);
  const { url, runtime, addTicket } = await openDashboard(ticketEntries({ key: 'done' }));
  const files = { 'ticket.md': long, 'a.patch': `diff --git a/${long} b/${long}\n@@ -1 +1 @@\n+${long}\n` };
  const ticket = await addTicket({ key: long, title: long }, ...asking(long, files));
  await addTicket({ key: `${long}y`, title: long }, {});
  await runtime.send('breaker', 'shared', { type: 'tripped', reason: long });
  const { page, go, faults } = await visit(url, { viewport: { width: 340, height: 700 } });

  for (const path of [
    './',
    'tickets',
    'tickets/file:done',
    ticket,
    `${ticket}/steps/4`,
    'figures',
    'audits',
    'backtests',
  ]) {
    await go(path);
    for (const summary of await page.locator('summary').all()) await summary.click();
    expect(await page.evaluate(() => document.documentElement.scrollWidth), path).toBe(340);
  }
  const heights = await page.locator('.top nav a').evaluateAll((all) => all.map((one) => one.offsetHeight));
  expect(Math.max(...heights), 'no name of a page is broken in two').toBeLessThan(50);
  const ground = () => page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)));
  expect(await ground()).toBeGreaterThan(200);
  await page.emulateMedia({ colorScheme: 'dark' });
  expect(await ground()).toBeLessThan(50);
  expect(faults).toEqual([]);
});

test('long lists are cut, and every ticket can still be found', async () => {
  const drafts = [...many(60, (index) => ({ key: `Q-${index}`, end: 'queued' })), ...many(8, { end: 'declined' })];
  const { page } = await visit((await openDashboard(drafts)).url);
  const rows = page.locator('.rows li');

  await see(rows).toHaveCount(2 * dashboardLimits.cardsMax);
  await page.getByRole('link', { name: '60 queued' }).click();
  await see(rows).toHaveCount(dashboardLimits.rowsMax);
  await page.getByRole('link', { name: 'Older' }).click();
  await see(rows).toHaveCount(60 - dashboardLimits.rowsMax);
  await page.getByRole('searchbox').fill('bug q-17');
  await page.keyboard.press('Enter');
  await see(rows).toHaveText([/Q-17/]);
  await page.getByRole('searchbox').fill('q-1');
  await page.keyboard.press('Enter');
  await see(rows.first().locator('.key')).toHaveText('Q-1');
  await page.goBack();
  await see(page.getByRole('searchbox')).toHaveValue('bug q-17');
});

test('a search ignores accents, a replayed page shows no later cost, and Retry warns of a published fix', async () => {
  const { text, addTicket, runtime } = await openDashboard(ticketEntries({ key: 'done' }));
  const ticket = await addTicket({ key: 'A-1', title: 'ÉCRAN noir' }, {});
  const { context } = await runtime.load('issue', 'file:A-1');
  const caps = { ...defaultCaps, attempts: 3 };
  const step = { step: context.step, generation: 1, attempt: '1.1', need: 'run', caps };
  await runtime.send('ledger', 'file:A-1', { type: 'reserved', ...step });
  await runtime.send('ledger', 'file:A-1', { type: 'settled', step: context.step, usd: 3.5 });
  await runtime.send('issue', 'file:A-1', { type: 'cancelled', reason: 'No.' });

  expect(await text('tickets?q=ecran')).toContain('ÉCRAN noir');
  expect(await text(ticket)).toContain('$3.50');
  expect(await text(`${ticket}?event=4`)).not.toContain('$3.50');
  expect(await text(`${ticket}?event=3`), 'a replayed phase has no age').not.toContain('data-style="ago"');
  expect(await text('tickets/file:done')).toMatch(/Its fix is already published in https.+done\./);
});

test('the board offers to end a wait, and does not say that work may start', async () => {
  const { text, runtime } = await openDashboard();
  await runtime.send('breaker', 'shared', { type: 'held', key: 'budget', reason: 'Spent.', until: Date.now() + 1e7 });
  expect(await text('./')).toMatch(/action="resume".*Try again now.*But some work waits/s);
  await text('resume', { method: 'POST' });
  expect(await text('./')).toContain('Work may start.');
});

test('an audit that has stopped says why and how to go on, and none is promised that is not scheduled', async () => {
  const { text, runtime } = await openDashboard([], { audit: { scheduled: false } });
  await runtime.send('auditor', 'shared', { type: 'audit.requested', by: 'person' });
  await runtime.send('breaker', 'shared', { type: 'paused' });
  expect(await text('audits')).toMatch(
    /Audit 1 waits before \w+\. Work is paused\..*issue-fixer audit.*None is scheduled.*href="audits&#x2F;1".*draft/s,
  );
  expect(await text('audits/1')).toMatch(/audit 1: shop.*Draft, not published.*has not got to it yet/s);

  await runtime.send('breaker', 'shared', { type: 'resumed' });
  const stamp = async () => ({ step: (await runtime.load('auditor', 'shared')).context.step, phase: 'label' });
  const send = async (event) => runtime.send('auditor', 'shared', { ...(await stamp()), ...event });
  await send({ type: 'phase.started', owner: 'here', deadline: Date.now() + 1e7 });
  expect(await text('audits')).toContain('Audit 1 is at label');
  await send({ type: 'phase.interrupted', cause: 'shutdown', reason: 'The process was asked to stop.' });
  expect(await text('audits')).toContain('waits before label. The process was asked to stop.');
  await send({ type: 'phase.started', owner: 'here', deadline: Date.now() - 1 });
  expect(await text('audits')).toContain('waits before label. Its process has died.');
});

test('the figures say how to get a first ticket, and then give the phase times of all history, as `kpi` does', async () => {
  const { text, store } = await openDashboard();
  expect(await text('figures')).toContain('Put a Markdown file that describes a bug in the ticket folder');

  const declined = (daysAgo: number, runMinutes: number) => ({
    at: Date.now() - daysAgo * day,
    end: 'declined',
    runMinutes,
  });
  const drafts = [...many(3, declined(200, 8)), ...ticketEntries(declined(1, 2))];
  await seed(store.nats.connection, drafts);
  const { p90 } = (await kpisOf(drafts)).phases.find(({ phase }) => phase === 'triage');
  expect(p90).toMatchObject({ value: 8, of: 4 });
  expect(await text('figures')).toMatch(
    new RegExp(`triage, budget \\d+ min</span><b>8 min</b>.*?n &#x3D; 4 <code>${p90.formula}`, 's'),
  );
});

test('the commit that brought the bug is named, and the parts of the diff that the proof does not reach are marked', async () => {
  const repository = makeRepository({ 'a b/é.js': 'one\ntwo\nthree\nfour\nfive\nsix\n', 'big.js': 'old\n' });
  onTestFinished(repository.remove);
  repository.write({ 'a b/é.js': 'ONE\ntwo\nTHREE\nmore\nfour\nsix\n', 'big.js': 'new\n' });
  const patch = `${repository.git('diff')}\n`;
  const parts = [
    ...Object.entries({ 1: 'needed', '3-4': 'unneeded', 6: 'unneeded' }).map(([lines, outcome]) => ({
      path: 'a b/é.js',
      lines,
      outcome,
    })),
    { path: 'big.js', lines: null, outcome: 'untried' },
  ];
  const commit = { hash: 'c0ffee', parent: 'good', subject: 'Count <b>faster</b>', author: 'Ann' };
  const runs = Array(3).fill({ commit: 'good', outcome: 'good', detail: '' });
  const bisection = JSON.stringify({ outcome: 'found', reason: '', commit, runs });
  const { url, addTicket } = await openDashboard();
  const ticket = await addTicket(
    { key: 'A-1' },
    { folder: 'fix', files: { 'candidate.patch': patch } },
    { folder: 'reach', files: { 'result.json': JSON.stringify({ parts }) }, verdict: 'FOUND' },
    {
      folder: 'bisect',
      files: { 'result.json': bisection, 'commit.patch': patch },
      verdict: 'BUG',
      found: { spec: 'spec' },
    },
  );
  const { page, go } = await visit(url);
  await go(ticket);

  await see(page.getByRole('region', { name: 'brought the bug' })).toContainText(/Count <b>faster<\/b>.*c0ffee.*Ann/s);
  await see(page.locator('#diff .unproven')).toHaveText(['-three', '+THREE', '+more', '-five', '-old', '+new']);
  await see(page.locator('#diff .badge')).toHaveText(['not proven', 'not proven', 'not tried']);
  await see(page.locator('#diff')).toContainText(/a b\/é\.js.*passes without the change at lines 3-4\./s);
  await see(page.locator('#introduced .unproven')).toHaveCount(0);
});

test('a proof says what the spec saw, that it was counted, and which runs were thrown away', async () => {
  const run = (side: string, outcome: string, detail = '') => ({ side, commit: 'abc', outcome, detail, durationMs: 1 });
  const pairs = Array(8)
    .fill([run('candidate', 'passed'), run('reverted', 'failed')])
    .flat();
  const message = 'Expected: "1"\nReceived: <b>2</b>\n\nCall log:\n  - waiting for the count';
  const record = {
    ...{ specSha256: '', browser: '', laterAssertions: [], inventsAnswers: false, invented: [], basePageErrors: [] },
    ...{
      runs: [run('base', 'failed'), run('base', 'passed'), ...pairs],
      assertion: { line: 1, column: 1, title: '', message },
    },
    ...{ intermittent: true, discarded: [run('candidate', 'invalid', 'The machine was busy.')] },
    removedErrors: ['TypeError: no count'],
  };
  const { url, addTicket } = await openDashboard();
  const ticket = await addTicket(
    { key: 'A-1' },
    { folder: 'confirm', files: { 'result.json': JSON.stringify(record) } },
  );
  const { page, go } = await visit(url);
  await go(ticket);

  await see(page.locator('#proof pre')).toHaveText(['Expected: "1" Received: <b>2</b>', 'TypeError: no count']);
  await see(page.locator('#counted')).toContainText('failed 8 of 8 runs without the fix, and 0 of 8 with it');
  await see(page.locator('#proof > .runs .bad')).toHaveCount(0);
  await page.getByText('1 run thrown away').click();
  await see(page.getByText('The machine was busy.')).toBeVisible();
});

test('a backtest is listed as it goes on, and its report can be read', async () => {
  const { url, store, ask } = await openDashboard();
  const { page, faults } = await visit(url);
  await page.getByRole('link', { name: 'Backtests' }).click();
  await see(page.getByText('There is no backtest yet.')).toBeVisible();

  await saveBacktest(store, backtestOf('P??', { finishedAt: null }));
  await see(page.locator('.rows li')).toContainText('unfinished');
  await saveBacktest(store, backtestOf('PPL'));
  await page.getByRole('link', { name: /Backtest 1.*2 of 3 tickets got a proven fix/ }).click();
  await page.setViewportSize({ width: 340, height: 700 });
  const lost = await page.getByRole('link', { name: 'WEB-3' }).first().boundingBox();
  expect(lost.x + lost.width, 'a phone shows which ticket was lost').toBeLessThan(340);
  await page.getByRole('link', { name: 'Back to the dashboard' }).click();
  await see(page).toHaveTitle(/^Backtests/);
  expect((await ask('backtests/2')).status).toBe(404);
  expect(faults).toEqual([]);
});

test("a failed run shows its own prompt, and Claude Code's transcript as a conversation", async () => {
  const { url, addTicket } = await openDashboard();
  const stream = readFileSync(packagePath('test/fixtures/agent-streams/claude-success.jsonl'));
  const files = { 'prompt.md': 'Triage it.', 'transcript.jsonl': `${stream}{"cut short` };
  const failure = { type: 'phase.failed', kind: 'retryable', reason: 'No result.', folder: 'failure', files };
  const ticket = await addTicket(
    { key: 'A-1' },
    { files: { 'ticket.md': 'It breaks.' } },
    { verdict: 'FOUND' },
    failure,
  );
  const { page, go } = await visit(url);
  await go(ticket);

  await page.getByRole('link', { name: 'triage' }).click();

  await see(page.getByRole('heading')).toHaveText(['triage retryable', 'Prompt', 'Transcript']);
  await see(page.locator('.turns b')).toHaveText(['Model', 'Write', 'Result', 'Bash', 'Result', 'Model', 'Printed']);
  await see(page.locator('.turns .call').first()).toContainText('file_path: /workspace/out.txt');
});

test('a video is served in ranges, and one that has expired says so', async () => {
  const { url, ask, addTicket, store } = await openDashboard();
  const ticket = await addTicket({ key: 'A-1' }, { files: { 'run.webm': '0123456789', 'transcript.jsonl': 'Hello' } });
  const { page, go } = await visit(url);
  await go(`${ticket}/steps/4`);
  const address = await page.locator('video source').getAttribute('src');
  async function part(range: string) {
    const response = await ask(address, { headers: { range } });
    return [response.status, response.headers.get('content-range'), await response.text()];
  }

  expect(await part('bytes=2-4')).toEqual([206, 'bytes 2-4/10', '234']);
  expect(await part('bytes=8-99')).toEqual([206, 'bytes 8-9/10', '89']);
  expect(await part('bytes=0-0')).toEqual([206, 'bytes 0-0/10', '0']);
  expect(await part('bytes=-3')).toEqual([206, 'bytes 7-9/10', '789']);
  expect(await part('bytes=50-')).toEqual([416, 'bytes */10', '']);
  expect(await part('bytes=0-1,4-5')).toEqual([200, null, '0123456789']);

  await store.nats.connection.request('$JS.API.STREAM.PURGE.OBJ_issue-fixer-expiring', '', { timeout: 60_000 });
  await page.locator('video').evaluate((video) => void video.play().catch(String));
  await see(page.getByRole('status')).toContainText('kept for 30 days');
  await page.reload();
  for (const name of ['Transcript', 'run.webm'])
    await see(page.getByRole('region', { name })).toContainText('kept for 30 days');
});

test('a ticket whose files are lost, or that a later release wrote, still has its page', async () => {
  const [later] = ticketEntries({ key: 'later', end: 'queued' });
  const { text, addTicket, ask } = await openDashboard([{ ...later, v: 99, state: 'dreaming', context: {} }]);
  const ticket = await addTicket({ key: 'A-1' }, { artifacts: 'abc' });

  expect(await text(ticket)).toMatch(/abc is missing.*Cancel/s);
  expect(await text('tickets/file:later')).toContain('Upgrade issue-fixer');
  for (const event of ['0', '5', '1.5', 'x']) expect((await ask(`${ticket}?event=${event}`)).status).toBe(404);
});

test('an unchanged page is not drawn again, and the board leaves memory when nobody looks', async () => {
  const { store, runtime, ask, addTicket } = await openDashboard();
  const ticket = await addTicket({ key: 'A-1' });
  const headers = { 'if-none-match': (await ask(ticket)).headers.get('etag') };
  await addTicket({ key: 'A-2' });
  expect((await ask(ticket, { headers })).status).toBe(304);
  await ask(`${ticket}/cancel`, { method: 'POST' });
  expect((await ask(ticket, { headers })).status).toBe(200);

  const board = vi.fn(store.board);
  const boardCache = new BoardCache({ runtime, board });
  await boardCache.board();
  await addTicket({ key: 'A-3' });
  expect((await boardCache.board()).rows.size).toBe(3);
  expect(board).toHaveBeenCalledTimes(1);
  lowerLimits(dashboardLimits, { idleMs: 1 });
  await eventually(async () => (await boardCache.board()) && board.mock.calls.length > 1);
});

test('the metrics count what the log holds, Prometheus finds no fault in them, and the health check fails only without the log', async () => {
  const drafts = [...many(2, {}), ...ticketEntries({ end: 'declined' })];
  const { store, runtime, text, ask, addTicket } = await openDashboard(drafts, { caps: { dayUsd: 40 } });
  const run = { ticket: 'file:A-1', step: 1, usd: 1.5 };
  await addTicket({ key: 'A-1' }, {});
  announceWorker({ ...store, root: store.home }, 'worker');
  await runtime.send('slots', 'worker', { type: 'opened', size: 3 });
  await runtime.send('slots', 'killed', { type: 'opened', size: 5 });
  await runtime.send('slots', 'worker', { type: 'leased', ticket: run.ticket });
  await runtime.send('budget', 'shared', { type: 'reserved', ...run, until: Date.now() + 1e6, caps: defaultCaps });
  await runtime.send('budget', 'shared', { type: 'settled', ...run });
  await runtime.send('breaker', 'shared', { type: 'tripped', reason: 'No credit.' });
  await runtime.send('breaker', 'shared', { type: 'held', key: 'app:a"b\\c\n', reason: '', until: Date.now() + 1e6 });

  const metrics = await text('/metrics');

  const promtool = spawnSync('promtool', ['check', 'metrics'], { input: metrics, encoding: 'utf8' });
  expect(promtool).toMatchObject({ status: 0, stdout: '', stderr: '' });
  expect(metrics.split('\n').map((line) => line.replace('issue_fixer_', ''))).toEqual(
    expect.arrayContaining([
      'tickets{state="published"} 2',
      'tickets{state="failed"} 0',
      'tickets_running{phase="target"} 1',
      'breaker_open 1',
      String.raw`hold{key="app:a\"b\\c\n"} 1`,
      'slots{state="free"} 2',
      'spend_usd{period="day"} 1.5',
      'spend_cap_usd{period="day"} 40',
      'agent_runs_total 19',
      'ticket_cost_usd_total 4.75',
      'pull_requests_open 2',
      `events_total ${await store.log.end()}`,
    ]),
  );
  expect((await ask('/healthz')).status).toBe(200);
  vi.spyOn(store.log, 'end').mockReturnValue(new Promise(() => {}));
  lowerLimits(limits, { natsRequestMs: 1 });
  vi.spyOn(store.log, 'read').mockReturnValue(new Promise(() => {}));
  for (const path of ['/healthz', '/metrics', 'figures', 'audits']) expect((await ask(path)).status).toBe(503);
});
