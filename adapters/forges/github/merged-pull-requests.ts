import type { MergedPullRequest } from '../forge.ts';
import { list, type Page } from './client.ts';
import { type Api, readRepository } from './context.ts';

interface Listed {
  title: string;
  body: string;
  headRefName: string;
  mergeCommit: { oid: string } | null;
  commits: { nodes: { commit: { message: string } }[] };
}

const merged = list<Listed>(
  'Repository',
  'pullRequests',
  'first: 50, states: [MERGED], orderBy: { field: UPDATED_AT, direction: DESC }',
  'title body headRefName mergeCommit { oid } commits(last: 20) { nodes { commit { message } } }',
);

export async function listMerged(api: Api, most: number, signal: AbortSignal): Promise<MergedPullRequest[]> {
  const first = await readRepository<{ id: string; pullRequests: Page<Listed> }>(api, `id ${merged.first}`, signal);
  const listed = await merged.all(api.client, first.id, signal, first.pullRequests, most);
  return listed.flatMap(({ title, body, headRefName, mergeCommit, commits }) =>
    mergeCommit
      ? {
          text: [title, headRefName, body].join('\n'),
          mergeCommit: mergeCommit.oid,
          messages: commits.nodes.map(({ commit }) => commit.message),
        }
      : [],
  );
}
