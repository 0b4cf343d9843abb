import type { OpenTracker } from '../../adapters/trackers/kind.ts';
import type { TicketSnapshot } from '../../adapters/trackers/tracker.ts';
import { limits, ticketBounds } from '../../events/limits.ts';
import { type Ticket, ticketId } from '../../events/ticket.ts';
import type { ActiveTickets } from '../../projections/active-tickets.ts';
import { clip } from '../runtime/failures.ts';
import { type Runtime, skipUnreadable } from '../runtime/runtime.ts';
import { mayBeConfidential } from '../ticket/confidential.ts';
import { newInstance } from '../ticket/marker.ts';

export const ticketOf = (source: Ticket['source'], snapshot: TicketSnapshot): Ticket => ({
  source,
  ...snapshot,
  title: clip(snapshot.title, limits.titleCharsMax),
});

/** Starts a ticket that is new. A known one only hears how it stands. */
export async function admit(runtime: Runtime, ticket: Ticket) {
  const id = ticketId(ticket);
  const issue = await runtime.send('issue', id, {
    type: 'admitted',
    ticket,
    bounds: ticketBounds,
    instance: newInstance(),
  });
  return issue.taken ? issue : runtime.send('issue', id, { type: 'sighted', ticket });
}

/** Tells a known ticket how it stands in its tracker, where null means that it is gone. */
export async function report(runtime: Runtime, id: string, snapshot: TicketSnapshot | null) {
  const { state, context } = await runtime.load('issue', id);
  if (state === 'new') return;
  const isGone = !snapshot || snapshot.status === 'gone';
  const confidential = mayBeConfidential(context.ticket, snapshot) || undefined;
  const ticket = isGone
    ? { ...context.ticket, status: 'gone' as const, problem: snapshot?.problem, confidential }
    : ticketOf(context.ticket.source, snapshot);
  await runtime.send('issue', id, { type: 'sighted', ticket });
}

export const byUrgency = (a: TicketSnapshot, b: TicketSnapshot) =>
  a.priority - b.priority || a.createdAt - b.createdAt || a.key.localeCompare(b.key, 'en');

const isAdmissible = (snapshot?: TicketSnapshot | null): snapshot is TicketSnapshot =>
  snapshot?.status === 'open' || snapshot?.status === 'taken';

/** Each server numbers its tickets by itself. One that has only changed its address keeps their times. */
export const whyIdIsTaken = ({ covers }: Pick<OpenTracker, 'covers'>, known: Ticket, { createdAt }: TicketSnapshot) =>
  covers(known) || known.createdAt === createdAt
    ? null
    : `Its id belongs to ${known.location}, from an earlier tracker. Set ISSUE_FIXER_HOME to a new folder for this one.`;

/** Intake from a tracker on a server. A webhook and a poll both say no more than "look at this ticket". */
export class Intake {
  readonly #options: OpenTracker & { runtime: Runtime };
  /** By the tracker's id, the tickets that ask for a fix and are not taken in. */
  readonly #refused = new Map<string, { key: string; problem: string }>();
  /** The known tickets that have been seen to be the same as those that a search finds under their ids. */
  readonly #recognised = new Set<string>();

  constructor(options: OpenTracker & { runtime: Runtime }) {
    this.#options = options;
  }

  /** Resolves once whatever follows from the ticket's present state is in the log. */
  async look(trackerId: string) {
    const { runtime, tracker, source, covers } = this.#options;
    const id = ticketId({ source, id: trackerId });
    const [snapshot, { state, context }] = await Promise.all([tracker.look(trackerId), runtime.load('issue', id)]);
    if (state === 'new') {
      if (isAdmissible(snapshot) && (await tracker.wants(trackerId))) await this.#admitAll([snapshot]);
    } else if (context.ending?.cause === 'GONE' && isAdmissible(snapshot)) await this.#admitAll([snapshot]);
    else if (snapshot ? !whyIdIsTaken(this.#options, context.ticket, snapshot) : covers(context.ticket))
      await report(runtime, id, snapshot);
  }

  async poll(active: ActiveTickets, signal: AbortSignal) {
    const { runtime, tracker, source, covers } = this.#options;
    const found = await tracker.search();
    const isKnown = ({ id }: TicketSnapshot) => active.known.has(ticketId({ source, id }));
    const [known, fresh] = [found.filter(isKnown), found.filter((snapshot) => !isKnown(snapshot))];
    // Unfinished tickets may have left the query, and a search may lag, so both are read by id.
    const unfinished = [...active.unfinished.values()].filter(covers).map(({ id }) => id.slice(source.length + 1));
    const snapshots = await tracker.lookMany([...unfinished, ...fresh.map(({ id }) => id)]);

    const admissible = fresh.map(({ id }) => snapshots.get(id)).filter(isAdmissible);
    await this.#admitAll(admissible.sort(byUrgency), signal);

    for (const id of unfinished) {
      const snapshot = snapshots.get(id);
      if (snapshot === undefined || signal.aborted || this.#refused.has(id)) continue;
      await report(runtime, ticketId({ source, id }), snapshot).catch(skipUnreadable);
    }

    for (const snapshot of known) if (!signal.aborted) await this.#recognise(snapshot).catch(skipUnreadable);
    const asking = new Set(found.filter(isAdmissible).map(({ id }) => id));
    for (const id of this.#refused.keys()) if (!asking.has(id)) this.#refused.delete(id);
  }

  /** Why tickets that ask for a fix are not worked on, once for each cause. */
  async refusals() {
    const keys = new Map<string, string[]>();
    for (const { key, problem } of this.#refused.values()) keys.set(problem, [...(keys.get(problem) ?? []), key]);
    return [
      ...[...keys].map(([problem, all]) => `${clip(all.join(', '), limits.titleCharsMax)}: ${problem}`),
      ...((await this.#options.tracker.refusals?.()) ?? []).map(({ reason }) => reason),
    ];
  }

  /** No work is begun on a ticket that could not be told its outcome. The next poll asks again. */
  async #admitAll(snapshots: TicketSnapshot[], signal?: AbortSignal) {
    const { runtime, tracker, source } = this.#options;
    const problems = await tracker.checkAccess?.(snapshots);
    // Their log is lost or is another's, and each would get a second pull request.
    const finished = await tracker.findFinished?.(snapshots.map(({ id }) => id));
    for (const snapshot of snapshots) {
      const problem = problems?.get(snapshot.id) ?? finished?.get(snapshot.id);
      this.#setRefusal(snapshot, problem);
      if (!problem && !signal?.aborted) await admit(runtime, ticketOf(source, snapshot));
    }
  }

  async #recognise(snapshot: TicketSnapshot) {
    const { runtime, source, covers } = this.#options;
    if (this.#recognised.has(snapshot.id)) return this.#setRefusal(snapshot, null);
    const id = ticketId({ source, id: snapshot.id });
    const { ticket } = (await runtime.load('issue', id)).context;
    const problem = whyIdIsTaken(this.#options, ticket, snapshot);
    this.#setRefusal(snapshot, problem);
    if (problem) return;
    if (!covers(ticket)) await report(runtime, id, snapshot);
    this.#recognised.add(snapshot.id);
  }

  #setRefusal({ id, key }: TicketSnapshot, problem?: string | null) {
    if (problem && this.#refused.get(id)?.problem !== problem)
      this.#options.runtime.logger.warn(`${key} is not worked on. ${problem}`);
    if (problem) this.#refused.set(id, { key, problem });
    else this.#refused.delete(id);
  }
}
