import pLimit from 'p-limit';
import { UsageError } from '../../../lib/errors.ts';
import { remoteBranches } from '../branches.ts';
import type { Forge } from '../forge.ts';
import type { ForgeDeps } from '../kind.ts';
import { ourMark, pullRequestWrites } from '../pull-requests.ts';
import { connect, everyPage, fromId } from './client.ts';
import { gitlabHost } from './host.ts';
import type { GitLabSettings } from './kind.ts';
import { gitlabLimits } from './limits.ts';
import { readNews } from './news.ts';
import { verify } from './verify.ts';

/** Publishes each fix as a merge request. Throws `UsageError` at once if `env` holds no token. */
export function gitlabForge(settings: GitLabSettings, { env, repository, readOnly }: ForgeDeps): Forge {
  const gitlab = connect(settings, env);
  const { api, project, unlessUnreadable } = gitlab;
  const branches = remoteBranches(repository, gitlab.withRemote);
  const limit = pLimit(gitlabLimits.requestsAtOnce);
  const { signal: unending } = new AbortController();
  /** The files of each open merge request, by its number and head. They come only with the whole diff. */
  let knownFiles = new Map<string, string[]>();

  async function openPullRequests(signal: AbortSignal) {
    const { mergeRequests } = api(signal);
    const account = await gitlab.readAccount(signal);
    const isPublic = await gitlab.isPublic(signal);
    const open = await mergeRequests.all({ projectId: project, state: 'opened', ...everyPage });
    const readFiles = async (iid: number) =>
      (await unlessUnreadable(signal, () => mergeRequests.allDiffs(project, iid, everyPage)))?.flatMap((diff) => [
        ...new Set([diff.old_path, diff.new_path]),
      ]) ?? [];
    const files = new Map<string, string[]>();
    const all = await Promise.all(
      open.map(async ({ iid, sha, author, description, ...found }) => {
        const version = `${iid} ${sha}`;
        const changed = knownFiles.get(version) ?? (await limit(readFiles, iid));
        // Just after a push, GitLab has not worked the diff out yet.
        if (changed.length > 0) files.set(version, changed);
        const marker = ourMark({ body: description ?? '', isByUs: author.id === account.id })?.marker ?? null;
        return {
          url: found.web_url,
          title: found.title,
          branch: found.source_branch,
          files: changed,
          marker,
          ours: !!marker,
          ...(isPublic && found.source_project_id !== found.project_id && { isFromOutside: true }),
        };
      }),
    );
    knownFiles = files;
    return all;
  }

  return {
    ...pullRequestWrites(gitlabHost(gitlab, repository), { branches, repository }),
    verify: () => verify(gitlab, branches, readOnly, unending),
    isPublic: gitlab.isPublic,
    async defaultBranch() {
      const { default_branch: branch } = await gitlab.readProject(unending);
      if (!branch) throw new UsageError(`${project} is empty. Push your project to it first.`);
      return branch;
    },
    fetch: branches.fetch,
    listBranches: branches.list,
    commitEmail: async (signal) => (await gitlab.readAccount(signal)).email,
    openPullRequests,
    async mergedPullRequests(most, signal) {
      const pages = { ...everyPage, maxPages: Math.ceil(most / everyPage.perPage) };
      const merged = await api(signal).mergeRequests.all({
        projectId: project,
        state: 'merged',
        orderBy: 'updated_at',
        ...pages,
      });
      return merged.map((found) => ({
        text: [found.title, found.source_branch, found.description].join('\n'),
        mergeCommit: String(found.merge_commit_sha ?? found.squash_commit_sha ?? found.sha),
        messages: [],
      }));
    },
    async news(ids, signal) {
      const all = await Promise.all(
        ids
          .map(fromId)
          .map(
            (one) => one && limit(() => unlessUnreadable(signal, () => readNews(gitlab, one, { readOnly, signal }))),
          ),
      );
      return all.filter((one) => one !== null);
    },
  };
}
