import { type Service, Trouble } from '../../adapters/errors.ts';
import type { Sighting, Tracker } from '../../adapters/tracker/tracker.ts';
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
  trouble?: 'ticket' | 'system';
  /** Its process was asked to stop while it ran. */
  wasShutDown?: boolean;
}

/** The tracker, the forge and the other services: how they are, and all that was written to them. */
export class Outside {
  readonly tickets = new Map<
    string,
    { sighting: Sighting | null; plan: TicketPlan; mark?: string; wasHidden?: boolean }
  >();
  readonly comments: Writing[] = [];
  readonly pushes: Writing[] = [];
  readonly troubles = new Map<string, { kind: 'outage' | 'limit' | 'fatal'; until: number }>();
  base = 'base';
  /** The run whose `job.write` is being called. */
  writer: Run | null = null;
  readonly #time: VirtualTime;

  constructor(time: VirtualTime) {
    this.#time = time;
  }

  file(plan: TicketPlan) {
    const key = `WEB-${this.tickets.size + 1}`;
    const { source: _, ...sighting } = ticketNamed(key, { priority: plan.priority, createdAt: this.tickets.size });
    this.tickets.set(key, { sighting, plan });
  }

  change(key: string, changes: Partial<Sighting> | null) {
    const ticket = this.tickets.get(key);
    if (ticket?.sighting) ticket.sighting = changes && { ...ticket.sighting, ...changes };
  }

  troubleOf(what: string) {
    const trouble = this.troubles.get(what);
    return trouble && trouble.until > this.#time.now() ? trouble : null;
  }

  require(service: Service) {
    const trouble = this.troubleOf(service);
    if (trouble) throw new Trouble({ ...trouble, service }, `The ${service} reports: ${trouble.kind}.`);
  }
}

/** A call to a service. Like the real adapters, a write with a known marker adopts what is there. */
export function reach<Result>(process: Process, service: Service, site: string, effect: (run: Run) => Result) {
  const { outside, violations } = process.world;
  const run = outside.writer;
  if (!run && site !== 'look') violations.push(`A ${site} went round job.write.`);
  return process.call(site, () => {
    outside.require(service);
    return effect(run as Run);
  });
}

export const writeOnce = (writings: Writing[], marker: string) => (run: Run) => {
  if (!writings.some((one) => one.marker === marker)) writings.push({ marker, run });
};

export function trackerOf(process: Process): Tracker {
  const { tickets, comments } = process.world.outside;
  const ask = <Result>(site: string, effect: (run: Run) => Result) => reach(process, 'tracker', site, effect);
  const sightingOf = (key: string) => tickets.get(key)?.sighting ?? null;
  return {
    verify: async () => {},
    search: () =>
      ask('look', () =>
        [...tickets.values()].flatMap(({ sighting }) => (sighting?.standing === 'open' ? sighting : [])),
      ),
    look: (key) => ask('look', () => sightingOf(key)),
    lookMany: (keys) => ask('look', () => new Map(keys.map((key) => [key, sightingOf(key)]))),
    wants: (key) => ask('look', () => sightingOf(key)?.standing === 'open'),
    read: (key) =>
      ask('look', () => {
        const { sighting, plan } = tickets.get(key) ?? {};
        if (!sighting || !plan) throw new Trouble({ kind: 'permanent' }, 'There is no such ticket.');
        const attachments = plan.attachment === 'none' ? {} : { [plan.attachment]: Buffer.from('pixels') };
        return { sighting, text: sighting.title, links: [], attachments, skipped: [] };
      }),
    mark: (key, mark) => ask('mark', () => void Object.assign(tickets.get(key) ?? {}, { mark })),
    comment: (_, { marker }) => ask('comment', writeOnce(comments, marker)),
  };
}
