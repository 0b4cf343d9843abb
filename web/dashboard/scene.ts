import { messageOf } from '../../adapters/errors.ts';
import type { ArtifactStore } from '../../events/artifacts.ts';
import { Dossier } from '../../events/dossier.ts';
import type { Entry } from '../../events/entry.ts';
import type { IssueContext } from '../../machines/issue-context.ts';
import { whyUnreadable } from '../../machines/readable.ts';
import { Board, type Row } from '../../projections/board.ts';
import { notFound } from './files.ts';
import { links } from './links.ts';

export type IssueEntry = Entry<IssueContext>;

/** A ticket as it stood just after one of its events. */
export interface Scene {
  row: Row;
  /** All of its own events, the later ones too. */
  entries: IssueEntry[];
  entry: IssueEntry;
  /** Counted from 1. */
  number: number;
  dossier: Dossier;
  /** Why the dossier is empty, if it could not be read. The ticket can be retried or cancelled all the same. */
  loss: string | null;
  fileLink(path: string): string;
}

export function rowOf(board: Board, id: string) {
  const row = board.rows.get(id);
  if (!row) throw notFound(`There is no ticket "${id}".`);
  return row;
}

export const dossierOf = (artifacts: ArtifactStore, entry: IssueEntry) =>
  Dossier.open(artifacts, entry.id, whyUnreadable(entry) ? null : entry.context.dossier);

/** Without a number, it is the newest event. */
export async function sceneOf(artifacts: ArtifactStore, history: Entry[], wanted?: string): Promise<Scene> {
  const entries = history.filter(({ actor }) => actor === 'issue') as IssueEntry[];
  const number = Number(wanted ?? entries.length);
  const entry = entries[number - 1];
  if (!entry) throw notFound(`This ticket has no event "${wanted}". Its events are 1 to ${entries.length}.`);

  const board = new Board();
  const until = entries[number]?.seq ?? Infinity;
  for (const each of history) if (each.seq < until) board.apply(each);
  let loss = null;
  const dossier = await dossierOf(artifacts, entry).catch((error) => {
    loss = messageOf(error);
    return Dossier.open(artifacts, entry.id, null);
  });
  const fileLink = (path: string) => links.file(entry.id, dossier.hashOf(path) ?? '', path);
  return { row: rowOf(board, entry.id), entries, entry, number, dossier, loss, fileLink };
}
