import type { Outcome, Ticket } from '../events/ticket.ts';
import { outcomes, ticketSchema } from '../events/ticket.ts';
import type { EntryOf, UnreadableEntry } from '../machines/entry.ts';
import type { Awaited, TicketContext } from '../machines/ticket/context.ts';
import { awaitedSchema } from '../machines/ticket/context.ts';

/** Where a ticket is, going by its last entry alone. */
export interface TicketStatus
  extends Pick<TicketContext, 'app' | 'environment' | 'rounds' | 'step' | 'introducedBy'>,
    Pick<Ticket, 'source' | 'key' | 'title' | 'location' | 'priority' | 'createdAt'> {
  state: string;
  id: string;
  seq: number;
  updatedAt: string;
  outcome: Outcome | null;
  /** Why it has its outcome. */
  reason: string | null;
  /** It was cancelled for being gone, and goes on if it comes back. */
  gone: boolean;
  worker: string | null;
  running: boolean;
  /** When the running step must have ended. */
  due: number | null;
  awaits: Awaited | null;
  /** When it stops waiting for a person. */
  deadline: number | null;
  branch: string | null;
  pullRequest: string | null;
}

/** A ticket that only a later release can read is shown as waiting, under its own key if that can be made out. */
function statusOfUnreadable({ id, seq, at, problem, stored }: UnreadableEntry): TicketStatus {
  const named = ticketSchema.pick({ key: true, title: true }).safeParse(stored.context.ticket).data;
  return {
    ...{ id, seq, updatedAt: at, source: '', key: id, title: '', location: '', priority: 3, createdAt: 0, ...named },
    ...{ state: 'waiting', outcome: 'waiting', awaits: 'operator', reason: problem, gone: false, running: false },
    ...{
      app: null,
      environment: null,
      worker: null,
      due: null,
      deadline: null,
      rounds: 0,
      introducedBy: null,
      step: 0,
      branch: null,
      pullRequest: null,
    },
  };
}

export function statusOf(entry: EntryOf<'issue'> | UnreadableEntry): TicketStatus {
  if (entry.actor === 'unreadable') return statusOfUnreadable(entry);
  const { id, seq, at, state, substate, context } = entry;
  const { ticket, ending, owner, deadline, app, environment, rounds, step, publication } = context;
  // Cancelling takes effect at once. Only telling the tracker has to wait for a worker.
  const outcome = outcomes.find((name) => name === state || (name === 'cancelled' && name === ending?.outcome)) ?? null;
  const awaits = awaitedSchema.options.find((name) => name === substate) ?? null;
  return {
    id,
    seq,
    updatedAt: at,
    source: ticket.source,
    key: ticket.key,
    title: ticket.title,
    location: ticket.location,
    priority: ticket.priority,
    createdAt: ticket.createdAt,
    state,
    app,
    environment,
    outcome,
    reason: (outcome && ending?.reason) ?? null,
    gone: ending?.cause === 'GONE',
    worker: owner?.worker ?? null,
    running: substate === 'running',
    due: deadline,
    awaits,
    deadline: (awaits && awaits !== 'operator' && ending?.deadline) || null,
    rounds,
    introducedBy: context.introducedBy,
    step,
    branch: publication?.branch ?? null,
    pullRequest: publication?.pullRequest?.url ?? null,
  };
}
