import type { IncomingMessage } from 'node:http';
import picomatch from 'picomatch';
import { messageOf } from '../../../lib/errors.ts';
import { sandboxLimits } from '../limits.ts';
import type { Network } from '../sandbox.ts';
import { quote } from './refusals.ts';

export type ReadOnlyRules = Pick<Network, 'graphql' | 'posts' | 'hostsSetting'>;

/** What becomes of one request to a read-only host. */
export type Decision =
  /** With `json`, that is sent in place of the request's own body. */
  { action: 'pass'; json?: string } | { action: 'answer'; json: string } | { action: 'refuse'; why: string };

const readingMethods = ['GET', 'HEAD', 'OPTIONS'];
const methodHeaders = ['x-http-method-override', 'x-http-method', 'x-method-override'];
const operationParameters = /^(query|extensions|id|doc_?id|documentId|queryId|operationId)$/i;

const allowAll = 'To allow all writes, set `backend.writes: true`.';
const refuse = (why: string): Decision => ({ action: 'refuse', why });

/** An entry is a URL, or a path on any of the hosts. Its path may have `*` and `**`. */
function isAt(entries: string[] = [], url: URL) {
  // A server may decode these, and so reach another path than the one that a `*` matched.
  if (/%2f|%5c|%2e%2e|;/i.test(url.pathname)) return false;
  const trimmed = (path: string) => path.replace(/(.)\/$/, '$1');
  return entries.some((entry) => {
    const { origin, pathname } = new URL(entry, url.origin);
    return origin === url.origin && picomatch.isMatch(trimmed(url.pathname), trimmed(pathname), { dot: true });
  });
}

async function readBody(incoming: IncomingMessage) {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of incoming) {
    size += chunk.length;
    if (size <= sandboxLimits.graphqlBytesMax) chunks.push(chunk);
  }
  if (size > sandboxLimits.graphqlBytesMax) throw new Error('It is too large for a GraphQL query.');
  return Buffer.concat(chunks).toString();
}

async function decideGraphql(incoming: IncomingMessage, url: URL): Promise<Decision> {
  const { askForText, requireQueries, requireQuery } = await import('./graphql.ts');
  const type = incoming.headers['content-type'];
  try {
    if (incoming.method !== 'POST') {
      // The text goes on as it is, so no operation in it may be a mutation.
      for (const text of url.searchParams.getAll('query')) requireQuery(text);
      return { action: 'pass' };
    }
    if ([...url.searchParams.keys()].some((name) => operationParameters.test(name)))
      throw new Error('It names an operation in its address.');
    const body = await readBody(incoming);
    const json = /json/i.test(type ?? '') ? askForText(body) : undefined;
    return json ? { action: 'answer', json } : { action: 'pass', json: requireQueries(body, type) };
  } catch (error) {
    // A parser's message quotes the body.
    const why =
      error instanceof SyntaxError || 'locations' in Object(error) ? 'It is no GraphQL query.' : messageOf(error);
    return refuse(`${why} ${allowAll}`);
  }
}

/** Many frameworks let a header or a parameter stand for the method, and some read a body as the next request. */
export async function decide(incoming: IncomingMessage, url: URL, rules: ReadOnlyRules): Promise<Decision> {
  const { method = '', headers } = incoming;
  const remedy = rules.hostsSetting ? `To allow writes, add the host to ${rules.hostsSetting}.` : allowAll;
  if (headers.upgrade) return refuse(`It opens a WebSocket, which could write. ${remedy}`);
  if (methodHeaders.some((name) => name in headers) || url.searchParams.has('_method'))
    return refuse(`It overrides its method. ${remedy}`);
  const hasBody = Boolean(headers['transfer-encoding'] || Number(headers['content-length']));
  const onlyReads = readingMethods.includes(method) && !hasBody;
  if ((onlyReads || method === 'POST') && isAt(rules.graphql, url)) return decideGraphql(incoming, url);
  if (onlyReads || (method === 'POST' && isAt(rules.posts, url))) return { action: 'pass' };
  const line = quote(`${/graphql/i.test(url.pathname) ? 'graphql' : 'posts'}: [${url.origin}${url.pathname}]`);
  const hint = `If it only reads, add ${line} to \`backend\`. `;
  return refuse((method === 'POST' && !rules.hostsSetting ? hint : '') + remedy);
}
