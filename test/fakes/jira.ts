// A Jira on loopback, Cloud or Data Center, with the faults that the real ones have.
import { createHmac, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { extname } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { type Reply, routes, type WriteKind } from './jira-api.ts';
import {
  type Edition,
  type FakeComment,
  type FakeIssue,
  presenter,
  projectOf,
  Rejection,
  textOf,
  us,
  workflow,
} from './jira-site.ts';

const mimeTypes = { '.png': 'image/png', '.jpg': 'image/jpeg', '.mp4': 'video/mp4', '.webm': 'video/webm' };
const refusal = (status: number, message: string, errors = {}) => ({
  status,
  body: { errorMessages: message ? [message] : [], errors },
});
const now = () => new Date(Date.now() - 8 * 3_600_000).toISOString().replace('Z', '-0800');

export class FakeJira {
  readonly env = {
    JIRA_EMAIL: 'bot@acme.test',
    JIRA_API_TOKEN: `made-up-${randomUUID()}`,
    JIRA_WEBHOOK_SECRET: `made-up-${randomUUID()}`,
  };
  readonly issues = new Map<string, FakeIssue>();
  /** Each write that took effect. */
  readonly writes: { kind: WriteKind; id: string }[] = [];
  readonly exchanges: { operation: string; query: URLSearchParams; body: unknown; reply: Reply }[] = [];
  edition: Edition;
  url: string;
  present: ReturnType<typeof presenter>;
  /** What searches see while the index lags. */
  index?: Map<string, FakeIssue>;
  workflow = workflow();
  /** By the key of a project or an issue, the permissions that our account lacks there. */
  denied: Record<string, string[]> = {};
  /** Without it, the gateway refuses every write. */
  hasWriteScope = true;
  pageSize = 100;
  uploadBytesMax = 10 * 2 ** 20;
  /** Where signed deliveries go after each change, ours included. */
  webhookUrl?: string;
  /** Answers in the site's place if it returns a reply. Operations look like `GET /rest/api/3/myself`. */
  intercept?: (operation: string) => Reply | undefined;

  #server = createServer((request, response) => this.#serve(request, response));
  #lastId = 10_000;
  #lastNumber = 0;
  #revoked = false;
  #lost?: Set<string>;
  #traps: { kind: WriteKind; skip: number; applied: boolean; spring(response: ServerResponse): void }[] = [];

  get isCloud() {
    return this.edition === 'cloud';
  }

  /** For `jiraTracker`, or with `kind: 'jira'` for the configuration. */
  get options() {
    return { url: this.url, edition: this.edition, jql: 'project = WEB AND labels = ai-fix' };
  }

  async start(edition: Edition) {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    this.edition = edition;
    this.url = `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}${this.isCloud ? '' : '/jira'}`;
    this.present = presenter(edition, this.url);
    return this;
  }

  async close() {
    this.webhookUrl = undefined;
    this.#server.close().closeAllConnections();
  }

  /** By id, key or former key. */
  issue(name: string) {
    return [...this.issues.values()].find(({ id, key, formerKeys }) =>
      [id, key, ...formerKeys].includes(name.toUpperCase()),
    );
  }

  /** The text of each comment. */
  comments(name: string) {
    return this.issue(name).comments.map(({ body }) => textOf(body));
  }

  may(permission: string, issue: FakeIssue) {
    return ![projectOf(issue), issue.key].some((key) => this.denied[key]?.includes(permission));
  }

  addComment(issue: FakeIssue, author: string, body: unknown, audience: Partial<FakeComment> = {}) {
    issue.comments.push({ id: `${++this.#lastId}`, author, body, created: now(), ...audience });
    return issue.comments.at(-1);
  }

  addFile(issue: FakeIssue, author: string, filename: string, content: Buffer) {
    const mimeType = mimeTypes[extname(filename)] ?? 'application/octet-stream';
    issue.attachments.push({ id: `${++this.#lastId}`, author, filename, content, mimeType });
    return issue.attachments.at(-1);
  }

  /** Each act resolves to the issue once its webhook, if any, is answered. `person('bot')` shares our account. */
  person(name = 'quinn') {
    const change = async (key: string, act: (issue: FakeIssue) => unknown, event = 'jira:issue_updated') => {
      const issue = this.issue(key);
      act(issue);
      await this.#announce(event, issue);
      return issue;
    };
    const edit = (key: string, changes: Partial<FakeIssue>) => change(key, (issue) => Object.assign(issue, changes));
    const attach = (issue: FakeIssue, files: Record<string, Buffer>) =>
      Object.entries(files).map(([filename, content]) => this.addFile(issue, name, filename, content));
    return {
      create: ({ files = {}, ...given }: Partial<FakeIssue> & { files?: Record<string, Buffer> } = {}) => {
        const issue: FakeIssue = {
          ...{ id: `${++this.#lastId}`, key: `WEB-${++this.#lastNumber}`, formerKeys: [], created: now() },
          ...{ summary: 'A bug', description: null, status: 'To Do', priority: { id: '3', name: 'Medium' } },
          ...{ assignee: null, labels: ['ai-fix'], fields: {}, comments: [], attachments: [], remoteLinks: [] },
          ...given,
        };
        this.issues.set(issue.id, issue);
        return change(issue.id, () => attach(issue, files), 'jira:issue_created');
      },
      edit,
      label: (key: string, label: string) => change(key, (issue) => issue.labels.push(label)),
      attach: (key: string, files: Record<string, Buffer>) => change(key, (issue) => attach(issue, files)),
      reply: (key: string, body: unknown, files: Record<string, Buffer> = {}, audience?: Partial<FakeComment>) =>
        change(key, (issue) => [attach(issue, files), this.addComment(issue, name, body, audience)], 'comment_created'),
      move: (key: string, newKey: string) =>
        edit(key, { key: newKey, formerKeys: [...this.issue(key).formerKeys, this.issue(key).key] }),
      assign: (key: string, assignee: string | null = name) => edit(key, { assignee }),
      close: (key: string) => edit(key, { status: 'Done' }),
      delete: (key: string) => change(key, ({ id }) => this.issues.delete(id), 'jira:issue_deleted'),
    };
  }

  /** The next write of this kind, after `skip` of them, takes effect, and its connection is cut. */
  loseReply(kind: WriteKind, { skip = 0 } = {}) {
    this.#traps.push({ kind, skip, applied: true, spring: (response) => response.destroy() });
  }

  /** From now on, so does every write that has not been sent before. */
  loseEveryReply() {
    this.#lost = new Set();
  }

  /** Resolves when a client is inside that write, which is never answered. */
  hangAt(kind: WriteKind, { skip = 0, applied = true } = {}) {
    return new Promise<void>((resolve) => this.#traps.push({ kind, skip, applied, spring: () => resolve() }));
  }

  /** The next `times` requests get a 429. */
  rateLimit(seconds: number, times = 1) {
    let left = times;
    const reply = { ...refusal(429, 'Rate limit exceeded.'), headers: { 'retry-after': `${seconds}` } };
    this.intercept = () => (left-- > 0 ? reply : undefined);
  }

  /** Searches see the issues as they are now, until the returned function is called. */
  lag() {
    this.index = structuredClone(this.issues);
    return () => {
      this.index = undefined;
    };
  }

  /** Kills the token until the returned function is called. */
  revoke() {
    this.#revoked = true;
    return () => {
      this.#revoked = false;
    };
  }

  /** Sends a signed delivery, and resolves to the status of the answer. */
  async deliver(payload: object | string, { url = this.webhookUrl, secret = this.env.JIRA_WEBHOOK_SECRET } = {}) {
    const body = typeof payload === 'string' ? payload : JSON.stringify(payload);
    const headers = {
      'content-type': 'application/json',
      'x-hub-signature': `sha256=${createHmac('sha256', secret).update(body).digest('hex')}`,
      'x-atlassian-webhook-identifier': randomUUID(),
    };
    return (await fetch(url, { method: 'POST', headers, body })).status;
  }

  async #announce(webhookEvent: string, issue: FakeIssue) {
    if (!this.webhookUrl) return;
    const isComment = webhookEvent === 'comment_created';
    const last = issue.comments.at(-1);
    const { id, key } = issue;
    await this.deliver({
      timestamp: Date.now(),
      webhookEvent,
      ...((this.isCloud || !isComment) && { issue: { id, key, fields: { summary: issue.summary } } }),
      ...(isComment
        ? { comment: { ...this.present.comment(issue, last), body: textOf(last.body) } }
        : { changelog: { id: `${++this.#lastId}`, items: [] } }),
    }).catch(() => {}); // Nobody may be listening.
  }

  #isSignedIn({ headers }: IncomingMessage) {
    const { JIRA_EMAIL, JIRA_API_TOKEN } = this.env;
    const expected = this.isCloud ? `Basic ${btoa(`${JIRA_EMAIL}:${JIRA_API_TOKEN}`)}` : `Bearer ${JIRA_API_TOKEN}`;
    return !this.#revoked && headers.authorization === expected;
  }

  /** A refused token is served as nobody, who sees no issues. */
  #asNobody(operation: string): Reply {
    const headers = { 'x-seraph-loginreason': 'AUTHENTICATED_FAILED' };
    if (operation.includes('/search')) return { status: 200, body: { issues: [], isLast: true }, headers };
    return { ...(operation.includes('/issue/') ? refusal(404, 'Issue does not exist.') : refusal(401, '')), headers };
  }

  async #serve(request: IncomingMessage, response: ServerResponse) {
    const raw = await buffer(request).catch(() => undefined);
    if (!raw) return;
    const { pathname, searchParams: query } = new URL(request.url, this.url);
    const asked = `${request.method} ${pathname.replace(this.isCloud ? /^\/ex\/jira\/[\w-]+/ : /^\/jira/, '')}`;
    const match = (operation: string) => new RegExp(`^${operation.replace(/\{\w+\}/g, '([^/]+)')}$`).exec(asked);
    const [operation = asked, answer, kind] = routes(this.isCloud).find(([candidate]) => match(candidate)) ?? [];
    const body = request.headers['content-type']?.includes('json') && raw.length > 0 ? JSON.parse(raw.toString()) : raw;
    const parameter = answer && match(operation)[1];
    const issue = operation.includes('/issue/') && parameter ? this.issue(parameter) : undefined;

    let reply = this.intercept?.(operation);
    if (!answer) reply ??= refusal(404, 'No such operation.');
    if (kind && !this.hasWriteScope)
      reply ??= { status: 401, body: { code: 401, message: 'Unauthorized; scope does not match' } };
    if (!this.#isSignedIn(request)) reply ??= this.#asNobody(operation);
    if (operation.includes('/issue/') && !issue)
      reply ??= refusal(404, 'Issue does not exist or you do not have permission to see it.');
    const trap = reply ? undefined : this.#traps.find((candidate) => candidate.kind === kind && candidate.skip-- === 0);
    if (trap && !trap.applied) return trap.spring(response);
    if (!reply) {
      try {
        reply = await answer(this, { issue, parameter, query, headers: request.headers, body });
        if (kind) this.writes.push({ kind, id: issue.id });
        if (kind) void this.#announce(kind === 'comment' ? 'comment_created' : 'jira:issue_updated', issue);
      } catch (error) {
        reply =
          error instanceof Rejection ? refusal(error.status, error.message, error.errors) : refusal(500, error.stack);
      }
    }
    this.exchanges.push({ operation, query, body, reply });
    if (trap) return trap.spring(response);
    if (kind && this.#lost && !this.#lost.has(asked + raw)) {
      this.#lost.add(asked + raw);
      return response.destroy();
    }
    const isRaw = Buffer.isBuffer(reply.body) || typeof reply.body === 'string';
    response.writeHead(reply.status, { 'content-type': isRaw ? 'text/html' : 'application/json', ...reply.headers });
    response.end(isRaw ? reply.body : JSON.stringify(reply.body));
  }
}

export const startJira = (edition: Edition = 'cloud') => new FakeJira().start(edition);
export const ourAccount = us;
