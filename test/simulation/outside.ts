import type { TicketSnapshot, Tracker } from '../../adapters/trackers/tracker.ts';
import { ClassifiedError, type Service } from '../../lib/errors.ts';
import { ticketNamed } from '../machines/answers.ts';
import type { Process } from './process.ts';
import type { TicketPlan } from './scenario.ts';
import type { VirtualTime } from './time.ts';

/** A comment or a pull request. `run` is the run of a phase that wrote it. */
export interface Writing {
  marker: string;
  run: Run;
}

/** One run of one phase, as it really went. */
export interface Run {
  ticket: string;
  name: string;
  step: number;
  generation: number;
  attempt: number;
  /** The sequence of the entry by which the ticket came to this phase. Repeats after a crash share it. */
  visit: number;
  startedAt: number;
  endedAt?: number;
  usd: number;
  /** What it would publish, or has proven. */
  subject: string;
  /** Whose trouble ended it. */
  failure?: 'ticket' | 'system';
  /** Its process was asked to stop while it ran. */
  wasShutDown?: boolean;
}

/** The tracker, the forge and the other services: how they are, and all that was written to them. */
export class Outside {
  readonly tickets = new Map<
    string,
    { snapshot: TicketSnapshot | null; plan: TicketPlan; mark?: string; wasHidden?: boolean }
  >();
  readonly comments: Writing[] = [];
  readonly pushes: Writing[] = [];
  readonly failures = new Map<string, { kind: 'outage' | 'limit' | 'fatal' | 'permanent'; until: number }>();
  /** The phases whose agent fails with `other maker`. */
  otherMakersPhases: string[] = [];
  base = 'base';
  /** The run whose `job.write` is being called. */
  writer: Run | null = null;
  readonly #time: VirtualTime;

  constructor(time: VirtualTime) {
    this.#time = time;
  }

  file(plan: TicketPlan) {
    const key = `WEB-${this.tickets.size + 1}`;
    const { source: _, ...snapshot } = ticketNamed(key, { priority: plan.priority, createdAt: this.tickets.size });
    this.tickets.set(key, { snapshot, plan });
  }

  change(key: string, changes: Partial<TicketSnapshot> | null) {
    const ticket = this.tickets.get(key);
    if (ticket?.snapshot) ticket.snapshot = changes && { ...ticket.snapshot, ...changes };
  }

  classify(what: string) {
    const failure = this.failures.get(what);
    return failure && failure.until > this.#time.now() ? failure : null;
  }

  /** A service can fail as a whole, or refuse one kind of request. */
  require(service: Service, what: string = service) {
    const failure = this.classify(what);
    if (failure) throw new ClassifiedError({ ...failure, service }, `The ${service} reports: ${failure.kind}.`);
  }
}

/** A call to a service. Like the real adapters, a write with a known marker adopts what is there. */
export function reach<Result>(process: Process, service: Service, site: string, effect: (run: Run) => Result) {
  const { outside, violations } = process.world;
  const run = outside.writer;
  if (!run && site !== 'look') violations.push(`A ${site} went round job.write.`);
  return process.call(site, () => {
    outside.require(service);
    outside.require(service, site);
    return effect(run as Run);
  });
}

export const writeOnce = (writings: Writing[], marker: string) => (run: Run) => {
  if (!writings.some((one) => one.marker === marker)) writings.push({ marker, run });
};

export function trackerOf(process: Process): Tracker {
  const { tickets, comments } = process.world.outside;
  const ask = <Result>(site: string, effect: (run: Run) => Result) => reach(process, 'tracker', site, effect);
  const toSnapshot = (key: string) => tickets.get(key)?.snapshot ?? null;
  return {
    verify: async () => {},
    search: () =>
      ask('look', () => [...tickets.values()].flatMap(({ snapshot }) => (snapshot?.status === 'open' ? snapshot : []))),
    look: (key) => ask('look', () => toSnapshot(key)),
    lookMany: (keys) => ask('look', () => new Map(keys.map((key) => [key, toSnapshot(key)]))),
    wants: (key) => ask('look', () => toSnapshot(key)?.status === 'open'),
    read: (key) =>
      ask('look', () => {
        const { snapshot, plan } = tickets.get(key) ?? {};
        if (!snapshot || !plan) throw new ClassifiedError({ kind: 'permanent' }, 'There is no such ticket.');
        const attachments = plan.attachment === 'none' ? {} : { [plan.attachment]: Buffer.from('pixels') };
        return { snapshot, text: snapshot.title, links: [], attachments, skipped: [] };
      }),
    mark: (key, mark) => ask('mark', () => void Object.assign(tickets.get(key) ?? {}, { mark })),
    comment: (_, { marker }) => ask('comment', writeOnce(comments, marker)),
  };
}
