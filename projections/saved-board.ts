import { randomUUID } from 'node:crypto';
import { readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { crc32 } from 'node:zlib';
import { LRUCache } from 'lru-cache';
import type { EventLog } from '../machines/entry.ts';
import { Board, type Overview, type Row } from './board.ts';
import { projectionLimits } from './limits.ts';

// Raise it when the fold changes: the file is only a cache, and is then made again.
const layout = 6;
const newline = Buffer.from('\n');

interface Head {
  origin: string;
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

/** After a power cut or a restored backup, the same log can have another entry in the same place. */
const readOrigin = async (log: EventLog, { seq }: Overview) =>
  JSON.stringify([layout, log.identity, await log.entry(seq)]);

/** The file is a checksum, the head, and each row's phases, a line each. */
async function parse(path: string) {
  const content = await readFile(path).catch(() => Buffer.alloc(0));
  const [checksum, first, ...phases] = linesOf(content);
  if (!checksum || !first || String(checksum) !== String(crc32(content.subarray(checksum.length + 1)))) return null;
  return { ...(JSON.parse(String(first)) as Head), phases };
}

// A start asks for the board several times over.
const parsed = new LRUCache<string, ReturnType<typeof parse>>({
  max: 1,
  ttl: projectionLimits.boardKeptMs,
  ttlAutopurge: true,
});

/** Needs no log, so a command can call it ahead, while nats-server starts. */
export async function readSavedBoard(path: string) {
  const file = await stat(path).catch(() => null);
  if (!file) return null;
  const version = `${path} ${file.ino} ${file.mtimeMs}`;
  if (!parsed.has(version)) parsed.set(version, parse(path));
  return parsed.get(version);
}

async function restore(path: string, log: EventLog) {
  const saved = await readSavedBoard(path);
  if (!saved || saved.origin !== (await readOrigin(log, saved.overview))) return null;
  return new Board(structuredClone(saved.overview), saved.rows, saved.phases);
}

async function save(path: string, log: EventLog, board: Board) {
  const rows = [...board.rows.values()];
  const head: Head = { origin: await readOrigin(log, board.overview), overview: board.overview, rows };
  const lines = [Buffer.from(JSON.stringify(head)), ...rows.map(({ id }) => board.phasesJson(id))];
  const content = Buffer.concat(lines.flatMap((line) => [line, newline]));
  const draft = `${path}.${randomUUID()}`;
  try {
    await writeFile(draft, [`${crc32(content)}\n`, content]);
    await rename(draft, path);
  } catch {
    // On a full disk, `status` is needed more than ever, and it works without its cache.
    await rm(draft, { force: true });
  }
}

/** The board as of now, at the cost of what has happened since it was last saved. */
export async function currentBoard(log: EventLog, path: string) {
  const board = (await restore(path, log)) ?? new Board();
  const savedSeq = board.overview.seq;
  await log.read({ after: savedSeq }, board.apply);
  if (board.overview.seq - savedSeq > board.rows.size / projectionLimits.boardRowsPerUnsaved)
    await save(path, log, board);
  return board;
}
