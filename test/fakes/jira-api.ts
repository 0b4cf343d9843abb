// The REST operations of the fake Jira.
import type { IncomingHttpHeaders } from 'node:http';
import type { FakeJira } from './jira.ts';
import {
  type FakeIssue,
  fields,
  matcher,
  projectOf,
  Rejection,
  resolution,
  serviceProject,
  statusCalled,
  statuses,
  us,
} from './jira-site.ts';

export type WriteKind = 'edit' | 'transition' | 'attachment' | 'remoteLink' | 'comment';

export interface Call {
  issue: FakeIssue;
  parameter: string;
  query: URLSearchParams;
  headers: IncomingHttpHeaders;
  // biome-ignore lint/suspicious/noExplicitAny: whatever the client sent
  body: any;
}

export interface Reply {
  status: number;
  body?: unknown;
  headers?: Record<string, string>;
}

const ok = (body: unknown) => ({ status: 200, body });
const fieldError = (field: string, message: string) => new Rejection(400, '', { [field]: message });
const offScreen = (id: string) =>
  fieldError(id, `Field '${id}' cannot be set. It is not on the appropriate screen, or unknown.`);
const screenField = (key: string, rest: object) => ({
  key,
  name: key,
  operations: ['set'],
  schema: { type: 'string' },
  ...rest,
});
const hasEmptyText = (node): boolean => (node.type === 'text' ? !node.text : (node.content ?? []).some(hasEmptyText));

/** A closed ticket cannot be edited, as in Jira's classic workflow. */
const editable = (jira: FakeJira, issue: FakeIssue) =>
  fields.filter(({ hidden }) => !hidden && issue.status !== 'Done' && jira.may('EDIT_ISSUES', issue));

function getPermissions(jira: FakeJira, { query }: Call) {
  if (jira.isCloud && !query.get('permissions'))
    throw new Rejection(400, "The 'permissions' query parameter is required.");
  const projects = query.has('projectKey') ? [query.get('projectKey')] : [...jira.issues.values()].map(projectOf);
  const has = (key: string) =>
    query.has('issueId')
      ? jira.may(key, jira.issue(query.get('issueId')))
      : projects.length === 0 || projects.some((project) => !jira.denied[project]?.includes(key));
  const keys = query.get('permissions').split(',');
  return ok({ permissions: Object.fromEntries(keys.map((key) => [key, { key, havePermission: has(key) }])) });
}

function search(jira: FakeJira, { body }: Call) {
  const matches = matcher(body.jql, (id) => Boolean(jira.issues.has(id)));
  const fresh = (body.reconcileIssues ?? []).map(String);
  if (fresh.length > 50) throw new Rejection(400, 'At most 50 issues can be reconciled.');
  const found = [...new Set([...jira.issues.keys(), ...(jira.index?.keys() ?? [])])]
    .map((id) => (jira.index && !fresh.includes(id) ? jira.index : jira.issues).get(id))
    .filter((issue) => issue && matches(issue));
  const startAt = jira.isCloud ? Number(body.nextPageToken?.slice(5) ?? 0) : (body.startAt ?? 0);
  const maxResults = Math.min(body.maxResults ?? 50, jira.pageSize);
  const issues = found
    .slice(startAt, startAt + maxResults)
    .map((issue) => jira.present.issue(issue, body.fields ?? []));
  if (!jira.isCloud) return ok({ startAt, maxResults, total: found.length, issues });
  const isLast = startAt + maxResults >= found.length;
  return ok({ issues, isLast, ...(!isLast && { nextPageToken: `page-${startAt + maxResults}` }) });
}

function getIssue(jira: FakeJira, { issue, query }: Call) {
  const screen = editable(jira, issue).map(({ id, name, schema, options }) => [
    id,
    screenField(id, { name, schema, required: false, allowedValues: options }),
  ]);
  const expands = (part: string) => query.get('expand')?.split(',').includes(part);
  const { histories = [] } = issue;
  return ok({
    ...jira.present.issue(issue, (query.get('fields') ?? '*all').split(',')),
    ...(expands('names') && { names: Object.fromEntries(fields.map(({ id, name }) => [id, name])) }),
    ...(expands('schema') && { schema: Object.fromEntries(fields.map(({ id, schema }) => [id, schema])) }),
    ...(expands('changelog') && { changelog: { histories, total: histories.length } }),
    ...(expands('editmeta') && { editmeta: { fields: Object.fromEntries(screen) } }),
  });
}

function edit(jira: FakeJira, { issue, body }: Call) {
  const next = { labels: issue.labels, ...issue.fields };
  for (const [id, operations] of Object.entries<Record<string, { id: string }>[]>(body.update)) {
    const field = editable(jira, issue).find((candidate) => candidate.id === id);
    if (!field) throw offScreen(id);
    for (const [verb, given] of operations.flatMap(Object.entries)) {
      const value = field.options && given ? field.options.find((option) => option.id === given.id) : given;
      if (value === undefined)
        throw fieldError(id, "Could not find valid 'id' or 'value' in the Parent Option object.");
      const others = verb === 'set' ? [] : (next[id] ?? []).filter((held) => (held.id ?? held) !== (value.id ?? value));
      next[id] = { set: value, add: [...others, value], remove: others }[verb];
    }
  }
  const { labels, ...rest } = next;
  Object.assign(issue, { labels, fields: rest });
  return { status: 204 };
}

const available = (jira: FakeJira, issue: FakeIssue) =>
  jira.workflow.filter(({ to }) => to !== issue.status && jira.may('TRANSITION_ISSUES', issue));

const fieldWithId = (id: string) => [...fields, resolution].find((field) => field.id === id);

function requiredField(id: string) {
  const { name, schema, options } = fieldWithId(id);
  return screenField(id, { name, schema, required: true, allowedValues: options });
}

function getTransitions(jira: FakeJira, { issue, query }: Call) {
  const transitions = available(jira, issue).map(({ id, name, to, requires }) => ({
    id,
    name,
    to: statusCalled(to),
    ...(query.get('expand') === 'transitions.fields' && {
      fields: Object.fromEntries(requires.map((key) => [key, requiredField(key)])),
    }),
  }));
  return ok({ transitions });
}

function transition(jira: FakeJira, { issue, body }: Call) {
  const chosen = available(jira, issue).find(({ id }) => id === body.transition.id);
  if (!chosen) throw new Rejection(400, `Transition id '${body.transition.id}' is not valid for this issue.`);
  for (const id of Object.keys(body.fields ?? {})) if (!chosen.requires.includes(id)) throw offScreen(id);
  for (const id of chosen.requires) if (!body.fields?.[id]) throw fieldError(id, 'This field is required.');
  for (const id of chosen.requires) {
    const { options, schema } = fieldWithId(id);
    const given = body.fields[id];
    const isValid = (value) => !options || options.some((option) => option.id === value.id);
    const isRich = jira.isCloud && schema.custom?.endsWith(':textarea');
    if (
      Array.isArray(given) !== (schema.type === 'array') ||
      ![given].flat().every(isValid) ||
      (isRich && given.type !== 'doc')
    )
      throw fieldError(id, 'The value is not valid for this field.');
  }
  Object.assign(issue.fields, body.fields);
  issue.status = chosen.to;
  return { status: 204 };
}

function addComment(jira: FakeJira, { issue, body: { body, properties = [] } }: Call) {
  if (!jira.may('ADD_COMMENTS', issue))
    throw new Rejection(400, 'You do not have the permission to comment on this issue.');
  const isValid = jira.isCloud
    ? body?.type === 'doc' && body.version === 1 && !hasEmptyText(body)
    : typeof body === 'string';
  if (!isValid) throw fieldError('comment', 'Comment body is not valid!');
  if ((jira.isCloud ? JSON.stringify(body) : body).length > 32_767)
    throw fieldError('comment', 'The entered text is too long. It exceeds the allowed limit of 32,767 characters.');
  const internal =
    projectOf(issue) === serviceProject &&
    properties.some(({ key, value }) => key === 'sd.public.comment' && value.internal);
  return { status: 201, body: jira.present.comment(issue, jira.addComment(issue, us, body, { internal })) };
}

async function addAttachment(jira: FakeJira, { issue, body, headers }: Call) {
  if (headers['x-atlassian-token'] !== 'no-check') throw new Rejection(403, 'XSRF check failed');
  const form = await new Response(body, { headers: { 'content-type': headers['content-type'] } }).formData();
  const file = form.get('file') as File;
  if (file.size > jira.uploadBytesMax) throw new Rejection(413, 'The attachment is too large.');
  return ok([jira.present.attachment(jira.addFile(issue, us, file.name, Buffer.from(await file.arrayBuffer())))]);
}

function addRemoteLink(_jira: FakeJira, { issue, body }: Call) {
  const index = issue.remoteLinks.findIndex(({ globalId }) => globalId && globalId === body.globalId);
  issue.remoteLinks[index < 0 ? issue.remoteLinks.length : index] = body;
  return { status: index < 0 ? 201 : 200, body: { id: 10_000 } };
}

function download(jira: FakeJira, { parameter, query }: Call) {
  if (jira.isCloud && query.get('redirect') !== 'false')
    return { status: 303, headers: { location: `${jira.url}/media` } };
  const file = [...jira.issues.values()].flatMap(({ attachments }) => attachments).find(({ id }) => id === parameter);
  if (!file) throw new Rejection(404, 'The attachment does not exist.');
  return { status: 200, body: file.content, headers: { 'content-type': file.mimeType } };
}

function getComments(jira: FakeJira, { issue, query }: Call) {
  const size = Math.min(Number(query.get('maxResults') ?? 100), jira.pageSize);
  return ok(jira.present.comments(issue, Number(query.get('startAt') ?? 0), size, query.get('expand')));
}

function removed(): Reply {
  throw new Rejection(410, 'The requested API has been removed. Please migrate to the /rest/api/3/search/jql API.');
}

type Route = [operation: string, answer: (jira: FakeJira, call: Call) => Reply | Promise<Reply>, write?: WriteKind];

export function routes(isCloud: boolean): Route[] {
  const api = `/rest/api/${isCloud ? 3 : 2}`;
  const issue = `${api}/issue/{issueIdOrKey}`;
  return [
    [`GET ${api}/myself`, (jira) => ok(jira.present.user(us))],
    [`GET ${api}/field`, () => ok(fields.map(({ id, name, schema }) => ({ id, name, schema })))],
    [`GET ${api}/mypermissions`, getPermissions],
    [`GET ${api}/status`, () => ok(statuses)],
    ['POST /rest/api/2/search', isCloud ? removed : search],
    ...(isCloud
      ? ([
          [`POST ${api}/search/jql`, search],
          ['GET /rest/api/2/myself', (jira) => ok(jira.present.user(us))],
        ] as Route[])
      : []),
    [isCloud ? `GET ${api}/attachment/content/{id}` : 'GET /secure/attachment/{id}/{name}', download],
    [`GET ${issue}`, getIssue],
    [`PUT ${issue}`, edit, 'edit'],
    [`GET ${issue}/transitions`, getTransitions],
    [`POST ${issue}/transitions`, transition, 'transition'],
    [`GET ${issue}/comment`, getComments],
    [`POST ${issue}/comment`, addComment, 'comment'],
    [`POST ${issue}/attachments`, addAttachment, 'attachment'],
    [`GET ${issue}/remotelink`, (_jira, call) => ok(call.issue.remoteLinks)],
    [`POST ${issue}/remotelink`, addRemoteLink, 'remoteLink'],
  ];
}
