import type { Repository } from '../../../lib/git/repository.ts';
import type { Forge } from '../forge.ts';
import { pullRequestWrites } from '../pull-requests.ts';
import { readAccount } from './account.ts';
import { connectApi, connectGit, readRepository } from './context.ts';
import { githubHost } from './host.ts';
import type { GitHubOptions } from './kind.ts';
import type { Timing } from './limits.ts';
import { listMerged } from './merged-pull-requests.ts';
import { readNews } from './news.ts';
import { openPullRequestLister } from './open-pull-requests.ts';
import { findRefusals } from './rules.ts';
import { clearSigning } from './signing.ts';
import { defaultBranch, verify } from './verify.ts';

/** Publishes each fix as a pull request. Throws `UsageError` at once if `env` holds no credential. */
export function githubForge(
  options: GitHubOptions,
  env: Record<string, string | undefined>,
  repository: Repository,
  timing?: Timing,
): Forge {
  const context = connectGit(connectApi(options, env, timing), repository);
  const { publish, deleteUnpublished, comment } = pullRequestWrites(githubHost(context), context);
  const { signal: unending } = new AbortController();
  return {
    closesTicketsOf: 'github',
    verify: () => verify(context, unending),
    isPublic: async (signal) => !(await readRepository<{ isPrivate: boolean }>(context, 'isPrivate', signal)).isPrivate,
    defaultBranch: () => defaultBranch(context, unending),
    fetch: context.branches.fetch,
    listBranches: context.branches.list,
    publish,
    comment,
    async deleteUnpublished(branch, marker, signal) {
      if (context.settings.signCommits) await clearSigning(context, marker, signal);
      await deleteUnpublished(branch, marker, signal);
    },
    findRefusals: (sample, signal) => findRefusals(context, sample, signal),
    openPullRequests: openPullRequestLister(context),
    mergedPullRequests: (most, signal) => listMerged(context, most, signal),
    commitEmail: async (signal) => (await readAccount(context, signal)).email,
    news: (ids, signal) => readNews(context, ids, signal),
  };
}
