// Tickets whose spec fails by chance. The real `confirm` and `validate` decide, and only the browser's runs are made up.
import { randomLcg } from 'd3-random';
import { vi } from 'vitest';
import { ticketBounds } from '../../events/limits.ts';
import { confirm } from '../../proof/confirm.ts';
import { validate } from '../../proof/validate.ts';
import { failedAt, mismatch, passes, runOf } from './made-up-runs.ts';

vi.mock('../../proof/running-app.ts', () => ({
  withRunningApp: (deps, _context, commit, use) => use({ start: () => ({ run: async () => deps.runOn(commit) }) }),
}));
vi.mock('../../proof/spec/load.ts', () => ({
  loadSpec: async () => ({ source: '', invented: [], routes: [] }),
  toWarmUpRoutes: () => [],
}));
// Judging the same few runs over and over, and writing reports, would take most of the time.
vi.mock('../../proof/judge/run.ts', async (original) => {
  const [real, known] = [await original(), new Map()];
  return { ...real, judgeRun: (run) => known.get(run) ?? known.set(run, real.judgeRun(run)).get(run) };
});
vi.mock('../../proof/report.ts', async (original) => ({
  ...(await original()),
  ...{ describeDifference: () => '', describeRun: () => [], describeRows: () => [], toReportFiles: () => ({}) },
}));

/** As most assertions do, it fails by running out of time. That is the kind which earns reruns. */
export const timesOut = runOf([failedAt(7, { error: `${mismatch}\nTimeout: 5000ms` })]);

/** One ticket with all its tries and rounds, each with the same spec and fix. `nextRun` gives a run on `base` or `fix`. */
export async function playTicket(nextRun: (commit: string) => object, roundsMax = ticketBounds.roundsMax) {
  let runs = 0;
  const deps = {
    servers: { hasWritten: () => false },
    runOn(commit: string) {
      runs++;
      return { run: nextRun(commit), saved: [] };
    },
  };
  const request = {
    app: {},
    base: 'base',
    candidate: 'fix',
    spec: Buffer.from(''),
    signal: new AbortController().signal,
  };
  let last = { flaky: false };
  for (let tried = 0; tried < ticketBounds.triesMax && last.verdict !== 'REPRODUCED'; tried++) {
    last = await confirm(deps, { ...request, flaky: last.flaky, isSaidToFail: true });
  }
  const confirmation = last.verdict === 'REPRODUCED' && last.record;
  for (let round = 0; confirmation && round < roundsMax && last.verdict !== 'FIXED'; round++) {
    last = await validate(deps, { ...request, confirmation, flaky: last.flaky });
  }
  return { ...last, runs };
}

/** The share of tickets that end as proven, in all and by counting, if the spec fails at these rates. */
export async function simulate(rates: { base: number; fix: number }, tickets: number) {
  // A stream for each side, so that the coin which orders a pair changes nothing.
  const random = { base: randomLcg(0.17), fix: randomLcg(0.83) };
  const totals = { proven: 0, counted: 0, runs: 0 };
  for (let ticket = 0; ticket < tickets; ticket++) {
    const { verdict, record, runs } = await playTicket((commit) =>
      random[commit]() < rates[commit] ? timesOut : passes,
    );
    totals.proven += Number(verdict === 'FIXED');
    totals.counted += Number(verdict === 'FIXED' && record.intermittent);
    totals.runs += runs;
  }
  return { proven: totals.proven / tickets, counted: totals.counted / tickets, runs: totals.runs / tickets };
}
