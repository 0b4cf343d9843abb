import type { Logger } from 'pino';
import { Intake } from '../../actors/leader/intake.ts';
import { runForLeader } from '../../actors/leader/leader.ts';
import { polling } from '../../actors/leader/poll.ts';
import type { Clock } from '../../actors/runtime/clock.ts';
import { Runtime } from '../../actors/runtime/runtime.ts';
import { Worker } from '../../actors/worker/worker.ts';
import type { WorkQueue } from '../../events/queue.ts';
import { StoreDown } from '../../events/retry.ts';
import { ClassifiedError } from '../../lib/errors.ts';
import type { EventLog } from '../../machines/entry.ts';
import { trackerOf } from './outside.ts';
import { standInsFor } from './phases.ts';
import { type Fault, minute, second } from './scenario.ts';
import { nearMs } from './time.ts';
import type { World } from './world.ts';

const allowedMs = 20 * minute;
/** A new promise each time, so that whatever waits for it can be collected. */
export const never = () => new Promise<never>(() => {});

export interface Role {
  name: string;
  slots: number;
  mayLead: boolean;
  /** As in `fix`: it takes this ticket alone, and polls nothing. */
  only?: string;
}

/** A logger that keeps errors, and drops the rest. */
export function loggerInto(errors: string[]) {
  const ignore = () => {};
  const error = (...parts: unknown[]) => void errors.push(String(parts.at(-1)));
  const logger = { debug: ignore, info: ignore, warn: ignore, error, child: () => logger };
  return logger as unknown as Logger;
}

const lossAt = (site: string) => {
  if (['look', 'mark', 'comment'].includes(site))
    return new ClassifiedError({ kind: 'outage', service: 'tracker' }, 'Lost.');
  if (site === 'publish') return new ClassifiedError({ kind: 'outage', service: 'forge' }, 'Lost.');
  return site === 'phase' ? new ClassifiedError({ kind: 'outage', service: 'agent' }, 'Lost.') : new StoreDown('Lost.');
};

/** One process, wired as `serve` wires it. All that it does passes through here, so it can be killed or frozen anywhere. */
export class Process {
  readonly world: World;
  readonly role: Role;
  readonly runtime: Runtime;
  readonly worker: Worker;
  /** The ticket that has used each slot since its last reset. */
  readonly occupants = new Map<number, string>();
  isDead = false;
  frozen: Promise<void> | null = null;
  readonly #queue: WorkQueue;

  constructor(world: World, role: Role) {
    this.world = world;
    this.role = role;
    const clock: Clock = {
      now: () => world.time.now(),
      after: (ms, callback) => {
        let isCancelled = false;
        const cancel = world.time.after(ms, () => this.#whenAwake(() => isCancelled || callback()));
        return () => {
          isCancelled = true;
          cancel();
        };
      },
    };
    this.runtime = new Runtime(this.#log(), clock, loggerInto(world.errors));
    this.#queue = this.#workQueue();
    const settings = {
      caps: world.scenario.caps,
      model: () => 'stand-in',
      maker: (phase: string) => (world.outside.otherMakersPhases.includes(phase) ? 'other' : null),
      allowedMs: () => allowedMs,
      perform: standInsFor(this),
    };
    this.worker = new Worker({
      ...{ runtime: this.runtime, queue: this.#queue, name: role.name, slots: role.slots, takes: this.#takes },
      incarnation: String(world.processes.length),
      artifactStore: {
        put: (...parts) => this.call('artifact', () => world.artifactStore.put(...parts)),
        get: (...parts) => this.call('artifact', () => world.artifactStore.get(...parts)),
      },
      watchDisk: () => ({ wasFull: async () => world.outside.classify('disk') !== null, [Symbol.dispose]() {} }),
      currentSettings: async () => settings,
      resetSlot: async (slot) => void this.occupants.delete(slot),
      tidy: async () => {},
    });
  }

  readonly #takes = (id: string) => this.role.only === undefined || this.role.only === id;

  async run() {
    const { world, role, runtime, worker } = this;
    const drained = new AbortController();
    const lease = world.leaseOf(role.name);
    const intake = new Intake({ runtime, tracker: trackerOf(this), source: 'jira', covers: () => true });
    const poll = polling(runtime, { key: 'intake', everyMs: nearMs }, (...parts) => intake.poll(...parts));
    const leadership = {
      ...{ runtime, queue: this.#queue, takes: this.#takes, duties: role.only ? [] : [poll] },
      lease: { hold: () => this.call('lease', lease.hold), release: () => this.call('lease', lease.release) },
      board: () => this.call('load', () => world.board),
    };
    try {
      await worker.open(world.board.rows.values());
      await Promise.all([
        worker.run().finally(() => drained.abort()),
        role.mayLead && runForLeader(leadership, drained.signal),
      ]);
    } catch (error) {
      world.errors.push(String(error));
    }
    this.kill();
  }

  /** A supervisor starts it again. The first worker always has one. */
  kill(restartMs = second) {
    if (this.isDead) return;
    this.isDead = true;
    const { world, role } = this;
    if (role.only || (restartMs === Infinity && role !== world.roles[0])) return;
    void world.time.pass(Math.min(restartMs, nearMs)).then(() => world.start(role));
  }

  /** A request to anything outside the process. A dead process's calls never return. */
  async call<Result>(site: string, effect: () => Result | Promise<Result>, lostAs?: Result): Promise<Result> {
    if (this.isDead || this.frozen) await this.awake();
    const fault = this.world.faultAt(site);
    if (fault?.side === 'before' && (await this.#suffer(fault))) throw lossAt(site);
    const result = await effect();
    if (fault?.side === 'after' && (await this.#suffer(fault))) {
      if (lostAs !== undefined && fault.ms <= 5 * second) return lostAs;
      throw lossAt(site);
    }
    if (this.isDead || this.frozen) await this.awake();
    return result;
  }

  async awake() {
    while (this.frozen) await this.frozen;
    if (this.isDead) await never();
  }

  #whenAwake(act: () => unknown) {
    if (this.frozen) void this.awake().then(act);
    else if (!this.isDead) act();
  }

  /** True if the request or its reply is lost. */
  async #suffer({ kind, ms }: Fault) {
    this.world.reached.add(`fault: ${kind}`);
    if (kind === 'crash' || kind === 'death') this.kill(kind === 'death' ? Infinity : ms);
    if (kind === 'delay') await this.world.time.pass(ms);
    if (kind === 'freeze') {
      this.frozen ??= this.world.time.pass(ms).then(() => {
        this.frozen = null;
      });
    }
    await this.awake();
    return kind === 'loss';
  }

  #log(): EventLog {
    const { log } = this.world;
    return {
      identity: log.identity,
      append: (draft, expected) => this.call(draft.actor, () => log.append(draft, expected), null),
      last: (actor, id) => this.call('load', () => log.peek(actor, id)),
      entry: (seq) => this.call('load', () => log.entry(seq)),
      end: () => this.call('load', () => log.end()),
      read: (reading, onEntry) =>
        log.read(reading, (entry) =>
          this.isDead || this.frozen ? this.awake().then(() => onEntry(entry)) : onEntry(entry),
        ),
    };
  }

  #workQueue(): WorkQueue {
    const { queue } = this.world;
    const later = (act: () => void) => () => this.#whenAwake(act);
    return {
      add: (ticket, lane) => this.call('add', () => queue.add(ticket, lane)),
      hasBacklog: (lane) => this.call('backlog', () => queue.hasBacklog(lane)),
      take: async (from) => {
        const taken = await this.call('take', () => queue.take(from));
        return taken && { ...taken, working: later(taken.working), ack: later(taken.ack), nak: later(taken.nak) };
      },
      watch: (listener, signal) => queue.watch(later(listener), signal),
    };
  }
}
