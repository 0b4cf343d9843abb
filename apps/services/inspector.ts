// Runs inside a server's sandbox, as part of the supervisor, and answers what only a program in there can.
import { spawnSync } from 'node:child_process';
import { closeSync, futimesSync, mkdirSync, openSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { dirname } from 'node:path';
import { createInterface } from 'node:readline';

/** Each is one line of JSON, and so is its answer. */
export type Question =
  /** Write these files, in base64, or delete them for null. Answers whether it did. */
  | { kind: 'edit'; files: [path: string, content: string | null][] }
  /** Answers with the edited files that the server has not read since. */
  | { kind: 'unread' }
  /** Answers with a text that changes whenever the app's data does. */
  | { kind: 'data' };

export interface Inspection {
  socket: string;
  /** Shell commands that print a database's count of writes. */
  counters: string[];
  /** What the seed wrote in the checkout, such as an SQLite file. */
  dataFiles: string[];
}

const devServer = /(^|\/)(vite|next)(\.js)?( |$)/;
const launcher = /^(\S*node )?(\S*\/)?(sh|bash|npm|npx|pnpm|yarn|corepack|cross-env|dotenv)\b/;

/** Any other program may hold a file's old code in memory, whoever else has read the new. */
function loadsEdits(pid: string): boolean {
  const command = readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', ' ');
  if (!launcher.test(command)) return devServer.test(command);
  const children = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').match(/\d+/g) ?? [];
  return children.length > 0 && children.every(loadsEdits);
}

/** The time of its last reading is set to zero, so that the next one shows. */
function edit(path: string, content: string | null) {
  if (content === null) return rmSync(path, { force: true });
  mkdirSync(dirname(path), { recursive: true });
  const file = openSync(path, 'w');
  futimesSync(file, 0, new Date());
  writeFileSync(file, content, 'base64');
  closeSync(file);
}

function describeFile(path: string) {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats?.size ? `${stats.size} ${stats.mtimeMs}` : '';
}

export function answerQuestions({ socket, counters, dataFiles }: Inspection, serverPid: number) {
  const edited = new Set<string>();
  function answer(question: Question) {
    if (question.kind === 'unread') {
      return [...edited].filter((path) => statSync(path, { throwIfNoEntry: false })?.atimeMs === 0);
    }
    if (question.kind === 'data') {
      const counts = counters.map((command) => spawnSync(command, { shell: true, encoding: 'utf8' }).stdout);
      return [...counts, ...dataFiles.flatMap((path) => [path, `${path}-wal`]).map(describeFile)].join();
    }
    if (!loadsEdits(String(serverPid))) return false;
    for (const [path, content] of question.files) {
      edit(path, content);
      edited.add(path);
    }
    return true;
  }

  const harness = connect(socket).on('error', () => {});
  createInterface({ input: harness }).on('line', (line) => {
    try {
      harness.write(`${JSON.stringify(answer(JSON.parse(line)))}\n`);
    } catch {
      harness.write('null\n');
    }
  });
}
