import { existsSync } from 'node:fs';
import { copyFile, mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { backtestLimits } from '../../actors/backtest/limits.ts';
import { checkoutStore } from '../../adapters/forges/git/checkout.ts';
import { openRepository } from '../../lib/git/open.ts';
import { reading } from '../../lib/git/read.ts';
import type { Repository } from '../../lib/git/repository.ts';
import { type Git, nullOnExit, runGit } from '../../lib/git/run.ts';
import type { FixedTicket } from '../../projections/backtest/record.ts';
import { gitPath } from '../prove/revisions.ts';

export interface Commit {
  id: string;
  parents: string[];
  at: number;
  message: string;
}

const neverAborted = new AbortController().signal;

/**
 * The whole history, future included, which no sandbox is ever given. It is a new repository in `folder` that
 * borrows the checkout's objects, so nothing is written in the checkout.
 */
export async function openHistory(root: string, folder: string) {
  const repository = await openRepository(folder);
  const { gitDir } = repository;
  await mkdir(join(gitDir, 'objects', 'info'), { recursive: true });
  await writeFile(join(gitDir, 'objects', 'info', 'alternates'), `${await gitPath(root, 'objects')}\n`);
  const shallow = await gitPath(root, 'shallow');
  if (existsSync(shallow)) await copyFile(shallow, join(gitDir, 'shallow'));
  const { tipOnly } = await checkoutStore(root).withRemote(async (remote) => remote, neverAborted);
  // Not through `repository`, which would take what a partial clone lacks for damage.
  const git: Git = (args, options) => runGit(args, { ...options, env: { GIT_DIR: gitDir } });
  const { has, changes, readFile } = reading(git);

  async function log(...args: string[]): Promise<Commit[]> {
    const output = await git(['log', '-z', '--format=%H %ct %P%n%B', ...args, '--']);
    return String(output)
      .split('\0')
      .slice(0, -1)
      .map((entry) => {
        const [id = '', seconds, ...parents] = entry.slice(0, entry.indexOf('\n')).trim().split(' ');
        return { id, parents, at: Number(seconds) * 1000, message: entry.slice(entry.indexOf('\n') + 1) };
      });
  }

  const isWhole = (commit: string) =>
    git(['rev-list', '--objects', '--no-walk', '--quiet', commit]).then(() => true, nullOnExit(1, 128));

  const pathsOf = async ({ id, parents }: Commit) => (await changes(parents[0] ?? id, id)).map(({ path }) => path);

  return {
    /** For the forge to fetch into. */
    repository,
    has,
    readFile,
    /** What a commit changed. */
    pathsOf,
    /** Newest first. */
    commitsOf: (head: string) => log(`--max-count=${backtestLimits.commitsMax}`, head),
    commit: async (id: string) => (await log('--no-walk', id))[0] as Commit,
    /** Oldest first. */
    commitsBetween: (from: string, to: string) => log('--first-parent', '--reverse', `${from}..${to}`),

    /** The fix that these commits make, oldest first, or why they cannot be used. */
    async describeFix(commits: Commit[]): Promise<Omit<FixedTicket, 'ticket'> | string> {
      const [base, last] = [commits[0]?.parents[0], commits.at(-1)];
      if (!base || !last) return 'Its fix has no parent here. If the clone is shallow, run `git fetch --unshallow`.';
      if (!(await isWhole(base)) || !(await isWhole(last.id)))
        return `The checkout lacks the files of ${base.slice(0, 7)}. Use a clone that was made without --filter.`;
      const files = new Set<string>();
      for (const commit of commits) for (const path of await pathsOf(commit)) files.add(path);
      if (files.size === 0) return `Its fix, ${last.id.slice(0, 7)}, changes no file.`;
      return { base, fix: last.id, fixedAt: last.at, files: [...files] };
    },

    /** Copies one commit and its ancestors. Git sends no object that they do not reach. */
    async copyTo(destination: Repository, commit: string, signal: AbortSignal) {
      await git(['update-ref', `refs/heads/${commit}`, commit], { settings: { 'core.filesRefLockTimeout': '-1' } });
      return destination.fetch({ url: gitDir, tipOnly }, commit, signal);
    },
  };
}

export type History = Awaited<ReturnType<typeof openHistory>>;
