import type { BrowserContext, Page, Request, Route } from '@playwright/test';
import type { Observations } from '../../runs.ts';
import { note } from './notes.ts';
import { codeTypes, isOwn } from './traffic.ts';

type Handler = Parameters<Page['route']>[1];

const data = ['xhr', 'fetch', 'eventsource'];
const harmlessCommands = /^(Emulation|Performance|Input|HeapProfiler)\.|^Network\.(enable|emulate|setCacheDisabled)/;

/** Requests that the spec answered or blocked, and that so reached no server. */
export const intercepted = new WeakSet<Request>();

export function describeRequest(request: Request, origin: string) {
  const url = new URL(request.url());
  return `${request.method()} ${url.origin === origin ? '' : isOwn(url.href, origin) ? `//${url.hostname}` : url.origin}${url.pathname}`;
}

function watchRoute(route: Route, origin: string, seen: Observations) {
  const request = route.request();
  const [url, name] = [request.url(), describeRequest(request, origin)];
  const isCode = codeTypes.includes(request.resourceType());
  const madeUp = () => note(isCode ? seen.replaced : seen.invented, name);
  const { fulfill, abort } = route;

  route.fulfill = (options = {}) => {
    const { response, ...changes } = options;
    // Passing on the server's own answer, late, is how a spec stages a race.
    if (isCode || response?.url() !== url || Object.keys(changes).length > 0) madeUp();
    if (!response) intercepted.add(request);
    return fulfill.call(route, options);
  };
  route.abort = (reason) => {
    if (isCode ? isOwn(url, origin) : data.includes(request.resourceType())) madeUp();
    intercepted.add(request);
    return abort.call(route, reason);
  };
  for (const method of ['continue', 'fallback', 'fetch'] as const) {
    const original: (options?: object) => unknown = route[method].bind(route);
    const watched = (options: { url?: string; method?: string; postData?: unknown } = {}) => {
      if ((options.url ?? url) !== url || options.method || options.postData) madeUp();
      return original(options);
    };
    Object.assign(route, { [method]: watched });
  }
  return route;
}

/** Notes every answer that the spec's own routes make up. */
export function watchRoutes(target: Page | BrowserContext, origin: string, seen: Observations) {
  const watchers = new WeakMap<Handler, Handler>();
  const { route, unroute, routeWebSocket } = target;
  target.route = (url, handler, options) => {
    const watcher: Handler =
      watchers.get(handler) ?? ((given, request) => handler(watchRoute(given, origin, seen), request));
    watchers.set(handler, watcher);
    return route.call(target, url, watcher, options);
  };
  target.unroute = (url, handler) => unroute.call(target, url, handler && watchers.get(handler));
  target.routeWebSocket = (url, handler) =>
    routeWebSocket.call(target, url, (socket) => {
      note(seen.invented, `WebSocket ${new URL(socket.url()).pathname}`);
      return handler(socket);
    });
}

const unwatched = new WeakMap<BrowserContext, BrowserContext['newCDPSession']>();

/** A session for our own use, which is not held against the spec. */
export function openDevTools(page: Page) {
  const context = page.context();
  return (unwatched.get(context) ?? context.newCDPSession).call(context, page);
}

/** The DevTools protocol can slow a page down, which is useful, and also rewrite it. */
export function watchDevTools(context: BrowserContext, seen: Observations) {
  const open = context.newCDPSession.bind(context);
  unwatched.set(context, open);
  context.newCDPSession = async (page) => {
    const session = await open(page);
    const send = session.send.bind(session);
    session.send = (method, params) => {
      if (!harmlessCommands.test(method)) note(seen.replaced, `the page, through ${method}`);
      return send(method, params);
    };
    return session;
  };
}
