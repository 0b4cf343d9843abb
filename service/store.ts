import { join } from 'node:path';
import { openLog } from '../events/jetstream-log.ts';
import type { StoredLog } from '../events/log.ts';
import { connectLocal, connectRemote, type Nats } from '../events/nats/connect.ts';
import { requireFitServer } from '../events/nats/fitness.ts';
import type { EventLog } from '../machines/entry.ts';
import { parsedLog } from '../machines/entry.ts';
import type { Board } from '../projections/board.ts';
import { currentBoard, readSavedBoard } from '../projections/saved-board.ts';
import { type GlobalOptions, openProject, type Project } from './project.ts';

/** A project with its log open. */
export interface Store extends Project {
  nats: Nats;
  log: EventLog;
  storedLog: StoredLog;
  board(): Promise<Board>;
}

const boardPathOf = ({ home }: Project) => join(home, 'board.jsonl');

export async function withStore<Result>(project: Project, use: (store: Store) => Promise<Result>): Promise<Result> {
  const NATS_URL = project.live ? undefined : process.env.NATS_URL;
  const nats = await (NATS_URL ? connectRemote(NATS_URL, process.env) : connectLocal(join(project.home, 'nats')));
  try {
    if (NATS_URL) await requireFitServer(nats.connection);
    const storedLog = await openLog(nats.connection);
    const log = parsedLog(storedLog);
    return await use({ ...project, nats, log, storedLog, board: () => currentBoard(log, boardPathOf(project)) });
  } finally {
    await nats.close();
  }
}

export const inProject = async <Result>(options: GlobalOptions, use: (store: Store) => Promise<Result>) =>
  withStore(await openProject(options), use);

/** For a command that starts from the board. */
export async function withBoard<Result>(options: GlobalOptions, use: (store: Store, board: Board) => Promise<Result>) {
  const project = await openProject(options);
  const [result] = await Promise.all([
    withStore(project, async (store) => use(store, await store.board())),
    readSavedBoard(boardPathOf(project)),
  ]);
  return result;
}
