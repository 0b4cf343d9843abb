import { assign, setup } from 'xstate';
import type { Timed } from '../events/entry.ts';
import { limits } from '../events/limits.ts';
import type { LedgerEvent, Need, Request } from '../events/resources.ts';

/** What one generation of a ticket has used. The issue machine cannot reach it, so no loop can erase it. */
interface Used {
  attempts: string[];
  runs: number;
  writes: number;
  usd: number;
}

export interface LedgerContext {
  generation: number;
  used: Used;
  /** Over all generations, with nothing given back. */
  total: { runs: number; usd: number };
  lastStep: number;
  /** Reservations by step. One that a crash left behind stays, since its cost may still be reported. */
  open: Record<number, { need: Need; attempt: string; usd: number }>;
  /** The breaker reset that gave this ticket's attempts back. It happens once. */
  forgivenBy: number | null;
}

const unused: Used = { attempts: [], runs: 0, writes: 0, usd: 0 };
const usedBy = (ledger: LedgerContext, generation: number) => (generation > ledger.generation ? unused : ledger.used);
const isWrite = (need: Need) => need === 'write' || need === 'closing write';

export const dollars = (usd: number) => `$${usd.toFixed(2)}`;

/** To a millionth of a dollar. Otherwise a spent cap can leave 1e-16 over, and a run is started on that. */
export const exactly = (usd: number) => Math.round(usd * 1e6) / 1e6;

export const usdLeft = (ledger: LedgerContext, { generation, caps }: Request) =>
  exactly(caps.ticketUsd - usedBy(ledger, generation).usd);

/** Which cap stands in the way of a request, or null. */
export function refusalOf(ledger: LedgerContext, request: Request) {
  const { need, attempt, caps } = request;
  const used = usedBy(ledger, request.generation);
  const writesCap = `The ticket reached its cap of ${caps.writes} outside writes (caps.writes).`;
  if (need === 'closing write') return used.writes < caps.writes + limits.closingWritesMax ? null : writesCap;
  if (!used.attempts.includes(attempt) && used.attempts.length >= caps.attempts) {
    return `The ticket has used all ${caps.attempts} of its attempts.`;
  }
  if (need === 'write' && used.writes >= caps.writes) return writesCap;
  if (need === 'run' && used.runs >= caps.agentRuns) {
    return `The ticket reached its cap of ${caps.agentRuns} agent runs (caps.agentRuns).`;
  }
  if (need === 'run' && usdLeft(ledger, request) <= 0) {
    return `The ticket reached its cap of ${dollars(caps.ticketUsd)} (caps.ticketUsd), having spent ${dollars(used.usd)}.`;
  }
  return null;
}

function reserve(ledger: LedgerContext, { generation, step, need, attempt }: Request): LedgerContext {
  const used = usedBy(ledger, generation);
  const runs = need === 'run' ? 1 : 0;
  const isNewAttempt = need !== 'closing write' && !used.attempts.includes(attempt);
  return {
    ...ledger,
    generation,
    lastStep: step,
    used: {
      ...used,
      attempts: isNewAttempt ? [...used.attempts, attempt] : used.attempts,
      runs: used.runs + runs,
      writes: used.writes + (isWrite(need) ? 1 : 0),
    },
    total: { ...ledger.total, runs: ledger.total.runs + runs },
    open: { ...(generation > ledger.generation ? {} : ledger.open), [step]: { need, attempt, usd: 0 } },
  };
}

function meter(ledger: LedgerContext, step: number, usd: number): LedgerContext {
  const run = ledger.open[step];
  if (!run) return ledger;
  const more = usd - run.usd;
  return {
    ...ledger,
    used: { ...ledger.used, usd: ledger.used.usd + more },
    total: { ...ledger.total, usd: ledger.total.usd + more },
    open: { ...ledger.open, [step]: { ...run, usd } },
  };
}

function settle(ledger: LedgerContext, event: LedgerEvent & { type: 'settled' }): LedgerContext {
  const metered = meter(ledger, event.step, event.usd);
  const { [event.step]: settled, ...open } = metered.open;
  if (!settled || !event.returned) return { ...metered, open };
  const { attempts, runs, writes, usd } = metered.used;
  // A closing write comes after its attempt has ended, and never reserved one.
  const returnsAttempt = event.returned === 'attempt' && settled.need !== 'closing write';
  const used = {
    attempts: returnsAttempt ? attempts.filter((attempt) => attempt !== settled.attempt) : attempts,
    runs: runs - (settled.need === 'run' ? 1 : 0),
    writes: writes - (isWrite(settled.need) ? 1 : 0),
    usd,
  };
  return { ...metered, open, used };
}

export const ledgerMachine = setup({
  types: { context: {} as LedgerContext, events: {} as Timed<LedgerEvent> },
}).createMachine({
  id: 'ledger',
  context: { generation: 1, used: unused, total: { runs: 0, usd: 0 }, lastStep: 0, open: {}, forgivenBy: null },
  initial: 'open',
  states: { open: {} },
  on: {
    reserved: {
      guard: ({ context, event }) => event.step > context.lastStep && refusalOf(context, event) === null,
      actions: assign(({ context, event }) => reserve(context, event)),
    },
    metered: {
      guard: ({ context, event }) => event.usd > (context.open[event.step]?.usd ?? Infinity),
      actions: assign(({ context, event }) => meter(context, event.step, event.usd)),
    },
    settled: {
      guard: ({ context, event }) => event.step in context.open,
      actions: assign(({ context, event }) => settle(context, event)),
    },
    forgiven: {
      guard: ({ context }) => context.forgivenBy === null,
      actions: assign(({ context: { used }, event }) => ({
        forgivenBy: event.reset,
        used: { ...used, attempts: used.attempts.filter((attempt) => !event.attempts.includes(attempt)) },
      })),
    },
  },
});
