import type { Entry, EntryOf } from '../../machines/entry.ts';
import { statusOf } from '../ticket-status.ts';

/** Raise it when the rows change and `facts.sql` does not: the tables are then made again. */
export const factsVersion = 1;

export const factTables = [
  'ticket_events',
  'phase_starts',
  'phase_ends',
  'proofs',
  'publications',
  'spending',
  'review_events',
  'labels',
] as const;

/** Adds a row. It gets the entry's sequence and time first, and then these, in the order of `facts.sql`. */
export type AddRow = (table: (typeof factTables)[number], ...values: unknown[]) => void;

function addPhaseFacts({ id, type, data, context }: EntryOf<'issue'>, add: AddRow) {
  if (type === 'phase.started') return add('phase_starts', id, data.step, data.phase, context.round, data.model);
  if (type !== 'phase.completed' && type !== 'phase.failed' && type !== 'phase.interrupted') return;
  const { step, phase, costUsd } = data;
  const verdict = type === 'phase.completed' ? data.verdict : undefined;
  // An agent's own budget ends its run before the step's deadline does.
  const timedOut = type === 'phase.failed' && data.timedOut === true;
  add('phase_ends', id, step, type.slice('phase.'.length), verdict, timedOut, costUsd);
  if (type !== 'phase.completed') return;
  const { spec, base, candidate, flaky, generation, publication } = context;
  if (phase === 'confirm' || phase === 'validate' || phase === 'commit') {
    add('proofs', id, phase, verdict, spec, base, candidate, flaky);
  }
  if (phase === 'publish' && publication) {
    const { branch, branchId, pullRequest, draft } = publication;
    add('publications', id, generation, branch, pullRequest?.id ?? branchId, pullRequest?.url, draft, spec === null);
  }
}

function addTicketFacts(entry: EntryOf<'issue'>, add: AddRow) {
  addPhaseFacts(entry, add);
  const findsApp = entry.type === 'phase.completed' && entry.data.found?.app;
  if (entry.type.startsWith('phase.') && !findsApp && !entry.context.ending) return;
  const { key, title, app, outcome } = statusOf(entry);
  add('ticket_events', entry.id, key, title, app, outcome, outcome && entry.context.ending?.cause);
}

/** Each entry's rows depend on that entry alone, so it makes no difference where a catch-up stops and resumes. */
export function addFacts(entry: Entry, add: AddRow) {
  if (entry.actor === 'issue') addTicketFacts(entry, add);
  if (
    entry.actor === 'ledger' &&
    ('need' in entry.data ? entry.data.need === 'run' : 'usd' in entry.data && entry.data.usd)
  ) {
    add('spending', entry.id, entry.context.total.runs, entry.context.total.usd, entry.context.generation);
  }
  if (entry.actor === 'outcome') {
    const { result, endedAt, mergeCommit, ticketReopened } = entry.context;
    // DuckDB refuses half a character, which a comment that was cut short can end in.
    const json = JSON.stringify(entry.data, (_, value) =>
      typeof value === 'string' ? `${Buffer.from(value)}` : value,
    );
    add('review_events', entry.id, entry.type, json, result, endedAt, mergeCommit, ticketReopened);
  }
  if (entry.actor === 'auditor' && entry.type === 'phase.completed') {
    for (const { pullRequest, cause } of entry.data.labels ?? []) add('labels', pullRequest, cause);
  }
}
