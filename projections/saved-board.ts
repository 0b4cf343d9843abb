import { randomUUID } from 'node:crypto';
import { readFile, rename, rm, writeFile } from 'node:fs/promises';
import type { EventLog } from '../events/log.ts';
import { Board, type Overview, type Row } from './board.ts';

// Raise it when the fold changes: the file is only a cache, and is then made again.
const layout = 1;
const newline = Buffer.from('\n');

interface Head {
  layout: number;
  log: string;
  overview: Overview;
  rows: Row[];
}

function linesOf(content: Buffer) {
  const lines: Buffer[] = [];
  for (let start = 0, end = content.indexOf(10); end >= 0; start = end + 1, end = content.indexOf(10, start)) {
    lines.push(content.subarray(start, end));
  }
  return lines;
}

async function restore(path: string, log: EventLog) {
  try {
    const [first, ...phases] = linesOf(await readFile(path));
    const head: Head = JSON.parse(String(first));
    const fits = head.layout === layout && head.log === log.identity && phases.length === head.rows.length;
    return fits ? new Board(head.overview, head.rows, phases) : null;
  } catch {
    return null;
  }
}

async function save(path: string, log: EventLog, board: Board) {
  const rows = [...board.rows.values()];
  const head: Head = { layout, log: log.identity, overview: board.overview, rows };
  const lines = [Buffer.from(JSON.stringify(head)), ...rows.map(({ id }) => board.phasesJson(id))];
  const draft = `${path}.${randomUUID()}`;
  try {
    await writeFile(draft, Buffer.concat(lines.flatMap((line) => [line, newline])));
    await rename(draft, path);
  } catch {
    // On a full disk, `status` is needed more than ever, and it works without its cache.
    await rm(draft, { force: true });
  }
}

/** The board as of now, at the cost of what has happened since any process last asked. */
export async function currentBoard(log: EventLog, path: string) {
  const [saved, end] = await Promise.all([restore(path, log), log.end()]);
  // A power cut or a restored backup can leave the log shorter than the cache remembers it.
  const board = saved && saved.overview.seq <= end ? saved : new Board();
  if (board.overview.seq === end) return board;
  await log.read({ after: board.overview.seq }, board.apply);
  await save(path, log, board);
  return board;
}
