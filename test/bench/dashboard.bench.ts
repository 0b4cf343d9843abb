import { monitorEventLoopDelay } from 'node:perf_hooks';
import { expect, test } from 'vitest';
import { abridged } from '../support/auditing.ts';
import { day, period } from '../support/history.ts';
import { openDashboard } from '../web/dashboard/support.ts';

/** CPU time, since it holds on a busy machine. It includes the client's share. */
async function cpuMs(work: () => Promise<unknown>, times = 1) {
  const before = process.cpuUsage();
  for (let time = 0; time < times; time++) await work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000 / times;
}

async function measure(count: number) {
  const batches = Array.from({ length: count / 100 }, () =>
    abridged(period(100, Date.now() - 160 * day, Date.now(), 7)),
  );
  const drafts = batches.flat();
  const { store, serve, ask, text } = await openDashboard(drafts);
  await store.board();
  const costs = { listening: await cpuMs(serve), 'first look': await cpuMs(() => text('./')) };
  const headers = { 'if-none-match': (await ask('./')).headers.get('etag') };
  costs['unchanged board'] = await cpuMs(() => text('./', { headers }), 20);
  const paths = { board: './', search: 'tickets?q=bug', ticket: `tickets/${drafts[0].id}`, metrics: '/metrics' };
  for (const [name, path] of Object.entries(paths)) {
    expect((await ask(path)).status).toBe(200);
    costs[name] = await cpuMs(() => text(path), 20);
  }
  await text('figures');
  const delay = monitorEventLoopDelay();
  delay.enable();
  costs.figures = await cpuMs(async () => expect((await ask('figures')).status).toBe(200));
  delay.disable();
  console.log(
    `${count} tickets: the board is ${(await text('./')).length} bytes, and the figures hold the event loop for at most ${(delay.max / 1e6).toFixed(0)} ms`,
  );
  return costs;
}

test('the dashboard with 10,000 tickets, against 100', async () => {
  const [few, many] = [await measure(100), await measure(10_000)];
  for (const [name, ms] of Object.entries(many)) {
    console.log(`${name}: ${ms.toFixed(1)} ms of CPU, ${(ms / few[name]).toFixed(1)} times that with 100`);
  }
});
