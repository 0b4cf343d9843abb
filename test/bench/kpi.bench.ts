import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { measureKpis } from '../../projections/kpi/kpis.ts';
import { withTables } from '../../projections/kpi/tables.ts';
import { inStore } from '../support/auditing.ts';
import { day, many, seed } from '../support/history.ts';
import { makeProject } from '../support/project.ts';
import { median, secondsOf } from './timing.ts';

const wanted = Number(process.env.KPI_BENCH_EVENTS ?? 1_000_000);
const ways = [
  { pr: { state: 'merged' } },
  { pr: { state: 'merged', edited: ['a.js'] }, runUsd: 0.4 },
  { pr: { state: 'closed', comment: 'Not like this.', later: { files: ['a.js', 'b.js'] } }, planTimeouts: 1 },
  { end: 'declined' },
  { end: 'unfixed' },
];

test('rebuilding the tables against only reading the log, and kpi once they are caught up', {
  timeout: 3_600_000,
}, async () => {
  const project = await makeProject();
  const path = join(project.home, 'kpi.duckdb');
  await inStore(project, async ({ nats, log }) => {
    let tickets = 0;
    const add = (count: number) =>
      seed(
        nats.connection,
        many(count, () => ({ ...ways[tickets % ways.length], at: Date.now() - (++tickets % 365) * day })),
      );
    while ((await log.end()) < wanted) await add(50);
    const events = await log.end();

    const seconds = { read: [], rebuild: [], query: [], command: [], grown: [] };
    for (let round = 0; round < 3; round++) {
      seconds.read.push(await secondsOf(() => log.read({}, () => {})));
      rmSync(path, { force: true });
      seconds.rebuild.push(await secondsOf(() => withTables(log, path, async () => {})));
      seconds.query.push(await secondsOf(() => withTables(log, path, (query) => measureKpis(query, {}))));
      seconds.command.push(
        await secondsOf(async () => expect((await project.json('kpi')).figures.intake.value).toBe(tickets)),
      );
      await add(1);
      seconds.grown.push(await secondsOf(() => project.json('kpi')));
    }
    const [read, rebuild, query, command, grown] = Object.values(seconds).map(median);
    console.log(
      [
        `${events} events, ${tickets} tickets, medians of 3`,
        `read only: ${Math.round(events / read)} events/s`,
        `rebuild: ${Math.round(events / rebuild)} events/s, ${(read / rebuild).toFixed(2)} of reading (the goal is 0.5 or more)`,
        `kpi, caught up: ${command.toFixed(2)} s as a command (the goal is under 1 s), ${query.toFixed(2)} s of it for the figures`,
        `kpi, one ticket behind: ${grown.toFixed(2)} s`,
      ].join('\n'),
    );
  });
});
