import { existsSync } from 'node:fs';
import { cp, mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { UsageError } from '../../lib/errors.ts';
import { gitIn } from '../../lib/git/checkout.ts';
import type { Repository } from '../../lib/git/repository.ts';
import { line, nullOnExit, runGit } from '../../lib/git/run.ts';

const ask = async (root: string, ...args: string[]) => (await gitIn(root)(...args)).trim();
export const gitPath = (root: string, name: string) =>
  ask(root, 'rev-parse', '--path-format=absolute', '--git-path', name);

const findCommit = (root: string, revision: string) =>
  ask(root, 'rev-parse', '--verify', '--quiet', '--end-of-options', `${revision}^{commit}`).catch(nullOnExit(1, 128));

export async function requireCommit(root: string, revision: string, option: string) {
  const commit = await findCommit(root, revision);
  if (commit) return commit;
  throw new UsageError(`${option} is "${revision}", which is no commit of this repository. Check it, or fetch it.`);
}

/** Where `commit` left the branch, be it the local one or origin's. Without a name, it is the default branch. */
export async function findForkPoint(root: string, commit: string, named: string | null) {
  const preferred = await ask(root, 'for-each-ref', '--format=%(symref:lstrip=3)', 'refs/remotes/origin/HEAD');
  const branches = named ? [named] : [preferred, 'main', 'master'].filter(Boolean);
  for (const branch of branches) {
    const heads = await Promise.all(['heads', 'remotes/origin'].map((at) => findCommit(root, `refs/${at}/${branch}`)));
    const found = heads.flatMap((head) => head ?? []);
    const forkPoint = found.length > 0 && (await ask(root, 'merge-base', commit, ...found).catch(nullOnExit(1)));
    if (forkPoint) return forkPoint;
  }
  throw new UsageError(
    `Cannot tell where the change left ${branches.join(' or ')}. Name the commit without the fix with --base, or fetch that branch with its history.`,
  );
}

/** Commits the working copy into `gitDir`, by the user's own rules on what is ignored and how lines end. */
async function commitWorkingCopy(root: string, gitDir: string) {
  const { HOME, XDG_CONFIG_HOME, GIT_CONFIG_GLOBAL } = process.env;
  const [index, ownIndex] = [await gitPath(root, 'index'), join(gitDir, 'index')];
  // Git tells by the index's own time which files it has to read again.
  if (existsSync(index)) await cp(index, ownIndex, { preserveTimestamps: true });
  const options = {
    env: {
      ...{ HOME, XDG_CONFIG_HOME, GIT_CONFIG_GLOBAL, GIT_CONFIG_NOSYSTEM: '0' },
      ...{ GIT_INDEX_FILE: ownIndex, GIT_OBJECT_DIRECTORY: join(gitDir, 'objects') },
      // The same files then give the same commit, whose install may be kept.
      ...{ GIT_AUTHOR_DATE: '@0 +0000', GIT_COMMITTER_DATE: '@0 +0000' },
    },
    settings: { 'core.splitIndex': 'false', 'user.name': 'Issue-Fixer', 'user.email': 'issue-fixer@localhost' },
  };
  const git = async (...args: string[]) => line(await runGit(['-C', root, ...args], options));
  await git('add', '--all');
  return git('commit-tree', '--no-gpg-sign', '-p', 'HEAD', '-m', 'The working copy', await git('write-tree'));
}

/**
 * Brings two commits of the checkout into our repository, where a `fix` of null is the working copy. Nothing is written
 * in the checkout: the names and objects that a fetch needs are in a repository in `scratch` that borrows from it.
 */
export async function importRevisions(
  repository: Repository,
  { root, scratch, signal }: { root: string; scratch: string; signal: AbortSignal },
  { base, fix }: { base: string; fix: string | null },
) {
  await rm(scratch, { recursive: true, force: true });
  await runGit(['init', '--quiet', '--bare', '--template=', scratch]);
  try {
    await mkdir(join(scratch, 'objects', 'info'), { recursive: true });
    await writeFile(join(scratch, 'objects', 'info', 'alternates'), `${await gitPath(root, 'objects')}\n`);
    const candidate = fix ?? (await commitWorkingCopy(root, scratch));
    // Their history may be missing, and is not needed.
    await writeFile(join(scratch, 'shallow'), `${base}\n${candidate}\n`);
    for (const [branch, commit] of Object.entries({ base, candidate })) {
      await runGit(['--git-dir', scratch, 'update-ref', `refs/heads/${branch}`, commit]);
      await repository.fetch({ url: scratch, tipOnly: true }, branch, signal);
    }
    return { base, candidate };
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
