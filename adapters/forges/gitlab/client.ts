import {
  Commits,
  Jobs,
  MergeRequestNotes,
  MergeRequests,
  PersonalAccessTokens,
  ProjectMembers,
  Projects,
  Users,
} from '@gitbeaker/core';
import { createRequesterFn, type RequestOptions } from '@gitbeaker/requester-utils';
import { ClassifiedError, type FailureDetail, messageOf, UsageError } from '../../../lib/errors.ts';
import { checkMayWrite } from '../../../lib/fence.ts';
import { RemoteError } from '../../../lib/git/repository.ts';
import { proxiedFetch } from '../../../lib/proxy.ts';
import { within } from '../../../lib/signals.ts';
import { shorten } from '../../../lib/text.ts';
import type { WithRemote } from '../branches.ts';
import { forgeLimits } from '../limits.ts';
import { safeUrl } from '../safe-url.ts';
import { classifyTransfer, isRefusedLogin } from '../transfer-failure.ts';
import { type GitLabSettings, tokenVariable } from './kind.ts';
import { gitlabLimits } from './limits.ts';

const outage = { kind: 'outage', service: 'forge' } as const;

/** GitLab has answered, and not with success. */
export class Refused extends ClassifiedError {
  readonly status: number;

  constructor(status: number, detail: FailureDetail, message: string) {
    super(detail, message);
    this.status = status;
  }
}

export const isStatus = (error: unknown, ...statuses: number[]) =>
  error instanceof Refused && statuses.includes(error.status);

/** For a call that lists. */
export const everyPage = { perPage: 100, maxPages: gitlabLimits.pagesMax };

function classify(status: number, retryAfter: string | undefined): FailureDetail {
  const until = Date.now() + (Number(retryAfter) * 1000 || forgeLimits.limitWaitMs);
  if (status === 429) return { kind: 'limit', service: 'forge', until };
  if (status >= 500 || status === 408) return outage;
  if (status === 401 || status < 400) return { kind: 'fatal' };
  // A 403 or 404 may be about one merge request. Whoever reads the project itself knows better.
  return { kind: status === 409 ? 'retryable' : 'permanent' };
}

export type GitLab = ReturnType<typeof connect>;

/** Throws `UsageError` without a token. Makes no request. Whatever goes wrong later is a `ClassifiedError`. */
export function connect(settings: GitLabSettings, env: NodeJS.ProcessEnv) {
  const host = safeUrl('url', settings.url);
  const token = env[tokenVariable]?.trim() ?? '';
  if (!/^\S+$/.test(token))
    throw new UsageError(`Set ${tokenVariable} to an access token: see docs/connect-your-services.md.`);
  const basic = Buffer.from(`oauth2:${token}`).toString('base64');
  const hide = (text: string) => text.replaceAll(token, '[hidden]').replaceAll(basic, '[hidden]');
  const remedy = `Check forge.url, forge.repository and ${tokenVariable}, which may have expired.`;

  // The library's own transport would repeat a write after a 502, and knows no proxy and no signal of ours.
  async function send(endpoint: string, options: RequestOptions, signal: AbortSignal) {
    const { method, body, prefixUrl = '', searchParams } = options;
    if (method !== 'GET') await checkMayWrite(signal);
    const url = `${prefixUrl.replace(/\/$/, '')}/${endpoint}${searchParams ? `?${searchParams}` : ''}`;
    const { status, headers, text } = await within(gitlabLimits.requestMs, signal, async (limited) => {
      const init = { method, headers: options.headers, body: body as string | undefined, signal: limited };
      const response = await proxiedFetch(url, { ...init, redirect: 'manual' });
      return { status: response.status, headers: Object.fromEntries(response.headers), text: await response.text() };
    }).catch((error) => {
      signal.throwIfAborted();
      throw new ClassifiedError(outage, hide(`GitLab cannot be reached: ${error.cause?.code ?? messageOf(error)}`));
    });

    const isJson = headers['content-type']?.includes('json');
    if (status >= 300) {
      const detail = classify(status, headers['retry-after']);
      const said = `GitLab answered ${status}${isJson ? `: ${shorten(hide(text), 1000)}` : '.'}`;
      throw new Refused(status, detail, detail.kind === 'fatal' ? `${said} ${remedy}` : said);
    }
    if (status === 204 || endpoint.endsWith('/trace')) return { status, headers, body: text };
    if (!isJson) throw new ClassifiedError(outage, `${host} answered, but not as GitLab's API does.`);
    return { status, headers, body: JSON.parse(text) };
  }

  function api(signal: AbortSignal) {
    const requesterFn = createRequesterFn(
      async (_, options) => options,
      (endpoint, options = {}) => send(endpoint, options, signal),
    );
    const options = { host, token, requesterFn, queryTimeout: null, rateLimits: {} };
    return {
      commits: new Commits(options),
      jobs: new Jobs(options),
      members: new ProjectMembers(options),
      mergeRequests: new MergeRequests(options),
      notes: new MergeRequestNotes(options),
      projects: new Projects(options),
      tokens: new PersonalAccessTokens(options),
      users: new Users(options),
    };
  }

  const withRemote: WithRemote = (transfer) =>
    transfer({ url: `${host}/${settings.repository}.git`, authorization: `Basic ${basic}` }).catch((error) => {
      if (!(error instanceof RemoteError)) throw error;
      const said = hide(error.message);
      if (isRefusedLogin(said)) throw new ClassifiedError({ kind: 'fatal' }, `${said}\n${remedy}`);
      throw new ClassifiedError(classifyTransfer(said), said);
    });

  let account: { id: number; username: string; email: string } | undefined;
  async function readAccount(signal: AbortSignal) {
    if (account) return account;
    const { id, username, commit_email, email } = await api(signal).users.showCurrentUser();
    account = { id, username, email: String(commit_email ?? email) };
    return account;
  }

  const readProject = (signal: AbortSignal) =>
    api(signal)
      .projects.show(settings.repository)
      .catch((error) => {
        throw isStatus(error, 403, 404) ? new ClassifiedError({ kind: 'fatal' }, `${error.message} ${remedy}`) : error;
      });

  /** Anyone who can sign in can read an internal project. */
  const isPublic = async (signal: AbortSignal) => (await readProject(signal)).visibility !== 'private';

  /** Gives null if reading about one merge request fails. It throws only if the project cannot be read either. */
  const unlessUnreadable = <T>(signal: AbortSignal, read: () => Promise<T>) =>
    read().catch(async (error) => {
      if (!(error instanceof ClassifiedError) || error.detail.kind === 'limit') throw error;
      await readProject(signal);
      return null;
    });

  /** Whether a user is at least a Developer, directly or through a group. */
  const mayPush = (userId: number, signal: AbortSignal) =>
    api(signal)
      .members.show(settings.repository, userId, { includeInherited: true })
      .then(
        (member) => member.access_level >= 30,
        (error) => (isStatus(error, 404) ? false : Promise.reject(error)),
      );

  return {
    settings,
    project: settings.repository,
    api,
    withRemote,
    readAccount,
    readProject,
    isPublic,
    unlessUnreadable,
    mayPush,
  };
}

/** A merge request's own number is only unique in its project. */
export const toId = ({ project_id, iid }: { project_id: number; iid: number }) => `${project_id}!${iid}`;

/** Null for the id of another forge. */
export function fromId(id: string): [project: number, iid: number] | null {
  const [, project, iid] = /^(\d+)!(\d+)$/.exec(id) ?? [];
  return project && iid ? [Number(project), Number(iid)] : null;
}
