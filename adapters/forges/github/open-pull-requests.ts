import type { OpenPullRequest } from '../forge.ts';
import { ourMark } from '../pull-requests.ts';
import { readPullRequests, unlessUnreadable } from './batches.ts';
import { list, type Page } from './client.ts';
import { type Api, readRepository } from './context.ts';

interface Listed {
  id: string;
  url: string;
  title: string;
  body: string;
  headRefName: string;
  headRefOid: string;
  isByUs: boolean;
  isCrossRepository: boolean;
}

const open = list<Listed>(
  'Repository',
  'pullRequests',
  'first: 50, states: [OPEN], orderBy: { field: CREATED_AT, direction: DESC }',
  'id url title body headRefName headRefOid isCrossRepository isByUs: viewerDidAuthor',
);
const files = list<{ path: string }>('PullRequest', 'files', 'first: 100', 'path');

/** Lists them, newest first. Their files cost GitHub a diff each, so those are asked for apart, and once for each head. */
export function openPullRequestLister(api: Api) {
  const { client } = api;
  let known = new Map<string, string[]>();
  const version = ({ id, headRefOid }: Listed) => `${id} ${headRefOid}`;

  return async (signal: AbortSignal): Promise<OpenPullRequest[]> => {
    type First = { id: string; isPrivate: boolean; pullRequests: Page<Listed> };
    const first = await readRepository<First>(api, `id isPrivate ${open.first}`, signal);
    const listed = await open.all(client, first.id, signal, first.pullRequests);
    const before = known;
    const ids = listed.filter((one) => !before.has(version(one))).map(({ id }) => id);
    const read = new Map<string, string[] | undefined>();
    type Found = { id: string; files: Page<{ path: string }> | null };
    for (const found of await readPullRequests<Found>(api, { ids, fields: files.first }, signal)) {
      const all = await unlessUnreadable(api, signal, () => files.all(client, found.id, signal, found.files));
      read.set(
        found.id,
        all?.map(({ path }) => path),
      );
    }
    const now = new Map(listed.map((one) => [version(one), before.get(version(one)) ?? read.get(one.id) ?? []]));
    known = now;

    return listed.map((one) => ({
      url: one.url,
      title: one.title,
      branch: one.headRefName,
      files: now.get(version(one)) ?? [],
      marker: ourMark(one)?.marker ?? null,
      ours: one.isByUs && (api.identity.isApp || ourMark(one) !== null),
      ...(one.isCrossRepository && !first.isPrivate && { isFromOutside: true }),
    }));
  };
}
