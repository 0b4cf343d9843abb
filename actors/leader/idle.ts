import type { BreakerContext } from '../../machines/breaker.ts';
import { isAppHold } from '../../machines/breaker.ts';
import type { Entry } from '../../machines/entry.ts';
import { owesWork } from '../../machines/ticket/phases.ts';
import { ActiveTickets } from '../../projections/active-tickets.ts';
import type { Board } from '../../projections/board.ts';
import type { TicketStatus } from '../../projections/ticket-status.ts';
import { Alarm } from '../runtime/clock.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { blockerOf } from '../steps/gate.ts';
import { holdsOn } from '../ticket/holds.ts';

/** A wait with a known end is not idleness. A parked environment, a full disk or too many open pull requests need a person. */
export function movesByItself(ticket: TicketStatus, breaker: BreakerContext, now: number, by = Infinity) {
  if (ticket.worker) return true;
  if (!owesWork(ticket.state)) return ticket.deadline !== null && ticket.deadline <= now;
  const blocker = blockerOf(breaker, holdsOn(ticket, breaker), now);
  if (!blocker) return true;
  const { key, until } = blocker;
  return until !== null && until < by && !isAppHold(key) && key !== 'reviews' && key !== 'disk';
}

interface Watching {
  /** Where to start from. */
  board: Board;
  takes(id: string): boolean;
  signal: AbortSignal;
  /** A wait that ends after this time is not waited out. */
  by?: number;
  onEntry?(entry: Entry): void;
}

/** Resolves once none of the tickets can move without a person, or when `signal` aborts. */
export async function untilIdle({ log, clock }: Runtime, { board, takes, signal, by, onEntry }: Watching) {
  const active = new ActiveTickets(board);
  const alarm = new Alarm(clock);
  const done = new AbortController();
  const follow = AbortSignal.any([signal, done.signal]);
  const isBusy = () => {
    for (const ticket of active.unfinished.values()) {
      if (takes(ticket.id) && movesByItself(ticket, active.overview.breaker, clock.now(), by)) return true;
    }
    return false;
  };

  const following = log.read({ after: active.overview.seq, follow }, (entry) => {
    active.apply(entry);
    onEntry?.(entry);
    alarm.ring();
  });
  const waiting = async () => {
    while (!follow.aborted && (isBusy() || (await log.end()) > active.overview.seq || isBusy())) {
      await alarm.sleep(Infinity, follow);
    }
  };
  await Promise.all([following, waiting().finally(() => done.abort())]).finally(() => done.abort());
}
