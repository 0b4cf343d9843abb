import { setTimeout as sleep } from 'node:timers/promises';
import { graphql } from '@octokit/graphql';
import { request } from '@octokit/request';
import pLimit from 'p-limit';
import type { ClassifiedError } from '../../../lib/errors.ts';
import { checkMayWrite } from '../../../lib/fence.ts';
import { proxiedFetch } from '../../../lib/proxy.ts';
import { within } from '../../../lib/signals.ts';
import { apiFailure, type Failure, failure, type GraphError, outage } from './failures.ts';
import type { Identity } from './identity.ts';
import { githubLimits, type Timing } from './limits.ts';
import type { Settings } from './settings.ts';

type Variables = Record<string, unknown>;
type Send<T> = (options: { baseUrl: string; headers: { authorization: string }; request: object }) => Promise<T>;

export type Client = ReturnType<typeof apiClient>;

/** GitHub's API. Whatever goes wrong leaves here as a `ClassifiedError`, or as the signal's reason. */
export function apiClient(settings: Settings, identity: Identity, timing: Timing) {
  // GitHub bans a client that keeps asking while it is limited.
  let held: { until: number; failure: ClassifiedError } | undefined;

  const once = <T>(send: Send<T>, token: string, signal: AbortSignal) =>
    within(timing.requestMs, signal, async (limited) => {
      const headers = { authorization: `token ${token}` };
      const answer = await send({
        baseUrl: settings.apiUrl,
        headers,
        request: { signal: limited, fetch: proxiedFetch },
      });
      if (typeof answer !== 'object' || !answer)
        throw failure(outage, 'GitHub answered with something other than data.');
      return answer;
    });

  async function call<T>(send: Send<T>, signal: AbortSignal): Promise<T> {
    if (held && Date.now() < held.until) throw held.failure;
    const isRefusal = (error: unknown) => (error as Failure).status === 401;
    try {
      return await identity.withToken((token) => once(send, token, signal), { signal, fresh: false, isRefusal });
    } catch (error) {
      signal.throwIfAborted();
      const { detail, message } = apiFailure(error);
      const found =
        'service' in detail ? failure({ ...detail, service: settings.service }, message) : apiFailure(error);
      if (found.detail.kind === 'limit') held = { until: found.detail.until, failure: found };
      throw found;
    }
  }

  const query = <T>(text: string, variables: Variables, signal: AbortSignal) =>
    call((options) => graphql<T>(text, { ...variables, ...options }), signal);

  /** For a query of many things, where an error in one of them need not lose the others. */
  const queryEach = <T>(text: string, variables: Variables, signal: AbortSignal) =>
    call(async (options) => {
      try {
        const data = await graphql<T>(text, { ...variables, ...options });
        return data && { data, errors: [] as GraphError[] };
      } catch (error) {
        const { data, errors } = error as Failure;
        if (!data || !errors?.every(({ path }) => path) || apiFailure(error).detail.kind === 'limit') throw error;
        return { data: data as T, errors };
      }
    }, signal);

  const inTurn = pLimit(1);
  let lastWriteAt = Number.NEGATIVE_INFINITY;
  const spaced = <T>(signal: AbortSignal, write: () => Promise<T>) =>
    inTurn(async () => {
      await sleep(Math.max(0, lastWriteAt + timing.pauseMs - performance.now()));
      await checkMayWrite(signal);
      return write().finally(() => {
        lastWriteAt = performance.now();
      });
    });

  /** Runs a mutation by name, and gives the `fields` of its answer. */
  async function mutate<T>(name: string, input: Variables, signal: AbortSignal, fields = 'clientMutationId') {
    const type = `${name.charAt(0).toUpperCase()}${name.slice(1)}Input`;
    const text = `mutation($input: ${type}!) { ${name}(input: $input) { ${fields} } }`;
    return (await spaced(signal, () => query<Record<string, T>>(text, { input }, signal)))[name] as T;
  }

  const inRepository = (method: string, path: string, parameters: Variables, signal: AbortSignal) =>
    call(
      (options) => request(`${method} /repos/${settings.repository}/${path}`, { ...parameters, ...options }),
      signal,
    );

  return {
    query,
    queryEach,
    mutate,
    /** The REST API under the repository, for the little that GraphQL lacks. */
    get: async <T>(path: string, parameters: Variables, signal: AbortSignal) => {
      const { data } = await inRepository('GET', path, parameters, signal);
      if (typeof data !== 'object') throw failure(outage, 'GitHub answered with something other than data.');
      return data as T;
    },
    /** For a job's log. GitHub sends us on to another host, and `fetch` leaves the token behind. */
    getText: async (path: string, signal: AbortSignal) => {
      const { data } = await inRepository('GET', path, {}, signal);
      return typeof data === 'string' ? data : new TextDecoder().decode(data);
    },
    post: (path: string, signal: AbortSignal) => spaced(signal, () => inRepository('POST', path, {}, signal)),
  };
}

export interface Page<T> {
  pageInfo: { hasNextPage: boolean; endCursor: string | null };
  nodes: (T | null)[];
}

/** A paged list on some type of node, such as the comments of a pull request. */
export interface List<T> {
  /** The selection of its first page. */
  first: string;
  /** Every item or at least the first `most`, starting from a first page that another query has brought, or from nothing. */
  all(client: Client, id: string, signal: AbortSignal, page?: Page<T> | null, most?: number): Promise<T[]>;
}

export function list<T>(type: string, field: string, parameters: string, fields: string): List<T> {
  const selection = (more: string) =>
    `${field}(${parameters}${more}) { pageInfo { hasNextPage endCursor } nodes { ${fields} } }`;
  const text = `query($id: ID!, $after: String) { node(id: $id) { ... on ${type} { page: ${selection(', after: $after')} } } }`;
  return {
    first: selection(''),
    async all(client, id, signal, start, most = Infinity) {
      const read = async (after: string | null) =>
        (await client.query<{ node: { page: Page<T> | null } }>(text, { id, after }, signal)).node.page;
      const items: T[] = [];
      let page = start === undefined ? await read(null) : start;
      for (let count = 1; page; count++) {
        items.push(...page.nodes.filter((node) => node !== null));
        if (!page.pageInfo.hasNextPage || items.length >= most) break;
        if (count === githubLimits.pagesMax) {
          throw failure({ kind: 'permanent' }, `GitHub lists more than ${count} pages of ${field}.`);
        }
        page = await read(page.pageInfo.endCursor);
      }
      return items;
    },
  };
}
