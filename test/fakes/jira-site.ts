// What a Jira site holds, and how each edition writes it out. Shapes follow Atlassian's OpenAPI description.

export type Edition = 'cloud' | 'data-center';

export interface FakeFile {
  id: string;
  filename: string;
  author: string;
  content: Buffer;
  mimeType: string;
  created?: string;
}

export interface FakeComment {
  id: string;
  author: string;
  body: unknown;
  created: string;
  updated?: string;
  /** Kept from the customer of a service project. */
  internal?: boolean;
  visibility?: { type: 'role' | 'group'; value: string };
}

export interface FakeIssue {
  id: string;
  key: string;
  formerKeys: string[];
  summary: string;
  /** A string is served as paragraphs on Cloud, and as wiki markup on Data Center. */
  description: unknown;
  status: string;
  priority: { id: string; name: string };
  assignee: string | null;
  labels: string[];
  created: string;
  /** Further fields, served as they are. */
  fields: Record<string, unknown>;
  comments: FakeComment[];
  attachments: FakeFile[];
  /** Its changelog. */
  histories?: { created: string; items: { field: string; fromString: string }[] }[];
  remoteLinks: { globalId?: string; object: { url: string; title: string } }[];
}

export class Rejection extends Error {
  status: number;
  errors: Record<string, string>;

  constructor(status: number, message: string, errors: Record<string, string> = {}) {
    super(message);
    this.status = status;
    this.errors = errors;
  }
}

/** The account that the token belongs to. */
export const us = 'bot';

export const projectOf = ({ key }: FakeIssue) => key.split('-')[0];

/** The one project that is Jira Service Management's. */
export const serviceProject = 'HELP';

export const statuses = [
  ['Backlog', 'new'],
  ['To Do', 'new'],
  ['In Progress', 'indeterminate'],
  ['In Review', 'indeterminate'],
  ['Done', 'done'],
].map(([name, key], index) => ({ id: `${10000 + index}`, name, statusCategory: { key } }));

export const statusCalled = (name: string) => statuses.find((status) => status.name === name);

/** As on real sites, a transition's name can be that of another status. */
export const workflow = () => [
  { id: '11', name: 'To Do', to: 'Backlog', requires: [] as string[] },
  { id: '21', name: 'Select', to: 'To Do', requires: [] },
  { id: '31', name: 'Start work', to: 'In Progress', requires: [] },
  { id: '41', name: 'Ask for review', to: 'In Review', requires: [] },
  { id: '51', name: 'Close', to: 'Done', requires: [] },
];

const options = (first: number, ...values: string[]) =>
  values.map((value, index) => ({ id: `${first + index}`, value }));

export const fields = [
  { id: 'labels', name: 'Labels', schema: { type: 'array', items: 'string' } },
  {
    id: 'customfield_10050',
    name: 'AI Review',
    schema: { type: 'option' },
    options: options(1, 'Working', 'Failed', 'Passed'),
  },
  {
    id: 'customfield_10051',
    name: 'Flags',
    schema: { type: 'array', items: 'option' },
    options: options(4, 'Bot', 'Stuck', 'VIP'),
  },
  { id: 'customfield_10052', name: 'Bot state', schema: { type: 'string' } },
  { id: 'customfield_10053', name: 'Steps', schema: { type: 'string', custom: 'customfieldtypes:textarea' } },
  { id: 'customfield_10054', name: 'Off screen', schema: { type: 'string' }, hidden: true },
];

/** What a transition's screen may ask for, besides those. */
export const resolution = {
  id: 'resolution',
  name: 'Resolution',
  schema: { type: 'resolution' },
  options: [
    { id: '1', name: 'Fixed' },
    { id: '2', name: "Won't Do" },
  ],
};

export const paragraphs = (text: string) => ({
  type: 'doc',
  version: 1,
  content: text
    .split('\n\n')
    .map((line) => ({ type: 'paragraph', content: line ? [{ type: 'text', text: line }] : [] })),
});

/** Rich text as webhooks carry it, which is a string even on Cloud. */
export function textOf(node): string {
  if (typeof node === 'string' || !node) return node ?? '';
  if (node.type === 'hardBreak') return '\n';
  const text = node.text ?? (node.content ?? []).map(textOf).join(node.type === 'doc' ? '\n\n' : '');
  const [mark] = node.marks ?? [];
  if (mark?.type === 'link') return `[${text}|${mark.attrs.href}]`;
  return mark?.type === 'strong' ? `*${text}*` : text;
}

export function presenter(edition: Edition, url: string) {
  const isCloud = edition === 'cloud';
  const rich = (value: unknown) => (isCloud && typeof value === 'string' ? paragraphs(value) : value);
  const user = (name: string) =>
    isCloud
      ? { accountId: `account-${name}`, displayName: name, accountType: name === 'automation' ? 'app' : 'atlassian' }
      : { key: `account-${name}`, name, displayName: name };
  // Only Cloud says by itself that a comment is internal. Data Center gives the property, if it is asked to.
  const comment = (
    issue: FakeIssue,
    { id, author, body, created, updated = created, internal, visibility }: FakeComment,
    expand = '',
  ) => ({
    self: `${url}/rest/api/${isCloud ? 3 : 2}/issue/${issue.id}/comment/${id}`,
    id,
    author: user(author),
    body: rich(body),
    created,
    updated,
    ...(visibility && { visibility }),
    ...(isCloud && { jsdPublic: !internal }),
    ...(expand === 'properties' && {
      properties: [{ key: 'sd.public.comment', value: { internal: `${!!internal}` } }],
    }),
  });
  const comments = (issue: FakeIssue, startAt: number, maxResults: number, expand?: string) => ({
    startAt,
    maxResults,
    total: issue.comments.length,
    comments: issue.comments.slice(startAt, startAt + maxResults).map((one) => comment(issue, one, expand)),
  });
  const attachment = ({ id, filename, author, content, mimeType, created }: FakeFile) => ({
    id,
    created,
    filename,
    author: user(author),
    size: content.length,
    mimeType,
    content:
      url +
      (isCloud ? `/rest/api/3/attachment/content/${id}` : `/secure/attachment/${id}/${encodeURIComponent(filename)}`),
  });

  function issue(held: FakeIssue, wanted: string[]) {
    const all = {
      summary: held.summary,
      description: rich(held.description),
      created: held.created,
      status: statusCalled(held.status),
      priority: held.priority,
      assignee: held.assignee && user(held.assignee),
      labels: held.labels,
      project: {
        key: projectOf(held),
        projectTypeKey: projectOf(held) === serviceProject ? 'service_desk' : 'software',
      },
      attachment: held.attachments.map(attachment),
      comment: comments(held, 0, 20),
      ...held.fields,
    };
    const chosen = Object.entries(all).filter(([name]) => wanted.includes('*all') || wanted.includes(name));
    return wanted.length > 0 ? { id: held.id, key: held.key, fields: Object.fromEntries(chosen) } : { id: held.id };
  }

  return { user, comment, comments, attachment, issue };
}

const clause = /^(\w+)\s*(=|!=|not in|in)\s*\(?([^()]+)\)?$/i;

/** Enough JQL for tests: `=`, `!=`, `in` and `not in` on a few fields, joined by AND. */
export function matcher(jql: string, exists: (id: string) => boolean) {
  const bad = (message: string) => new Rejection(400, message);
  const restriction = jql.replace(/\s*\border by [\w\s,]+$/i, '');
  if (!restriction.trim())
    throw bad('Unbounded JQL queries are not allowed here. Please add a search restriction to your query.');
  const tests = restriction
    .replace(/ AND \((.*)\)$/, ' AND $1')
    .split(/\s+AND\s+/i)
    .map((text) => {
      const [, field, operator, list] = clause.exec(text.trim()) ?? [];
      if (!field || /order by/i.test(text.replace(/".*"/, ''))) throw bad(`Error in the JQL Query: '${text}'.`);
      const values = list.split(',').map((value) => value.trim().replaceAll('"', ''));
      const read = {
        id: (issue: FakeIssue) => [issue.id],
        project: (issue: FakeIssue) => [projectOf(issue)],
        labels: (issue: FakeIssue) => issue.labels,
        status: (issue: FakeIssue) => [issue.status],
      }[field];
      if (!read) throw bad(`Field '${field}' does not exist or you do not have permission to view it.`);
      const missing = field === 'id' && values.find((id) => !exists(id));
      if (missing) throw bad(`A value with ID '${missing}' does not exist for the field 'id'.`);
      return (issue: FakeIssue) => read(issue).some((value) => values.includes(value)) === /^(=|in)$/i.test(operator);
    });
  return (issue: FakeIssue) => tests.every((test) => test(issue));
}
