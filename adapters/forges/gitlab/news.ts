import type { ExpandedMergeRequestSchema, MergeRequestNoteSchema } from '@gitbeaker/core';
import { hasOurCommitter } from '../branches.ts';
import { summarizeCheck } from '../check-summary.ts';
import { type PullRequestNews, readMarker } from '../forge.ts';
import { ourMark } from '../pull-requests.ts';
import { everyPage, type GitLab, toId } from './client.ts';

type MergeRequest = ExpandedMergeRequestSchema;
type Note = MergeRequestNoteSchema & { position?: { new_path?: string; new_line?: number | null } };

/** Each reviewer whose review stands at "request changes", with what they have written since their request before. */
async function readChangeRequests(gitlab: GitLab, found: MergeRequest, notes: Note[], signal: AbortSignal) {
  const located = ({ position, body }: Note) =>
    position?.new_path ? `${position.new_path}${position.new_line ? `:${position.new_line}` : ''}: ${body}` : body;
  const requests: PullRequestNews['changeRequests'] = [];
  for (const reviewer of await gitlab.api(signal).mergeRequests.showReviewers(found.project_id, found.iid)) {
    const { user, state } = reviewer;
    if (state !== 'requested_changes' || !(await gitlab.mayPush(user.id, signal))) continue;
    const theirs = notes.filter(({ author }) => author.id === user.id);
    // GitLab records each request as a note of its own, which tells a second request from the first.
    const [latest, before] = theirs.filter(({ system, body }) => system && body === 'requested changes').reverse();
    const written = theirs.filter((note) => !note.system && !note.resolved && note.id > (before?.id ?? 0));
    requests.push({
      id: `${toId(found)}/${user.id}/${latest?.id ?? 0}`,
      author: user.username,
      text: written.map(located).join('\n\n'),
      at: Date.parse(latest?.created_at ?? reviewer.created_at),
    });
  }
  return requests;
}

/** The jobs whose latest run failed, as did an earlier one. With `rerun`, a first failure is run once more. */
async function readFailedJobs(gitlab: GitLab, found: MergeRequest, rerun: boolean, signal: AbortSignal) {
  const { commits, jobs } = gitlab.api(signal);
  const { head_pipeline: pipeline, project_id: project, sha } = found;
  if (pipeline?.status !== 'failed') return [];
  // Just after a push the pipeline is still the old head's. One for the merged result runs on a child of the head.
  if (pipeline.sha !== sha && !(await commits.show(project, pipeline.sha)).parent_ids?.includes(sha)) return [];

  const all = await jobs.all(project, { pipelineId: pipeline.id, includeRetried: true, ...everyPage });
  const failed: PullRequestNews['failedChecks'] = [];
  for (const name of new Set(all.map((job) => job.name))) {
    const [last, ...earlier] = all.filter((job) => job.name === name).sort((a, b) => b.id - a.id);
    if (last?.status !== 'failed' || last.allow_failure) continue;
    if (earlier.some(({ status }) => status === 'failed')) {
      const log = await gitlab.unlessUnreadable(signal, () => jobs.showLog(project, last.id));
      failed.push({ name, summary: summarizeCheck([last.web_url, last.failure_reason ?? null], log) });
    } else if (rerun && earlier.length === 0) {
      await gitlab.unlessUnreadable(signal, () => jobs.retry(project, last.id));
    }
  }
  return failed;
}

/** What people wrote. Where anyone can, that is only what those wrote who may push. */
async function writtenByTeam(gitlab: GitLab, notes: Note[], signal: AbortSignal) {
  const written = notes.filter(({ system }) => !system);
  if (written.length === 0 || !(await gitlab.isPublic(signal))) return written;
  const team = new Set<number>();
  for (const id of new Set(written.map(({ author }) => author.id))) if (await gitlab.mayPush(id, signal)) team.add(id);
  return written.filter(({ author }) => team.has(author.id));
}

export async function readNews(
  gitlab: GitLab,
  [project, iid]: [number, number],
  { readOnly, signal }: { readOnly: boolean; signal: AbortSignal },
): Promise<PullRequestNews> {
  const api = gitlab.api(signal);
  const account = await gitlab.readAccount(signal);
  const found = await api.mergeRequests.show(project, iid);
  const commits = (await api.mergeRequests.allCommits(project, iid, everyPage)).reverse();
  // An internal note is hidden from people who can read what a follow-up writes.
  const notes = ((await api.notes.all(project, iid, { sort: 'asc', ...everyPage })) as Note[]).filter(
    ({ internal, body, author }) => !internal && !ourMark({ body, isByUs: author.id === account.id }),
  );

  const state = found.state === 'merged' || found.state === 'closed' ? found.state : 'open';
  const isOurs = (commit: (typeof commits)[number]) =>
    !!readMarker(commit.message) &&
    hasOurCommitter({ authorName: commit.author_name, committerName: commit.committer_name ?? '' });
  const rerun = !readOnly && commits.some((commit) => commit.id === found.sha && isOurs(commit));
  const readFailed = () => gitlab.unlessUnreadable(signal, () => readFailedJobs(gitlab, found, rerun, signal));
  // This list can lack the parents of its commits.
  const isMerge = async ({ id, parent_ids: parents }: (typeof commits)[number]) =>
    ((parents?.length ? parents : (await api.commits.show(project, id)).parent_ids) ?? []).length > 1;
  const foreignCommits = [];
  for (const commit of commits) if (!isOurs(commit) && !(await isMerge(commit))) foreignCommits.push(commit.id);

  return {
    id: toId(found),
    state,
    closedAt:
      state === 'open' ? null : Date.parse((state === 'merged' ? found.merged_at : found.closed_at) ?? '') || null,
    head: found.sha,
    // A fast-forward makes no commit of its own.
    mergeCommit: state === 'merged' ? (found.merge_commit_sha ?? found.squash_commit_sha ?? found.sha) : null,
    foreignCommits,
    comments: (await writtenByTeam(gitlab, notes, signal)).map(({ id, author, body, position }) => ({
      id: String(id),
      author: author.username,
      text: body,
      path: position?.new_path ?? null,
    })),
    changeRequests: state === 'open' ? await readChangeRequests(gitlab, found, notes, signal) : [],
    failedChecks: (state === 'open' && (await readFailed())) || [],
  };
}
