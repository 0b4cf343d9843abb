import { isDeepStrictEqual } from 'node:util';
import { backtestLimits } from '../../actors/backtest/limits.ts';
import { UsageError } from '../../lib/errors.ts';
import { exactly } from '../../machines/ledger.ts';
import { isSameTicket } from '../../projections/backtest/compare.ts';
import type { Backtest, FixedTicket } from '../../projections/backtest/record.ts';
import { costOf } from '../../projections/backtest/summary.ts';
import { type Found, findLast, findNamed, type Sources } from './find.ts';
import { describeSetup } from './setup.ts';
import { listBacktests, listIds, requireBacktest } from './store.ts';

export interface BacktestRequest {
  /** Keys, files and folders. */
  names: string[];
  last?: number;
  /** An earlier backtest to compare with. Unless others are named, its tickets are run again. */
  against?: number;
  /** Dollars, in place of `caps.backtestUsd`. */
  cap?: number;
}

export interface Plan {
  backtest: Backtest;
  isResumed: boolean;
  capUsd: number;
  /** What this run can still spend. */
  mostUsd: number;
}

async function findTickets(sources: Sources, { names, last }: BacktestRequest, earlier?: Backtest): Promise<Found> {
  if (names.length > 0) return findNamed(sources, names, last);
  if (!earlier || last) return findLast(sources, last ?? backtestLimits.ticketsByDefault);
  // Its commits may be the forge's alone.
  for (const { fix } of earlier.tickets) if (!(await sources.history.has(fix))) await sources.branches();
  return { tickets: earlier.tickets, skipped: [], warnings: [] };
}

/** A ticket file that was rewritten, or given another fix, is another ticket. */
const hasChanged = (was: FixedTicket, { tickets }: Found) =>
  was.ticket.source === 'file' &&
  tickets.some((is) => is.ticket.key === was.ticket.key && is.ticket.revision !== was.ticket.revision);

/** The unfinished backtest that the same command began with the same agents and prompts, or else a new one. */
export async function planBacktest(sources: Sources, asked: BacktestRequest, warnings: string[]): Promise<Plan> {
  const { project, config } = sources;
  const setup = await describeSetup(project, config);
  const named = asked.against === undefined ? undefined : await requireBacktest(project, asked.against);
  const found = await findTickets(sources, asked, named);
  if (found.tickets.length === 0) {
    const reasons = found.skipped.map(({ key, reason }) => ` ${key}: ${reason}`);
    throw new UsageError(
      `No fixed ticket was found. Commits or pull requests must name the tickets, or files must have \`fixedBy: COMMIT\` in their front matter.${[...reasons, ...found.warnings].join('')}`,
    );
  }

  const keys = asked.names.length > 0 ? found.tickets.map(({ ticket }) => ticket.location).sort() : [];
  const request = JSON.stringify([keys, asked.last, asked.against]);
  const all = await listBacktests(project);
  const unfinished = all.find(
    (old) =>
      old.finishedAt === null &&
      old.request === request &&
      isDeepStrictEqual(old.setup, setup) &&
      !old.tickets.some((ticket) => hasChanged(ticket, found)),
  );
  const sharesTickets = ({ tickets, finishedAt }: Backtest) =>
    finishedAt !== null && tickets.some((one) => found.tickets.some((other) => isSameTicket(one, other)));
  const backtest: Backtest = unfinished ?? {
    id: ((await listIds(project))[0] ?? 0) + 1,
    ...{ startedAt: Date.now(), finishedAt: null, request, setup, skipped: found.skipped, warnings: [] },
    against: (named ?? all.find(sharesTickets))?.id ?? null,
    tickets: found.tickets.map((ticket) => ({ ...ticket, costUsd: 0, grades: null })),
  };
  backtest.warnings = [...new Set([...backtest.warnings, ...warnings, ...found.warnings])];

  const capUsd = asked.cap ?? config.caps.backtestUsd;
  const open = backtest.tickets.filter(({ grades }) => !grades || grades.outcome === 'unrunnable');
  const mostUsd = Math.min(capUsd - costOf(backtest.tickets), open.length * config.caps.ticketUsd - costOf(open));
  return { backtest, isResumed: !!unfinished, capUsd, mostUsd: Math.max(0, exactly(mostUsd)) };
}
