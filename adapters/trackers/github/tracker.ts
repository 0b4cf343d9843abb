import { digest } from '../../../lib/digest.ts';
import { ClassifiedError } from '../../../lib/errors.ts';
import { count } from '../../../lib/text.ts';
import { connectApi } from '../../forges/github/context.ts';
import { isKind } from '../../forges/github/failures.ts';
import type { Timing } from '../../forges/github/limits.ts';
import { joinWithinBounds } from '../text-bounds.ts';
import type { Refusal, TicketSnapshot, Tracker } from '../tracker.ts';
import { fetchByIds, fetchByNumber, fetchLabelled, type Issue, keyOf, numberIn } from './issues.ts';
import { type GitHubIssuesOptions, issuesUrl, webOrigin } from './settings.ts';
import { isLabel, type Trusted, trustFilter } from './trust.ts';
import { withUploads } from './uploads.ts';
import { verify } from './verify.ts';
import { applyMark, findLabel, outcomeLabelOf, writeNotice } from './writing.ts';

const unending = new AbortController().signal;

/** One issue that cannot be read must not hide the others. */
const leaveOut = (error: unknown) => (isKind(error, 'permanent') ? undefined : Promise.reject(error));

/** Throws `UsageError` for a wrong setting or a missing credential. Makes no request until it is asked to. */
export function githubTracker(options: GitHubIssuesOptions, env: NodeJS.ProcessEnv, timing?: Timing): Tracker {
  const { repository, apiUrl, readOnly, label } = options;
  const api = connectApi({ repository, apiUrl, readOnly, service: 'tracker' }, env, timing);
  const filter = trustFilter(api, label);
  let refusals: Refusal[] = [];

  function snapshotOf(issue: Issue, { title, body, lastReply, problem }: Trusted): TicketSnapshot {
    const assignee = issue.assignees.nodes.find(({ isViewer }) => !isViewer)?.id;
    return {
      id: issue.id,
      key: keyOf(api, issue),
      title,
      location: issuesUrl(options) + issue.number,
      priority: 3,
      createdAt: Date.parse(issue.createdAt),
      status: issue.closed ? 'closed' : problem ? 'gone' : assignee ? 'taken' : 'open',
      ...(problem && { problem }),
      ...(assignee && { assignee }),
      revision: digest(JSON.stringify([title, body])),
      lastReply,
    };
  }

  const readSnapshot = async (issue: Issue | null) => issue && snapshotOf(issue, await filter(issue, unending));

  async function findIssue(idOrKey: string, signal: AbortSignal) {
    const number = numberIn(api, idOrKey);
    if (number !== null) return fetchByNumber(api, number, signal);
    const issue = (await fetchByIds(api, [idOrKey], signal)).get(idOrKey);
    if (issue === undefined)
      throw new ClassifiedError({ kind: 'retryable' }, `GitHub cannot give the issue ${idOrKey} now.`);
    return issue;
  }

  async function getIssue(id: string, signal: AbortSignal) {
    const issue = await findIssue(id, signal);
    if (!issue) throw new ClassifiedError({ kind: 'permanent' }, `${repository} has no issue ${id}.`);
    return issue;
  }

  return {
    verify: () => verify(api, unending),

    async search() {
      const issues = await fetchLabelled(api, label, unending);
      const [snapshots, refused]: [TicketSnapshot[], Refusal[]] = [[], []];
      for (const issue of issues) {
        const trusted = await filter(issue, unending).catch(leaveOut);
        if (!trusted) continue;
        const snapshot = snapshotOf(issue, trusted);
        const unapproved = `Issue ${issue.number} was labelled by someone without write access. Remove the label and add it again.`;
        const reason = trusted.isApproved ? trusted.problem : unapproved;
        if (reason) refused.push({ location: snapshot.location, reason });
        else snapshots.push(snapshot);
      }
      if (issues.length === 0 && !(await findLabel(api, label, unending))) {
        const reason = `${repository} has no label "${label}". Create it and add it to an issue, or correct tracker.label.`;
        refused.push({ location: issuesUrl(options), reason });
      }
      refusals = refused;
      return snapshots;
    },
    refusals: async () => refusals,

    look: async (idOrKey) => readSnapshot(await findIssue(idOrKey, unending)),

    async lookMany(ids) {
      const found = new Map<string, TicketSnapshot | null>();
      for (const [id, issue] of await fetchByIds(api, ids, unending)) {
        const snapshot = await readSnapshot(issue).catch(leaveOut);
        if (snapshot !== undefined) found.set(id, snapshot);
      }
      return found;
    },

    async wants(id) {
      const issue = await findIssue(id, unending);
      if (!issue || issue.closed || !issue.labels.nodes.some(({ name }) => isLabel(name, label))) return false;
      const { isApproved, problem } = await filter(issue, unending);
      return isApproved && !problem;
    },

    async findFinished(ids) {
      const finished = new Map<string, string>();
      for (const [id, issue] of await fetchByIds(api, ids, unending)) {
        const mark = issue && outcomeLabelOf(issue);
        if (mark)
          finished.set(id, `It has the label ${mark} from an earlier state. Remove that label to start it again.`);
      }
      return finished;
    },

    async read(id, signal) {
      const issue = await getIssue(id, signal);
      const trusted = await filter(issue, signal);
      if (trusted.problem) throw new ClassifiedError({ kind: 'permanent' }, trusted.problem);
      const skipped = [
        ...(trusted.hasStrangersEdit ? ['an edit'] : []),
        ...(trusted.strangersComments > 0 ? [count(trusted.strangersComments, 'comment')] : []),
      ].map((what) => `${what}: no one with write access has vouched for it by adding the label since`);
      const replies = trusted.comments.map(
        ({ author, createdAt, body }) => `## Comment by ${author?.login ?? 'someone'}, ${createdAt}\n\n${body}`,
      );
      const text = joinWithinBounds(`# ${trusted.title}\n\n${trusted.body}`, replies, skipped);
      const content = await withUploads(api, issue.id, { text, skipped }, webOrigin(options), signal);
      return { snapshot: snapshotOf(issue, trusted), ...content };
    },

    mark: async (id, mark, signal) => applyMark(api, await getIssue(id, signal), mark, signal),

    async comment(id, notice, signal) {
      const issue = await getIssue(id, signal);
      await writeNotice(api, issue, notice, { key: keyOf(api, issue), label }, signal);
    },
  };
}
