import type { Change, Repository } from './repository.ts';
import { type Git, nullOnExit } from './run.ts';

type Reading = Pick<
  Repository,
  | 'has'
  | 'describe'
  | 'firstParents'
  | 'mergeBase'
  | 'search'
  | 'diff'
  | 'changes'
  | 'listFiles'
  | 'listEntries'
  | 'readFile'
  | 'log'
>;

const fields = (output: Buffer) => output.toString().split('\0').slice(0, -1);

export function reading(git: Git): Reading {
  const exists = async (object: string) => (await git(['cat-file', '-e', object]).catch(nullOnExit(1, 128))) !== null;
  const compare = (format: string[], from: string, to: string) =>
    git(['diff-tree', '-r', '--no-renames', ...format, '--end-of-options', from, to]);

  return {
    has: (commit) => exists(`${commit}^{commit}`),

    async describe(commit) {
      const text = (await git(['cat-file', 'commit', commit])).toString();
      const end = text.indexOf('\n\n');
      const headers = text.slice(0, end).split('\n');
      const values = (key: string) =>
        headers.filter((header) => header.startsWith(`${key} `)).map((header) => header.slice(key.length + 1));
      const nameOf = (role: string) => values(role)[0]?.split(' <')[0] ?? '';
      return {
        tree: values('tree')[0] ?? '',
        parents: values('parent'),
        message: text.slice(end + 2),
        authorName: nameOf('author'),
        committerName: nameOf('committer'),
      };
    },

    search: async (from, to, text) =>
      fields(await git(['log', '-z', '--format=%H', '--fixed-strings', `--grep=${text}`, `${from}..${to}`, '--'])),

    async firstParents(commit, { max, not }) {
      const range = not ? `${not}..${commit}` : commit;
      return fields(await git(['log', '-z', '--format=%H', '--first-parent', `--max-count=${max}`, range, '--']));
    },

    async mergeBase(one, other) {
      const found = await git(['merge-base', one, other]).catch(nullOnExit(1));
      return found && String(found).trim();
    },

    diff: (from, to) => compare(['--patch', '--binary'], from, to),

    async changes(from, to) {
      // Two fields for each file (its modes and status, then its path), and after all those, one of counts for each.
      const all = fields(await compare(['-z', '--raw', '--numstat'], from, to));
      const count = all.length / 3;
      return all.slice(2 * count).map((counts, index): Change => {
        const [, mode = '', , , letter] = all[2 * index]?.split(' ') ?? [];
        const [added, removed] = counts.split('\t').map(Number);
        const status = letter === 'A' ? 'added' : letter === 'D' ? 'deleted' : 'modified';
        return { path: all[2 * index + 1] ?? '', status, mode, added: added || 0, removed: removed || 0 };
      });
    },

    listFiles: async (commit) => fields(await git(['ls-tree', '-r', '-z', '--name-only', commit])),

    listEntries: async (commit) =>
      fields(await git(['ls-tree', '-r', '-z', commit])).map((entry) => {
        const [mode = '', , id = ''] = entry.split(/[ \t]/);
        return { path: entry.slice(entry.indexOf('\t') + 1), mode, id };
      }),

    readFile: (commit, path) =>
      git(['cat-file', 'blob', `${commit}:${path}`]).catch(async (error) => {
        // Git fails in the same way for a file that is not there and for one that it cannot read.
        if (/^\d+ blob /.test(String(await git(['ls-tree', commit, '--', path])))) throw error;
        return nullOnExit(128)(error);
      }),

    async log(from, to, paths = []) {
      const format = ['-z', '--format=%x00%H %ct %B', '--name-only', '--no-renames'];
      const output = await git(['log', '--reverse', '--no-merges', ...format, `${from}..${to}`, '--', ...paths]);
      const entries = output.toString().matchAll(/\0(\w+) (\d+) ([^\0]*)\0\n((?:[^\0]+\0)+)/g);
      return [...entries].map(([, commit = '', seconds, message = '', files = '']) => ({
        commit,
        at: Number(seconds) * 1000,
        message,
        files: files.split('\0').slice(0, -1),
      }));
    },
  };
}
