import { limits } from '../../events/limits.ts';
import type { WorkQueue } from '../../events/queue.ts';
import { appHold } from '../../machines/breaker.ts';
import type { Entry } from '../../machines/entry.ts';
import { isTicketEntry } from '../../machines/entry.ts';
import { owesWork } from '../../machines/ticket/phases.ts';
import type { ActiveTickets } from '../../projections/active-tickets.ts';
import type { TicketStatus } from '../../projections/ticket-status.ts';
import { Alarm } from '../runtime/clock.ts';
import { loop } from '../runtime/loop.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { blockerOf, haltOf } from '../steps/gate.ts';
import { holdsOn } from '../ticket/holds.ts';
import { refundStreak } from './refund.ts';

const laneOf = ({ state, priority }: TicketStatus) => (state === 'collect' ? priority : 0);

/** When its owner, or the person that it waits for, has been silent for too long. */
const overdueAtOf = ({ worker, due, updatedAt, deadline }: TicketStatus) =>
  worker ? (due ?? Date.parse(updatedAt)) + limits.ownerSilenceMs : (deadline ?? Infinity);

/**
 * The only writer to the work queue. It reads what is owed off the log, so no crash can come between recording that
 * a ticket needs a worker and asking for one. A message too many does no harm: its claim is refused.
 */
export class Dispatcher {
  readonly #runtime: Runtime;
  readonly #active: ActiveTickets;
  readonly #queue: WorkQueue;
  readonly #takes: (id: string) => boolean;
  readonly #alarm: Alarm;
  /** The lane of each ticket that has a message in the queue, which no worker has claimed yet. */
  readonly #queued = new Map<string, number>();
  #checkedQueueAt = 0;

  constructor(runtime: Runtime, active: ActiveTickets, queue: WorkQueue, takes: (id: string) => boolean) {
    this.#runtime = runtime;
    this.#active = active;
    this.#queue = queue;
    this.#takes = takes;
    this.#alarm = new Alarm(runtime.clock);
  }

  /** Call it with each entry that `ActiveTickets` has taken in. */
  notice(entry: Entry) {
    const { actor, id, type } = entry;
    if (actor === 'breaker') return this.#alarm.ring();
    if (!isTicketEntry(entry)) return;
    const status = this.#active.unfinished.get(id);
    if (type === 'claimed' || !status || !owesWork(status.state)) this.#queued.delete(id);
    const hasHolds = Object.keys(this.#active.overview.breaker.holds).length > 0;
    if (type === 'claimed' || (status ? !status.worker : hasHolds)) this.#alarm.ring();
  }

  run(signal: AbortSignal) {
    return loop(this.#runtime, { name: 'dispatcher', signal, alarm: this.#alarm }, () => this.#turn());
  }

  async #turn() {
    const { breaker } = this.#active.overview;
    const now = this.#runtime.clock.now();
    await refundStreak(this.#runtime, breaker);
    if (now >= this.#checkedQueueAt + limits.requeueMs) await this.#forgetLostMessages(now);

    const ready: TicketStatus[] = [];
    const probed = new Set<string>();
    let nextAt = Infinity;
    for (const ticket of this.#active.unfinished.values()) {
      if (!this.#takes(ticket.id)) continue;
      const overdueAt = overdueAtOf(ticket);
      if (overdueAt > now) nextAt = Math.min(nextAt, overdueAt);
      else await this.#endWait(ticket);

      // A ticket that has been cancelled or given a higher priority gets a second message, in its new lane.
      if (ticket.worker || (this.#queued.get(ticket.id) ?? Infinity) <= laneOf(ticket)) {
        if (ticket.app && holdsOn(ticket, breaker).includes(appHold(ticket))) probed.add(appHold(ticket));
      } else if (owesWork(ticket.state)) {
        const blocker = blockerOf(breaker, holdsOn(ticket, breaker), now);
        if (!blocker) ready.push(ticket);
        else nextAt = Math.min(nextAt, blocker.until || Infinity);
      }
    }

    for (const ticket of ready.sort((a, b) => laneOf(a) - laneOf(b) || a.seq - b.seq)) {
      // One ticket at a time finds out whether a parked environment has recovered.
      const hold = appHold(ticket);
      if (breaker.holds[hold] && holdsOn(ticket, breaker).includes(hold)) {
        if (probed.has(hold)) continue;
        probed.add(hold);
      }
      await this.#enqueue(ticket);
    }
    return Math.min(nextAt - now, this.#queued.size > 0 && !haltOf(breaker) ? limits.requeueMs : Infinity);
  }

  /** A worker drops the message of a ticket that it does not take, and a power cut can lose any. */
  async #forgetLostMessages(now: number) {
    this.#checkedQueueAt = now;
    for (const lane of new Set(this.#queued.values())) {
      if (await this.#queue.hasBacklog(lane)) continue;
      for (const [id, its] of this.#queued) if (its === lane) this.#queued.delete(id);
    }
  }

  /** Redelivery frees a dead worker's ticket, unless a frozen one woke up and acknowledged the message. */
  async #endWait({ id, seq, worker }: TicketStatus) {
    if (!worker) await this.#runtime.send('issue', id, { type: 'expired' });
    else if ((await this.#runtime.load('issue', id)).seq === seq)
      await this.#runtime.send('issue', id, { type: 'released', worker });
  }

  async #enqueue(ticket: TicketStatus) {
    // Since the active tickets were read it may have moved on.
    if (this.#active.unfinished.get(ticket.id) !== ticket) return this.#alarm.ring();
    this.#queued.set(ticket.id, laneOf(ticket));
    try {
      await this.#queue.add(ticket.id, laneOf(ticket));
    } catch (error) {
      this.#queued.delete(ticket.id);
      throw error;
    }
  }
}
