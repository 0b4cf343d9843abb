import { limits } from '../../events/limits.ts';
import { type Delivery, lanes, type WorkQueue } from '../../events/queue.ts';
import { messageOf } from '../../lib/errors.ts';
import type { BreakerContext } from '../../machines/breaker.ts';
import { shared } from '../../machines/machines.ts';
import type { State } from '../../machines/state.ts';
import type { TicketContext } from '../../machines/ticket/context.ts';
import { Alarm } from '../runtime/clock.ts';
import { loop } from '../runtime/loop.ts';
import { Unreadable } from '../runtime/runtime.ts';
import { blockerOf, haltOf } from '../steps/gate.ts';
import type { RunnerDeps } from '../steps/runner.ts';
import { StepRunner } from '../steps/runner.ts';
import { holdsOn } from '../ticket/holds.ts';
import type { StepSettings } from '../ticket/workflow.ts';
import { ticketWorkflow } from '../ticket/workflow.ts';

export interface WorkerOptions extends RunnerDeps {
  /** Asked before every step, so that it follows the configuration as it then is. */
  currentSettings(): Promise<StepSettings>;
  queue: WorkQueue;
  /** Stays the same over restarts: one per state folder. */
  name: string;
  /** Differs for every process. */
  incarnation: string;
  slots: number;
  /** Which tickets it takes. The leader queues the others again when they are wanted. */
  takes(id: string): boolean;
  resetSlot(slot: number): Promise<void>;
  /** Called once after work, when nothing has run for a while. Nothing starts until it resolves. */
  tidy(): Promise<void>;
}

interface Work {
  delivery: Delivery;
  runner?: StepRunner<TicketContext>;
  done?: Promise<void>;
}

/** Takes tickets from the work queue while it has a free slot, and drives each until it rests or has to wait. */
export class Worker {
  readonly #options: WorkerOptions;
  readonly #id: string;
  readonly #alarm: Alarm;
  readonly #draining = new AbortController();
  readonly #work = new Set<Work>();
  #untidySince: number | null = null;
  /** How many slots the log knows of, and how many there should be. */
  #slots: { opened: number; wanted: number };

  constructor(options: WorkerOptions) {
    this.#options = options;
    this.#id = `${options.name}/${options.incarnation}`;
    this.#slots = { opened: options.slots, wanted: options.slots };
    this.#alarm = new Alarm(options.runtime.clock);
  }

  /** Takes back what this state folder's last process left behind. It is dead, since we hold the folder's lock. */
  async open(owned: Iterable<{ id: string; worker: string | null }>) {
    const { runtime, name, slots } = this.#options;
    const wasKilled = (await runtime.load('slots', name)).state === 'open';
    if (wasKilled) runtime.logger.warn('The last stop was unclean. Resuming what was under way.');
    for (const { id, worker } of [...owned]) {
      if (worker?.startsWith(`${name}/`)) await runtime.send('issue', id, { type: 'released', worker });
    }
    await runtime.send('slots', name, { type: 'opened', size: slots });
  }

  /** Resolves once it has drained. */
  async run() {
    const { runtime, queue, name } = this.#options;
    const { signal } = this.#draining;
    let { seq, context: breaker } = await runtime.load('breaker', shared);
    const following = loop(runtime, { name: 'breaker watch', signal }, async () => {
      await runtime.log.read({ of: { actor: 'breaker', id: shared }, after: seq, follow: signal }, (entry) => {
        seq = entry.seq;
        if (entry.actor === 'breaker') breaker = entry.context;
        this.#alarm.ring();
      });
      return 0;
    });
    queue.watch(this.#alarm.ring, signal);

    await Promise.all([
      following,
      loop(runtime, { name: 'worker', signal, alarm: this.#alarm }, () => this.#turn(breaker)),
    ]);
    await Promise.all([...this.#work].map(({ done }) => done));
    await runtime.send('slots', name, { type: 'closed' });
  }

  /** Has this many slots from now on. It cannot have fewer: for that, drain it and start another. */
  growTo(slots: number) {
    this.#slots.wanted = slots;
    this.#alarm.ring();
  }

  /** Running steps go on to their end, and no more start. */
  drain() {
    this.#draining.abort();
  }

  /** Running steps are ended too. They run again later, at no attempt's cost. */
  stop() {
    this.drain();
    for (const { runner } of this.#work) runner?.stop();
  }

  async #turn(breaker: BreakerContext) {
    const { runtime, queue, name } = this.#options;
    const { opened, wanted } = this.#slots;
    if (wanted > opened) {
      await runtime.send('slots', name, { type: 'grown', size: wanted });
      this.#slots.opened = wanted;
    }
    if (this.#work.size >= this.#slots.opened || haltOf(breaker)) return Infinity;
    const now = runtime.clock.now();
    // New tickets keep their place in the queue while they could not start anyway.
    const intakeHeld = blockerOf(
      breaker,
      holdsOn({ state: 'collect', app: null, environment: null, pullRequest: null }, breaker),
      now,
    );
    const delivery = await queue.take(intakeHeld ? [0] : lanes);
    if (!delivery) return Math.min((intakeHeld?.until ?? Infinity) - now, await this.#tidyIfIdle());

    if (this.#draining.signal.aborted) delivery.nak();
    else if (![...this.#work].some((work) => work.delivery.lease === delivery.lease)) this.#begin({ delivery });
    return 0;
  }

  /** Gives the time until it is worth asking again. */
  async #tidyIfIdle() {
    if (this.#untidySince === null || this.#work.size > 0) return Infinity;
    const wait = this.#untidySince + limits.idleGarbageMs - this.#options.runtime.clock.now();
    if (wait > 0) return wait;
    this.#untidySince = null;
    await this.#options.tidy();
    return 0;
  }

  #begin(work: Work) {
    const { clock, logger } = this.#options.runtime;
    // A ticket can be queued again while we are still clearing up after its last stay.
    const earlier = [...this.#work].filter(({ delivery }) => delivery.ticket === work.delivery.ticket);
    const beat = () => {
      work.delivery.working();
      void work.runner?.checkStillWanted();
      stopBeating = clock.after(limits.heartbeatMs, beat);
    };
    let stopBeating = clock.after(limits.heartbeatMs, beat);
    this.#work.add(work);
    work.done = this.#handle(work, earlier)
      .catch((error) => {
        // Anything else stays unacknowledged, and comes back when its lease runs out.
        if (error instanceof Unreadable && error.kind === 'issue') work.delivery.ack();
        logger.error({ ticket: work.delivery.ticket }, messageOf(error));
      })
      .finally(() => {
        stopBeating();
        this.#work.delete(work);
        this.#untidySince = clock.now();
        this.#alarm.ring();
      });
  }

  async #handle(work: Work, earlier: Work[]) {
    const { runtime, name, takes, resetSlot } = this.#options;
    const { ticket: id, lease } = work.delivery;
    const worker = this.#id;
    if (!takes(id)) {
      // An owner's message is its lease: without it, nobody would take over if that owner died.
      if ((await runtime.load('issue', id)).context.owner?.lease !== lease) work.delivery.ack();
      return;
    }
    const claimed = await runtime.send('issue', id, { type: 'claimed', worker, lease });
    if (claimed.context.owner?.lease !== lease) return work.delivery.ack();

    await Promise.all(earlier.map(({ done }) => done));
    const slot = await this.#leaseSlot(id);
    try {
      const { signal } = this.#draining;
      const workflow = ticketWorkflow(this.#options, { id, worker, lease, slot });
      work.runner = new StepRunner(this.#options, workflow, signal);
      let left: State<TicketContext> = claimed;
      while (workflow.owns(left.context)) {
        // Found running, its step's end was never recorded. Letting go of the ticket counts that as a crash.
        const next = signal.aborted || left.substate === 'running' ? null : await work.runner.run(left);
        left = next && 'state' in next ? next : await runtime.send('issue', id, { type: 'released', worker });
      }
      // If another worker has taken over this lease, the message is now its to keep alive.
      if (left.context.owner?.lease !== lease) work.delivery.ack();
    } finally {
      await resetSlot(slot).finally(() => runtime.send('slots', name, { type: 'returned', ticket: id }));
    }
  }

  async #leaseSlot(ticket: string) {
    const { runtime, name } = this.#options;
    const lease = async () => (await runtime.send('slots', name, { type: 'leased', ticket })).context.slots;
    let slots = await lease();
    if (!slots.includes(ticket)) {
      // A return that never reached the log leaves a slot in the name of a ticket that has long left it.
      const staying = new Set([...this.#work].map(({ delivery }) => delivery.ticket));
      const gone = slots.filter((other): other is string => other !== null && !staying.has(other));
      await Promise.all(gone.map((other) => runtime.send('slots', name, { type: 'returned', ticket: other })));
      slots = await lease();
    }
    if (!slots.includes(ticket)) throw new Error('No slot is free.');
    return slots.indexOf(ticket);
  }
}
