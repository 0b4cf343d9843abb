import type { Forge, PullRequestNews } from '../../adapters/forges/forge.ts';
import { ArtifactTree } from '../../events/artifact-tree.ts';
import type { ArtifactStore } from '../../events/artifacts.ts';
import { hashOf } from '../../events/artifacts.ts';
import { limits } from '../../events/limits.ts';
import type { LaterCommit } from '../../events/outcome.ts';
import type { Ticket } from '../../events/ticket.ts';
import { messageOf } from '../../lib/errors.ts';
import type { Repository } from '../../lib/git/repository.ts';
import type { OutcomeContext } from '../../machines/outcome.ts';
import { clip, toBreakerEvent } from '../runtime/failures.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { TrackerClient } from '../ticket/deps.ts';

export interface ReviewsOptions {
  runtime: Runtime;
  artifactStore: ArtifactStore;
  forge: Forge;
  repository: Repository;
  trackerFor(ticket: Ticket): TrackerClient;
}

/** Keeps what people said and pushed, and how the pull request ended. */
async function record({ runtime, repository, forge }: ReviewsOptions, news: PullRequestNews, signal: AbortSignal) {
  const { id, state, closedAt, foreignCommits } = news;
  const { context } = await runtime.load('outcome', id);
  const comments = news.comments
    .filter((comment) => !context.comments.includes(comment.id))
    .slice(0, limits.reviewCommentsMax)
    .map((comment) => ({ ...comment, text: clip(comment.text) }));
  if (comments.length > 0) await runtime.send('outcome', id, { type: 'commented', comments });

  if (foreignCommits.some((commit) => !context.edits.includes(commit))) {
    const { publication } = (await runtime.load('issue', context.ticket)).context;
    // A forge keeps the head of a pull request whose branch has been deleted, and a merge may have put it on the base.
    for (const source of [publication?.branch, news.head, context.baseBranch]) {
      if (source && !(await repository.has(news.head))) await forge.fetch(source, signal);
    }
    const commits = (await repository.has(news.head)) ? await repository.log(context.base, news.head) : [];
    const files = commits.filter(({ commit }) => foreignCommits.includes(commit)).flatMap((commit) => commit.files);
    await runtime.send('outcome', id, {
      type: 'edited',
      commits: foreignCommits.slice(-limits.reviewCommentsMax),
      files: few(files),
    });
  }

  const endedAt = closedAt ?? runtime.clock.now();
  if (state !== 'closed') await runtime.send('outcome', id, { type: 'reopened' });
  if (state === 'merged') await runtime.send('outcome', id, { type: 'merged', endedAt, commit: news.mergeCommit });
  if (state === 'closed') await runtime.send('outcome', id, { type: 'closed', endedAt });
}

const few = (files: string[]) => [...new Set(files)].slice(0, limits.outcomeFilesMax);

/** Asks for a new round where a reviewer or CI wants something that no round has been given yet. */
async function followUp({ runtime, artifactStore }: ReviewsOptions, news: PullRequestNews, { ticket }: OutcomeContext) {
  const { state, context } = await runtime.load('issue', ticket);
  const isCurrent = state === 'published' && context.publication?.pullRequest?.id === news.id;
  if (!isCurrent || context.followUps >= context.bounds.followUpsMax) return;

  const handled: string[] =
    (await (
      await ArtifactTree.open(artifactStore, ticket, context.changeRequest?.artifacts ?? null)
    ).result('feedback')) ?? [];
  const wishes = [
    ...news.changeRequests.map(({ id, author, text }) => ({ id, text: `## ${author} asks for changes\n\n${text}` })),
    ...news.failedChecks.map(({ name, summary }) => ({
      id: `${news.head}/${name}`,
      text: `## The check "${name}" failed twice\n\n${summary}`,
    })),
  ].filter(({ id }) => !handled.includes(id));
  if (wishes.length === 0) return;

  const ids = JSON.stringify([...handled, ...wishes.map(({ id }) => id)]);
  const feedback = await ArtifactTree.open(artifactStore, ticket, null);
  await feedback.add('feedback', {
    'review.md': Buffer.from(wishes.map(({ text }) => text).join('\n\n')),
    'result.json': Buffer.from(ids),
  });
  await runtime.send('issue', ticket, {
    type: 'changes.requested',
    request: hashOf(ids),
    artifacts: String(await feedback.save()),
  });
}

/** What came after a pull request ended: commits to its files or for its ticket, and the ticket opening again. */
async function watchAftermath(options: ReviewsOptions, id: string, outcome: OutcomeContext, baseHead: string | null) {
  const { runtime, repository, trackerFor } = options;
  const { ticket } = (await runtime.load('issue', outcome.ticket)).context;
  const from = outcome.mergeCommit ?? outcome.base;
  const log = baseHead && (await repository.has(from)) ? await repository.log(from, baseHead) : [];
  const until = (outcome.endedAt ?? 0) + limits.laterCommitsWatchMs;
  const ours = [outcome.mergeCommit, outcome.head].map((commit) => `This reverts commit ${commit}`);
  const commits = log
    .filter(({ commit, at }) => at <= until && !outcome.laterCommits.includes(commit))
    .map(({ commit, at, message, files }): LaterCommit => {
      const words = message.toLowerCase().split(/[^\p{L}\p{N}_-]+/u);
      // Ours first, so that a cut list still shows every overlap.
      const sorted = [...files.filter((file) => outcome.files.includes(file)), ...files];
      const reverts = ours.some((line) => message.includes(line));
      return {
        commit,
        committedAt: at,
        files: few(sorted),
        namesTicket: words.includes(ticket.key.toLowerCase()),
        reverts,
      };
    })
    .filter(
      ({ files, namesTicket, reverts }) => namesTicket || reverts || files.some((file) => outcome.files.includes(file)),
    );
  if (commits.length > 0)
    await runtime.send('outcome', id, { type: 'followed', commits: commits.slice(0, limits.laterCommitsMax) });

  const snapshot = outcome.result === 'merged' && !outcome.ticketReopened && (await trackerFor(ticket).look(ticket.id));
  if (snapshot) await runtime.send('outcome', id, { type: 'ticket.seen', closed: snapshot.status === 'closed' });
  await runtime.send('outcome', id, { type: 'settled' });
}

/** The outcomes actor's work: one batched read of our pull requests, and what follows from it. */
export async function readReviews(options: ReviewsOptions, ids: string[], signal: AbortSignal) {
  const { runtime, forge } = options;
  const baseHeads = new Map<string, string | null>();
  const news = new Map((ids.length > 0 ? await forge.news(ids, signal) : []).map((one) => [one.id, one]));
  async function readOne(id: string) {
    const latest = news.get(id);
    if (latest) await record(options, latest, signal);
    const { state, context } = await runtime.load('outcome', id);
    if (state === 'open' && latest) await followUp(options, latest, context);
    if (state !== 'ended') return;
    if (!baseHeads.has(context.baseBranch))
      baseHeads.set(context.baseBranch, await forge.fetch(context.baseBranch, signal));
    await watchAftermath(options, id, context, baseHeads.get(context.baseBranch) ?? null);
  }

  // One pull request that cannot be read must not starve those after it, so a service's failure is thrown last.
  let serviceFailure: unknown;
  for (const id of ids) {
    signal.throwIfAborted();
    await readOne(id).catch((error) => {
      if (toBreakerEvent(error)) serviceFailure ??= error;
      else if (!signal.aborted)
        runtime.logger.warn(`The pull request ${id} is passed over for now: ${messageOf(error)}`);
    });
  }
  if (serviceFailure) throw serviceFailure;
}
