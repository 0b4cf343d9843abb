import type { Entry } from '../../events/entry.ts';
import type { WorkQueue } from '../../events/queue.ts';
import { appHold, blockerOf, holdsOn } from '../../machines/gate.ts';
import { owesWork } from '../../machines/issue.ts';
import type { Roster } from '../../projections/roster.ts';
import type { Standing } from '../../projections/standing.ts';
import { Alarm } from '../runtime/clock.ts';
import { loop } from '../runtime/loop.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { forgiveStreak } from './forgive.ts';

const laneOf = ({ state, priority }: Standing) => (state === 'collect' ? priority : 0);

/**
 * The only writer to the work queue. It reads what is owed off the log, so no crash can come between recording that
 * a ticket needs a worker and asking for one. A message too many does no harm: its claim is refused.
 */
export class Dispatcher {
  readonly #runtime: Runtime;
  readonly #roster: Roster;
  readonly #queue: WorkQueue;
  readonly #takes: (id: string) => boolean;
  readonly #alarm: Alarm;
  /** Tickets that have a message in the queue, which no worker has claimed yet. */
  readonly #queued = new Set<string>();

  constructor(runtime: Runtime, roster: Roster, queue: WorkQueue, takes: (id: string) => boolean) {
    this.#runtime = runtime;
    this.#roster = roster;
    this.#queue = queue;
    this.#takes = takes;
    this.#alarm = new Alarm(runtime.clock);
  }

  /** Call it with each entry that the roster has taken in. */
  notice({ actor, id, type }: Entry) {
    if (actor === 'breaker') return this.#alarm.ring();
    if (actor !== 'issue') return;
    const standing = this.#roster.unfinished.get(id);
    if (type === 'claimed' || !standing || !owesWork(standing.state)) this.#queued.delete(id);
    if (standing ? !standing.worker : Object.keys(this.#roster.overview.breaker.holds).length > 0) this.#alarm.ring();
  }

  run(signal: AbortSignal) {
    return loop(this.#runtime, { name: 'dispatcher', signal, alarm: this.#alarm }, () => this.#turn());
  }

  async #turn() {
    const { breaker } = this.#roster.overview;
    const now = this.#runtime.clock.now();
    await forgiveStreak(this.#runtime, breaker);

    const ready: Standing[] = [];
    const probed = new Set<string>();
    let nextAt = Infinity;
    for (const ticket of this.#roster.unfinished.values()) {
      if (!this.#takes(ticket.id)) continue;
      if (ticket.worker || this.#queued.has(ticket.id)) {
        if (ticket.app && holdsOn(ticket).includes(appHold(ticket))) probed.add(appHold(ticket));
      } else if (owesWork(ticket.state)) {
        const blocker = blockerOf(breaker, ticket, now);
        if (!blocker) ready.push(ticket);
        else nextAt = Math.min(nextAt, blocker.until || Infinity);
      } else if (ticket.deadline !== null) {
        if (ticket.deadline > now) nextAt = Math.min(nextAt, ticket.deadline);
        else await this.#runtime.send('issue', ticket.id, { type: 'expired' });
      }
    }

    for (const ticket of ready.sort((a, b) => laneOf(a) - laneOf(b) || a.seq - b.seq)) {
      // One ticket at a time finds out whether a parked environment has recovered.
      const hold = appHold(ticket);
      if (breaker.holds[hold] && holdsOn(ticket).includes(hold)) {
        if (probed.has(hold)) continue;
        probed.add(hold);
      }
      await this.#enqueue(ticket);
    }
    return nextAt - now;
  }

  async #enqueue(ticket: Standing) {
    // Since the roster was read it may have moved on, and a message that nobody claims would mark it for good.
    if (this.#roster.unfinished.get(ticket.id) !== ticket) return this.#alarm.ring();
    this.#queued.add(ticket.id);
    try {
      await this.#queue.add(ticket.id, laneOf(ticket));
    } catch (error) {
      this.#queued.delete(ticket.id);
      throw error;
    }
  }
}
