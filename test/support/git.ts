import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

/** Contents by path. Null deletes the file. */
export type TestFiles = Record<string, string | Buffer | null>;

/** Runs git in a folder as a person with no settings, and gives its output without the last line break. */
export const gitIn = (folder: string, ...args: string[]) =>
  execFileSync('git', args, {
    cwd: folder,
    encoding: 'utf8',
    stdio: 'pipe',
    env: {
      PATH: process.env.PATH,
      GIT_CONFIG_GLOBAL: '/dev/null',
      GIT_CONFIG_NOSYSTEM: '1',
      GIT_AUTHOR_NAME: 'Pat',
      GIT_AUTHOR_EMAIL: 'pat@example.test',
      GIT_COMMITTER_NAME: 'Pat',
      GIT_COMMITTER_EMAIL: 'pat@example.test',
    },
  }).trimEnd();

export function writeFiles(folder: string, files: TestFiles) {
  for (const [name, content] of Object.entries(files)) {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    if (content === null) rmSync(path);
    else writeFileSync(path, content);
  }
}

/** A repository in a temporary folder, with `files` as its one commit on `main`. Call `remove` when done. */
export function makeRepository(files: TestFiles = { 'README.md': '# Shop\n' }) {
  const temporary = realpathSync(mkdtempSync(join(tmpdir(), 'issue-fixer-test-')));
  const folder = join(temporary, 'checkout');
  mkdirSync(folder);
  const git = (...args: string[]) => gitIn(folder, ...args);
  const head = (branch = 'HEAD') => git('rev-parse', branch);
  const write = (changes: TestFiles) => writeFiles(folder, changes);
  const commit = (changes: TestFiles, message = 'Change some files') => {
    write(changes);
    git('add', '--all');
    git('commit', '--quiet', '--allow-empty', '--message', message);
    return head();
  };

  git('init', '--quiet', '--initial-branch=main');
  return {
    folder,
    /** The first commit. */
    first: commit(files, 'Start the project'),
    git,
    head,
    write,
    /** Commits these changes on the current branch, and gives the new commit. */
    commit,
    /** A path outside the repository that `remove` also removes. */
    beside: (name: string) => join(temporary, name),
    remove: () => rmSync(temporary, { recursive: true, force: true }),
  };
}
