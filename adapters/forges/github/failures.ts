import { ClassifiedError, type FailureDetail, messageOf } from '../../../lib/errors.ts';
import { forgeLimits } from '../limits.ts';
import { classifyTransfer } from '../transfer-failure.ts';

export interface GraphError {
  message: string;
  type?: string;
  path?: (string | number)[];
  extensions?: { code?: string };
}

type Headers = Record<string, string | undefined>;

/** What Octokit throws. It holds the request and so the token, and must never leave this adapter. */
export interface Failure {
  status?: number;
  errors?: GraphError[];
  data?: unknown;
  headers?: Headers;
  response?: { headers?: Headers };
}

export const outage = { kind: 'outage', service: 'forge' } as const;

// A server or a proxy may quote what we sent: a token, the App's JWT, or git's base64 form of a token.
const credential = /(gh[opsu]_|github_pat_|eyJ|eC1hY2Nlc3MtdG9rZW46)[\w.+/=-]+/g;

export const failure = (detail: FailureDetail, message: string) =>
  new ClassifiedError(detail, message.replace(credential, '[hidden]'));

/** The App's key or the token is wrong or has been revoked. Nothing tells the two apart. */
export class CredentialRefused extends ClassifiedError {}

export const isKind = (error: unknown, ...kinds: FailureDetail['kind'][]): error is ClassifiedError =>
  error instanceof ClassifiedError && kinds.includes(error.detail.kind);

function limit(headers: Headers) {
  const now = Date.now();
  const reset = headers['x-ratelimit-remaining'] === '0' && Number(headers['x-ratelimit-reset']) * 1000;
  const until = now + Number(headers['retry-after']) * 1000 || reset || now + forgeLimits.limitWaitMs;
  return failure({ kind: 'limit', service: 'forge', until }, "GitHub's rate limit is reached.");
}

const saysLimit = (message: string) => /rate limit|submitted too quickly/i.test(message);

export function apiFailure(error: unknown): ClassifiedError {
  if (error instanceof ClassifiedError) return error;
  const { status = 500, errors, headers, response } = error as Failure;
  if (errors) return graphFailure(errors, headers ?? {});

  const said = messageOf(error);
  const sent = response?.headers ?? {};
  const isLimit = saysLimit(said) || sent['retry-after'] || sent['x-ratelimit-remaining'] === '0';
  if (status === 429 || (status === 403 && isLimit)) return limit(sent);
  const reason = /^\s*</.test(said) ? 'a web page' : said;
  if (!response) return failure(outage, `GitHub cannot be reached: ${reason}`);
  // A 401 gets this far only for a token that GitHub has just issued, so the App's credentials are alive.
  const detail = status >= 500 || status === 408 || status === 401 ? outage : ({ kind: 'fatal' } as const);
  return failure(detail, `GitHub answered ${status}: ${reason}`);
}

function graphFailure(errors: GraphError[], headers: Headers) {
  const any = (matches: (error: GraphError) => unknown) => errors.some(matches);
  const said = `GitHub refused: ${errors.map((error) => error.message).join(' ')}`;
  if (any(({ type, message }) => type?.startsWith('RATE_LIMIT') || saysLimit(message))) return limit(headers);
  // One locked conversation says nothing of our permissions.
  if (any(({ message }) => /is locked/i.test(message))) return failure({ kind: 'permanent' }, said);
  if (any(({ type, path }) => type === 'FORBIDDEN' || (type === 'NOT_FOUND' && path?.join() === 'repository'))) {
    return failure(
      { kind: 'fatal' },
      `${said} Check forge.repository, and the permissions in docs/connect-your-services.md.`,
    );
  }
  if (any(({ extensions }) => extensions?.code === 'undefinedField')) {
    return failure({ kind: 'fatal' }, `${said} This version of GitHub may be too old.`);
  }
  const says = (pattern: RegExp) => any(({ type, message }) => pattern.test(`${type} ${message}`));
  if (says(/^(INTERNAL|SERVICE_UNAVAILABLE|UNAVAILABLE)|went wrong|\stime(d|s)? ?out|in time|try again/i))
    return failure(outage, said);
  // Just after a push, the API may not see the branch yet.
  return failure(
    { kind: says(/^STALE_DATA|sha can't be blank|ref must be a branch/i) ? 'retryable' : 'permanent' },
    said,
  );
}

/** With no terminal to ask for a password, this is all that git says of a 401. */
export const isUnauthorized = (said: string) => /could not read Username|Authentication failed/.test(said);

export const isForbidden = (said: string) => /returned error: 40[34]|repository '.*' not found/.test(said);

export function gitFailure(said: string): ClassifiedError {
  if (isUnauthorized(said)) return failure(outage, 'GitHub refused, for git, a token that it had just issued.');
  if (isForbidden(said) || said.includes('returned error: 30')) {
    return failure({ kind: 'fatal' }, `${said}\nCheck forge.repository, forge.gitUrl and the Contents permission.`);
  }
  return failure(classifyTransfer(said), said);
}
