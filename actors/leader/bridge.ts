import type { Sighting, Tracker } from '../../adapters/tracker/tracker.ts';
import { type Ticket, ticketId } from '../../events/issue.ts';
import { limits, ticketBounds } from '../../events/limits.ts';
import type { Roster } from '../../projections/roster.ts';
import type { Standing } from '../../projections/standing.ts';
import { type Runtime, skipUnreadable } from '../runtime/runtime.ts';
import { clip } from '../runtime/trouble.ts';

export const ticketOf = (source: Ticket['source'], sighting: Sighting): Ticket => ({
  source,
  ...sighting,
  title: clip(sighting.title, limits.titleCharsMax),
});

/** A file's key is only its name. Elsewhere and with another text it is another ticket, which cannot have that key too. */
export const clashOf = (known: Ticket, { location, revision }: Pick<Ticket, 'location' | 'revision'>) =>
  known.source === 'file' && known.location !== location && known.revision !== revision
    ? `The key "${known.key}" already belongs to ${known.location}. Rename ${location}.`
    : null;

/** Starts a ticket that is new. A known one only hears how it stands. */
export async function admit(runtime: Runtime, ticket: Ticket) {
  const id = ticketId(ticket);
  const issue = await runtime.send('issue', id, { type: 'admitted', ticket, bounds: ticketBounds });
  return issue.taken ? issue : runtime.send('issue', id, { type: 'sighted', ticket });
}

/** Tells a known ticket how it stands in its tracker, where null means that it is gone. */
export async function report(runtime: Runtime, id: string, sighting: Sighting | null) {
  const { state, context } = await runtime.load('issue', id);
  if (state === 'new') return;
  const isGone = !sighting || sighting.standing === 'gone';
  const ticket = isGone
    ? { ...context.ticket, standing: 'gone' as const, problem: sighting?.problem }
    : ticketOf(context.ticket.source, sighting);
  await runtime.send('issue', id, { type: 'sighted', ticket });
}

export interface BridgeOptions {
  runtime: Runtime;
  tracker: Tracker;
  source: Ticket['source'];
  /** Whether this tracker has the ticket. One that `fix` was given as a file may lie anywhere. */
  covers(ticket: Pick<Standing, 'source' | 'location'>): boolean;
}

/** Tracker intake. A webhook, a file's change and a poll all say no more than "look at this ticket". */
export class Bridge {
  readonly #options: BridgeOptions;

  constructor(options: BridgeOptions) {
    this.#options = options;
  }

  /** Resolves once whatever follows from the ticket's present state is in the log. */
  async look(trackerId: string) {
    const { runtime, tracker, source, covers } = this.#options;
    const id = ticketId({ source, id: trackerId });
    const [sighting, { state, context }] = await Promise.all([tracker.look(trackerId), runtime.load('issue', id)]);
    if (state !== 'new') {
      const clash = sighting && clashOf(context.ticket, sighting);
      if (clash) runtime.logger.warn(clash);
      else if (sighting || covers(context.ticket)) await report(runtime, id, sighting);
    } else if (isAdmissible(sighting) && (await tracker.wants(trackerId)))
      await admit(runtime, ticketOf(source, sighting));
  }

  async poll(roster: Roster, signal: AbortSignal) {
    const { runtime, tracker, source, covers } = this.#options;
    const fresh = (await tracker.search()).filter(({ id }) => !roster.known.has(ticketId({ source, id })));
    // Unfinished tickets may have left the query, and a search may lag, so both are read by id.
    const unfinished = [...roster.unfinished.values()].filter(covers).map(({ id }) => id.slice(source.length + 1));
    const sightings = await tracker.lookMany([...unfinished, ...fresh.map(({ id }) => id)]);

    const admissible = fresh.map(({ id }) => sightings.get(id)).filter(isAdmissible);
    admissible.sort((a, b) => a.priority - b.priority || a.createdAt - b.createdAt || a.key.localeCompare(b.key, 'en'));
    for (const sighting of admissible) if (!signal.aborted) await admit(runtime, ticketOf(source, sighting));

    for (const id of unfinished) {
      const sighting = sightings.get(id);
      if (sighting === undefined || signal.aborted) continue;
      await report(runtime, ticketId({ source, id }), sighting).catch(skipUnreadable);
    }
  }
}

const isAdmissible = (sighting?: Sighting | null): sighting is Sighting =>
  sighting?.standing === 'open' || sighting?.standing === 'taken';
