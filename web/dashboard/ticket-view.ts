import { ArtifactTree } from '../../events/artifact-tree.ts';
import type { ArtifactStore } from '../../events/artifacts.ts';
import { messageOf } from '../../lib/errors.ts';
import type { Entry, EntryOf } from '../../machines/entry.ts';
import { Board, type Row } from '../../projections/board.ts';
import { type TimelineItem, timelineOf } from '../../projections/timeline.ts';
import { notFound } from './files.ts';
import { links } from './links.ts';

export type TicketEntry = EntryOf<'issue'>;

/** A ticket as it stood just after one of its events. */
export interface TicketView {
  row: Row;
  /** All of its own events, the later ones too. */
  entries: TicketEntry[];
  entry: TicketEntry;
  /** Counted from 1. */
  number: number;
  /** Whether that is its newest event. */
  isNow: boolean;
  timeline: TimelineItem[];
  artifacts: ArtifactTree;
  /** Why the artifact tree is empty, if it could not be read. The ticket can be retried or cancelled all the same. */
  loss: string | null;
  fileLink(path: string): string;
  /** The same ticket after another of its events. */
  at(entry: TicketEntry): Promise<TicketView>;
}

export function rowOf(board: Board, id: string) {
  const row = board.rows.get(id);
  if (!row) throw notFound(`There is no ticket "${id}".`);
  return row;
}

/** The number of the event that started a step. It is the address of that run's page, while it runs and afterwards. */
export const startOf = ({ entries }: TicketView, step: number) =>
  entries.findIndex(({ type, data }) => type === 'phase.started' && data.step === step) + 1;

/** Without a number, it is the newest event. */
export async function loadTicketView(
  artifactStore: ArtifactStore,
  history: Entry[],
  wanted?: string | number,
): Promise<TicketView> {
  const entries = history.filter((entry) => entry.actor === 'issue');
  const number = Number(wanted ?? entries.length);
  const entry = entries[number - 1];
  if (!entry) throw notFound(`This ticket has no event "${wanted}". Its events are 1 to ${entries.length}.`);

  const isNow = number === entries.length;
  // Only the present counts what an agent has spent since the event.
  const past = history.filter(({ seq }) => isNow || seq <= entry.seq);
  const board = new Board();
  for (const each of past) board.apply(each);
  let loss = null;
  const artifacts = await ArtifactTree.open(artifactStore, entry.id, entry.context.artifacts).catch((error) => {
    loss = messageOf(error);
    return ArtifactTree.open(artifactStore, entry.id, null);
  });
  return {
    ...{ row: rowOf(board, entry.id), entries, entry, number, isNow, timeline: timelineOf(past), artifacts, loss },
    fileLink: (path) => links.file(entry.id, artifacts.hashOf(path) ?? '', path),
    at: (other) => loadTicketView(artifactStore, history, entries.indexOf(other) + 1),
  };
}
