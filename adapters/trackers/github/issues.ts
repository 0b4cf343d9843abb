import type { Account } from '../../forges/github/access.ts';
import { list, type Page } from '../../forges/github/client.ts';
import { type Api, readRepository } from '../../forges/github/context.ts';
import { failure } from '../../forges/github/failures.ts';
import { readMark } from '../../forges/marked-text.ts';
import { githubIssuesLimits } from './limits.ts';

export interface Comment {
  id: string;
  body: string;
  author: Account;
  viewerDidAuthor: boolean;
  isMinimized: boolean;
  createdAt: string;
  lastEditedAt: string | null;
}

/** Undefined unless we wrote it. Anyone can copy a marker, and a token's owner also writes as themselves. */
export const ourMarker = ({ body, viewerDidAuthor }: Comment) => (viewerDidAuthor ? readMark(body)?.marker : undefined);

/** A label was added, or the title was changed. */
export interface TimelineEvent {
  actor: Account;
  createdAt: string;
  label?: { name: string };
  previousTitle?: string;
}

/** One version of an issue's text. Despite its name, `diff` is the whole text, or null if the version was deleted. */
interface Edit {
  editor: Account;
  editedAt: string;
  diff: string | null;
}

export interface Issue {
  id: string;
  number: number;
  title: string;
  body: string;
  author: Account;
  closed: boolean;
  createdAt: string;
  lastEditedAt: string | null;
  repository: { id: string; isPrivate: boolean };
  labels: { nodes: { id: string; name: string }[] };
  assignees: { nodes: { id: string; isViewer: boolean }[] };
  comments: Page<Comment>;
  timelineItems: Page<TimelineEvent>;
}

const account = '{ __typename login }';
const commentFields = `id body author ${account} viewerDidAuthor isMinimized createdAt lastEditedAt`;

export const comments = list<Comment>('Issue', 'comments', 'first: 100', commentFields);

export const timeline = list<TimelineEvent>(
  'Issue',
  'timelineItems',
  'first: 100, itemTypes: [LABELED_EVENT, RENAMED_TITLE_EVENT]',
  `... on LabeledEvent { actor ${account} createdAt label { name } }
   ... on RenamedTitleEvent { actor ${account} createdAt previousTitle }`,
);

export const edits = list<Edit>('Issue', 'userContentEdits', 'first: 100', `editor ${account} editedAt diff`);

const issueFields = `id number title body author ${account} closed createdAt lastEditedAt repository { id isPrivate }
  labels(first: 100) { nodes { id name } } assignees(first: 10) { nodes { id isViewer } }
  ${comments.first} ${timeline.first}`;

export async function fetchLabelled(api: Api, label: string, signal: AbortSignal) {
  const filter = `first: ${githubIssuesLimits.batchMax}, states: OPEN, labels: [${JSON.stringify(label)}]`;
  const issues = list<Issue>('Repository', 'issues', filter, issueFields);
  const found = await readRepository<{ id: string; issues: Page<Issue> }>(api, `id ${issues.first}`, signal);
  return issues.all(api.client, found.id, signal, found.issues);
}

const inRepository = (fields: string, selection = '', parameters = '') =>
  `query($owner: String!, $name: String!${parameters}) { repository(owner: $owner, name: $name) { id ${fields} } ${selection} }`;

interface Answer {
  repository: { id: string; issue?: Issue | null } | null;
  nodes?: (Issue | null)[];
}

/** Only "not found", said of an issue in a repository that we can see, shows that the issue is gone. */
async function query({ client, settings }: Api, text: string, variables: object, signal: AbortSignal) {
  const { owner, name } = settings;
  const { data, errors } = await client.queryEach<Answer>(text, { owner, name, ...variables }, signal);
  const refused = errors.find(({ type }) => type === 'FORBIDDEN');
  if (!data.repository || refused) {
    const remedy = 'Check tracker.repository, and the permissions in docs/connect-your-services.md.';
    throw failure({ kind: 'fatal' }, `GitHub refused: ${(refused ?? errors[0])?.message} ${remedy}`);
  }
  return { ...data, repository: data.repository, broken: errors.filter(({ type }) => type !== 'NOT_FOUND') };
}

export async function fetchByNumber(api: Api, number: number, signal: AbortSignal) {
  const text = inRepository(`issue(number: ${number}) { ${issueFields} }`);
  const { repository, broken } = await query(api, text, {}, signal);
  if (broken[0]) throw failure({ kind: 'retryable' }, `GitHub cannot give issue ${number}: ${broken[0].message}`);
  return repository.issue ?? null;
}

/** Null for an issue that was deleted, or moved to another repository. One that cannot be read now is left out. */
export async function fetchByIds(api: Api, all: string[], signal: AbortSignal) {
  const text = inRepository('', `nodes(ids: $ids) { ... on Issue { ${issueFields} } }`, ', $ids: [ID!]!');
  const found = new Map<string, Issue | null>();
  for (let start = 0; start < all.length; start += githubIssuesLimits.batchMax) {
    const ids = all.slice(start, start + githubIssuesLimits.batchMax);
    const { repository, nodes = [], broken } = await query(api, text, { ids }, signal);
    for (const [index, id] of ids.entries()) {
      const issue = nodes[index];
      if (!broken.some(({ path }) => path?.[1] === index))
        found.set(id, issue?.repository?.id === repository.id ? issue : null);
    }
  }
  return found;
}

/** "#12" would begin a comment in a shell, and in a commit's message. */
export const keyOf = ({ settings }: Api, { number }: Pick<Issue, 'number'>) => `${settings.name}-${number}`;

/** The number in `12`, `#12` or a key. Null for anything else. */
export function numberIn({ settings }: Api, name: string) {
  const [, prefix = '', number] = /^(.*?)(\d{1,9})$/.exec(name) ?? [];
  return number && ['', '#', `${settings.name.toLowerCase()}-`].includes(prefix.toLowerCase()) ? Number(number) : null;
}
