import type { Entry, EntryOf } from '../machines/entry.ts';
import { endOfRun } from './run-end.ts';

/** One line of a ticket's story: a step that ran, or something that happened to it. */
export interface TimelineItem {
  seq: number;
  at: string;
  /** A step's name, or the event's type. */
  what: string;
  /** The step's number, or null for an event. */
  step: number | null;
  /** A verdict, or the kind of failure. */
  result: string | null;
  reason: string | null;
  durationMs: number | null;
  costUsd: number | null;
  /** The ticket's artifacts at that moment. */
  artifacts: string | null;
}

function reasonIn({ data }: EntryOf<'issue'>) {
  return 'reason' in data ? (data.reason ?? null) : 'text' in data ? data.text : null;
}

/** A run that was cancelled or crashed does not say what it cost, but the ledger knows. */
function costsByStep(history: Entry[]) {
  const costs = new Map<number, number>();
  for (const { data } of history.filter((entry) => entry.actor === 'ledger')) {
    if ('usd' in data && data.usd > 0) costs.set(data.step, data.usd);
  }
  return costs;
}

/**
 * A ticket's entries, and its ledger's, as its story. Handing it between workers is left out, unless that is how a
 * crash shows.
 */
export function timelineOf(history: Entry[]): TimelineItem[] {
  const entries = history.filter((entry) => entry.actor === 'issue');
  const costs = costsByStep(history);
  return entries.flatMap((entry, index) => {
    const { seq, at, type, context } = entry;
    const before = entries[index - 1];
    const reason = reasonIn(entry);
    const item = {
      seq,
      at,
      what: type,
      step: null,
      result: null,
      reason,
      durationMs: null,
      costUsd: null,
      artifacts: context.artifacts,
    };
    const start =
      before?.substate === 'running' &&
      entry.substate !== 'running' &&
      entries.findLast((one) => one.seq < seq && one.type === 'phase.started');
    const isHandover = type === 'claimed' || type === 'released';
    const items: TimelineItem[] = [];
    if (start) {
      const { step } = start.context;
      const { verdict, failure, costUsd = costs.get(step) ?? null } = endOfRun(entry);
      items.push({
        ...item,
        at: start.at,
        what: start.state,
        step,
        result: failure === 'superseded' ? 'stopped' : (failure ?? verdict ?? null),
        reason: isHandover ? 'The process died, or lost its lease.' : failure === 'superseded' ? null : reason,
        durationMs: isHandover ? null : Date.parse(at) - Date.parse(start.at),
        costUsd,
      });
    }
    if (type === 'sighted') {
      const what = entry.state === before?.state ? 'renamed' : entry.state === 'collect' ? 'changed' : 'withdrawn';
      items.push({ ...item, what, reason: what === 'withdrawn' ? (context.ending?.reason ?? null) : null });
    } else if (!isHandover && type !== 'asked' && !type.startsWith('phase.')) items.push(item);
    return items;
  });
}
