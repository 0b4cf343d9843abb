import { markerTrailer, type PullRequestNews } from '../forge.ts';
import { ourMark } from '../pull-requests.ts';
import { readPullRequests, unlessUnreadable } from './batches.ts';
import { type CheckedCommit, checkedFields, failedChecks } from './checks.ts';
import { list, type Page } from './client.ts';
import { type Authored, authoredFields, comments } from './comments.ts';
import { type Context, hasOurNames } from './context.ts';

interface Commit {
  oid: string;
  message: string;
  parents: { totalCount: number };
  author: { name: string | null } | null;
  committer: { name: string | null } | null;
}

interface InlineComment extends Authored {
  path: string;
  originalLine: number | null;
}

interface Review extends Authored {
  state: string;
  submittedAt: string | null;
  authorCanPushToRepository: boolean;
  comments: Page<InlineComment>;
}

interface PullRequest {
  id: string;
  state: 'OPEN' | 'CLOSED' | 'MERGED';
  closedAt: string | null;
  headRefOid: string;
  repository: { isPrivate: boolean };
  mergeCommit: { oid: string } | null;
  commits: Page<{ commit: Commit }>;
  comments: Page<Authored>;
  reviews: Page<Review> | null;
  tip: { nodes: ({ commit: CheckedCommit } | null)[] };
}

const commits = list<{ commit: Commit }>(
  'PullRequest',
  'commits',
  'first: 100',
  'commit { oid message parents(first: 1) { totalCount } author { name } committer { name } }',
);
const inlineComments = list<InlineComment>(
  'PullRequestReview',
  'comments',
  'first: 50',
  `${authoredFields} path originalLine`,
);
const reviews = list<Review>(
  'PullRequest',
  'reviews',
  'first: 20',
  `${authoredFields} state submittedAt authorCanPushToRepository ${inlineComments.first}`,
);

const states = { OPEN: 'open', CLOSED: 'closed', MERGED: 'merged' } as const;

export async function readNews(context: Context, ids: string[], signal: AbortSignal) {
  const fields = `state closedAt headRefOid mergeCommit { oid } repository { isPrivate }
    ${commits.first} ${comments.first} ${reviews.first}
    tip: commits(last: 1) { nodes { commit { ${checkedFields(await context.identity.permissions(signal))} } } }`;
  const news: PullRequestNews[] = [];
  // A token may not be allowed to read CI.
  for (const found of await readPullRequests<PullRequest>(context, { ids, fields, optional: 'tip' }, signal)) {
    const one = await unlessUnreadable(context, signal, () => gatherNews(context, found, signal));
    if (one) news.push(one);
  }
  return news;
}

const isOurs = (context: Context, { message, author, committer }: Commit) =>
  message.includes(`\n${markerTrailer('')}`) &&
  hasOurNames(context, { authorName: author?.name ?? '', committerName: committer?.name ?? '' });

const loginOf = ({ author }: Authored) => author?.login ?? 'ghost';

async function gatherNews(context: Context, pullRequest: PullRequest, signal: AbortSignal): Promise<PullRequestNews> {
  const { client, settings } = context;
  const { id, state, closedAt, headRefOid: head } = pullRequest;
  const history = (await commits.all(client, id, signal, pullRequest.commits)).map(({ commit }) => commit);
  const submitted = [];
  for (const review of await reviews.all(client, id, signal, pullRequest.reviews)) {
    if (review.submittedAt)
      submitted.push({ ...review, inline: await inlineComments.all(client, review.id, signal, review.comments) });
  }
  const said: (Authored & { path?: string })[] = [
    ...(await comments.all(client, id, signal, pullRequest.comments)),
    ...submitted.flatMap((review) => [review, ...review.inline]),
  ];
  const heard: typeof said = [];
  for (const comment of said) {
    if (ourMark(comment) || comment.body.trim() === '') continue;
    // Only an administrator can let a bot in.
    const isTeams = pullRequest.repository.isPrivate || comment.author?.__typename === 'Bot';
    if (isTeams || (await context.mayWrite(comment.author, signal))) heard.push(comment);
  }

  // Just after a push, the list of commits can still end at the old head.
  const tip = pullRequest.tip.nodes[0]?.commit;
  const rerun =
    !settings.readOnly &&
    (await context.identity.permissions(signal)).actions === 'write' &&
    history.some((commit) => commit.oid === head && isOurs(context, commit));
  const failed =
    state === 'OPEN' && tip?.oid === head
      ? await unlessUnreadable(context, signal, () => failedChecks(context, tip, rerun, signal))
      : null;

  return {
    id,
    state: states[state],
    closedAt: state !== 'OPEN' && closedAt ? Date.parse(closedAt) : null,
    head,
    mergeCommit: pullRequest.mergeCommit?.oid ?? null,
    foreignCommits: history
      .filter((commit) => commit.parents.totalCount < 2 && !isOurs(context, commit))
      .map(({ oid }) => oid),
    comments: heard.map((comment) => ({
      id: comment.id,
      author: loginOf(comment),
      text: comment.body,
      path: comment.path ?? null,
    })),
    changeRequests: standingRequests(submitted),
    failedChecks: failed ?? [],
  };
}

/** A request stands until its author approves, or their latest one is dismissed. Reviews come oldest first. */
function standingRequests(all: (Review & { inline: InlineComment[] })[]) {
  const lifts = (later: Review, request: Review) =>
    loginOf(later) === loginOf(request) && ['APPROVED', 'DISMISSED'].includes(later.state);
  const located = ({ path, originalLine, body }: InlineComment) =>
    `${path}${originalLine ? `:${originalLine}` : ''}: ${body}`;
  return all
    .filter(
      (review, index) =>
        review.state === 'CHANGES_REQUESTED' && !all.slice(index).some((later) => lifts(later, review)),
    )
    .filter((review) => review.authorCanPushToRepository && review.author?.__typename === 'User')
    .map((review) => ({
      id: review.id,
      author: loginOf(review),
      text: [review.body, ...review.inline.map(located)].filter(Boolean).join('\n\n'),
      at: Date.parse(review.submittedAt ?? ''),
    }));
}
