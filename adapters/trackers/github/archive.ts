import { ClassifiedError } from '../../../lib/errors.ts';
import { list, type Page } from '../../forges/github/client.ts';
import { connectApi, readRepository } from '../../forges/github/context.ts';
import { failure } from '../../forges/github/failures.ts';
import type { Timing } from '../../forges/github/limits.ts';
import type { Archive, PastTicket } from '../archive.ts';
import { joinWithinBounds } from '../text-bounds.ts';
import { edits, fetchByIds, keyOf, numberIn, timeline } from './issues.ts';
import { githubIssuesLimits } from './limits.ts';
import { type GitHubIssuesOptions, issuesUrl, webOrigin } from './settings.ts';
import { visible } from './trust.ts';
import { withUploads } from './uploads.ts';

interface ClosedIssue {
  id: string;
  number: number;
  title: string;
  createdAt: string;
  closed: boolean;
  closedAt: string | null;
  stateReason: string | null;
  labels: { nodes: { name: string }[] };
  /** Its first version, if it was edited. */
  userContentEdits: { nodes: { diff: string | null }[] } | null;
  timelineItems: { nodes: ({ closer?: { oid?: string; mergeCommit?: { oid: string } | null } | null } | null)[] };
}

const fields = `id number title createdAt closed closedAt stateReason labels(first: 100) { nodes { name } }
  userContentEdits(last: 1) { nodes { diff } }
  timelineItems(last: 1, itemTypes: [CLOSED_EVENT]) {
    nodes { ... on ClosedEvent { closer { ... on Commit { oid } ... on PullRequest { mergeCommit { oid } } } } }
  }`;
const newestClosed = 'first: 50, states: CLOSED, orderBy: { field: UPDATED_AT, direction: DESC }';
const closedIssues = list<ClosedIssue>('Repository', 'issues', newestClosed, fields);

const closingWord = '(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)';
const textIsGone = 'The text that it was filed with has been deleted from its history.';
const unending = new AbortController().signal;

/** Many bugs have no label, so an issue is one unless a label says that it is something else. */
function whyPassedOver({ closed, stateReason, labels }: ClosedIssue) {
  const hasLabel = (words: RegExp) => labels.nodes.some(({ name }) => words.test(name));
  if (!closed) return 'It is still open.';
  const isNoBug = hasLabel(/enhancement|feature|question|documentation|dependencies/i) && !hasLabel(/bug|defect/i);
  return isNoBug || /NOT_PLANNED|DUPLICATE/.test(stateReason ?? '') ? 'It is no fixed bug.' : undefined;
}

export function githubArchive(options: GitHubIssuesOptions, env: NodeJS.ProcessEnv, timing?: Timing): Archive {
  const { repository, apiUrl } = options;
  const api = connectApi({ repository, apiUrl, readOnly: true, service: 'tracker' }, env, timing);
  const { client, settings } = api;
  const prefixes = ['#', 'gh-', `${settings.name}-`, `${repository}#`, issuesUrl(options)].map((prefix) =>
    prefix.replace(/\W/g, '\\$&'),
  );
  const mention = new RegExp(`(\\b${closingWord}:? +)?(?<![\\w./-])(?:${prefixes.join('|')})(\\d{1,9})\\b`, 'gi');

  function pastTicket(issue: ClosedIssue): PastTicket {
    const { id, number, title, createdAt, closedAt, timelineItems, userContentEdits } = issue;
    const closer = timelineItems.nodes[0]?.closer;
    return {
      snapshot: {
        ...{ id, key: keyOf(api, issue), title, location: issuesUrl(options) + number, priority: 3 },
        ...{ createdAt: Date.parse(createdAt), status: 'closed', revision: '', lastReply: null },
        ...(userContentEdits?.nodes[0]?.diff === null && { problem: textIsGone }),
      },
      closedAt: Date.parse(closedAt ?? '') || undefined,
      closedBy: closer?.oid ?? closer?.mergeCommit?.oid,
      passedOver: whyPassedOver(issue),
    };
  }

  return {
    mentionsIn: (text) =>
      [...text.matchAll(mention)].map(([, word, number]) => ({
        key: keyOf(api, { number: Number(number) }),
        closes: !!word,
      })),

    async find(key) {
      const number = numberIn(api, key);
      if (number === null) return null;
      const text = `query($owner: String!, $name: String!) { repository(owner: $owner, name: $name) { issue(number: ${number}) { ${fields} } } }`;
      type Answer = { repository: { issue: ClosedIssue | null } | null };
      // The number may be a pull request's, and the token may not be allowed to see what closed an issue.
      const { data, errors } = await client.queryEach<Answer>(
        text,
        { owner: settings.owner, name: settings.name },
        unending,
      );
      if (data.repository?.issue) return pastTicket(data.repository.issue);
      if (data.repository && errors.every(({ type }) => type === 'NOT_FOUND')) return null;
      throw failure({ kind: 'fatal' }, `GitHub refused: ${errors[0]?.message} Check tracker.repository and the token.`);
    },

    async listFixed() {
      const first = await readRepository<{ id: string; issues: Page<ClosedIssue> }>(
        api,
        `id ${closedIssues.first}`,
        unending,
      );
      const issues = await closedIssues.all(client, first.id, unending, first.issues, githubIssuesLimits.closedMax);
      return issues.map(pastTicket).filter(({ closedBy }) => closedBy);
    },

    async readAsFiled(snapshot, _, signal) {
      const issue = (await fetchByIds(api, [snapshot.id], signal)).get(snapshot.id);
      if (!issue) throw new ClassifiedError({ kind: 'retryable' }, `GitHub does not give ${snapshot.key}.`);
      const events = await timeline.all(client, issue.id, signal, issue.timelineItems);
      const title = events.find(({ previousTitle }) => previousTitle !== undefined)?.previousTitle ?? issue.title;
      const versions = issue.lastEditedAt ? await edits.all(client, issue.id, signal) : [];
      const [original] = versions.reverse().sort((a, b) => a.editedAt.localeCompare(b.editedAt));
      const body = issue.lastEditedAt ? original?.diff : issue.body;
      if (typeof body !== 'string') throw new ClassifiedError({ kind: 'permanent' }, textIsGone);
      const skipped: string[] = [];
      const text = joinWithinBounds(`# ${title}\n\n${visible(body)}`, [], skipped);
      const content = await withUploads(api, issue.id, { text, skipped }, webOrigin(options), signal);
      return { snapshot: { ...snapshot, title }, ...content };
    },
  };
}
