import type { Browser, BrowserContext, Page, Request, Response } from '@playwright/test';
import { refusedStatus } from '../../../apps/sandbox/network/refusals.ts';
import { proofLimits } from '../../limits.ts';
import { pageFaults } from '../../page-faults.ts';
import { type FailedLoad, noObservations, type Visit } from '../../runs.ts';
import { sourceFile } from '../../spec/options.ts';
import { credentialHeader, type RunSettings } from '../protocol.ts';
import { isDevMessage, isDevRequest } from './dev-traffic.ts';
import { clean, note } from './notes.ts';
import { describeRequest, intercepted, watchDevTools, watchRoutes } from './routes.ts';
import { isOutdatedCode, isOwn, isWrite, trackPending } from './traffic.ts';

/** A new tab's first request comes before its frame. */
function frameOf(request: Request) {
  try {
    return request.frame();
  } catch {
    return undefined;
  }
}

const isTopDocument = (request: Request) => request.isNavigationRequest() && !frameOf(request)?.parentFrame();

/** Next.js fetches the next page, and changes the tab's address only once that has been compiled. */
const asksForPage = (request: Request) => isTopDocument(request) || 'rsc' in request.headers();

/** Dev servers answer a script or style that is missing with the app's index page. */
const isPageForCode = (response: Response) =>
  /^(script|stylesheet)$/.test(response.request().resourceType()) &&
  response.status() === 200 &&
  /^text\/html/.test(response.headers()['content-type'] ?? '') &&
  /\.(m?[jt]sx?|css|vue|svelte)$/.test(new URL(response.url()).pathname);

/** The spec itself has opened a file of code. One that the app links to has a referrer. */
const opensSource = (response: Response) =>
  response.ok() &&
  sourceFile.test(new URL(response.url()).pathname) &&
  !/html/.test(response.headers()['content-type'] ?? '') &&
  !response.request().headers().referer;

/** The status under which a loop of redirects is noted. It is the app's own answer, like an error page. */
const loopDetected = 508;

/** Watches every page of every context, also of those that the spec makes. */
export function observe(browser: Browser, { origin, session }: Pick<RunSettings, 'origin' | 'session'>) {
  const seen = { ...noObservations(), browser: `Chromium ${browser.version()}` };
  const failed = new Map<string, FailedLoad>();
  const writes: Request[] = [];
  const refused = new WeakSet<Request>();
  const headers: Promise<Record<string, string>>[] = [];
  const pending: Set<Request>[] = [];
  const arrivals = new WeakMap<Page, { url: string; at: number }>();
  const statuses = new Map<string, number>();

  const tabs = new WeakMap<Visit, Page>();

  function visit(url: string, status: number, tab?: Page) {
    statuses.set(url, status);
    // A tab may pass through another site's pages and come back, as it does to sign in.
    if (isOwn(url, origin)) seen.visits = seen.visits.filter((other) => other.own || !tab || tabs.get(other) !== tab);
    const isNew = !seen.visits.some((other) => other.url === url && other.status === status);
    const made = { url: clean(url), own: isOwn(url, origin), status };
    if (isNew) seen.visits.push(made);
    if (tab && /^https?:/.test(url) && status > 0 && status < 400) tabs.set(made, tab);
  }

  /** Only a request's last outcome counts, since apps and dev servers try again. */
  function settle(request: Request, status: number, failure?: string) {
    const [key, name] = [`${request.method()} ${request.url()}`, clean(describeRequest(request, origin))];
    const [type, own] = [request.resourceType(), isOwn(request.url(), origin)];
    failed.delete(key);
    if (isDevRequest(request.url())) return;
    const causes = { intercepted: intercepted.has(request), refused: refused.has(request) };
    if (failure) failed.set(key, { request: name, type, own, status, failure, ...causes });
    else if (type === 'script') seen.scripts += Number(own);
    else note(seen.loaded, name, proofLimits.specRequestsMax);
  }

  function watchPage(page: Page) {
    watchRoutes(page, origin, seen);
    page.on('framenavigated', (frame) => {
      const url = frame.url();
      if (frame.parentFrame()) return;
      if (!/^(https?|about|chrome-error):/.test(url)) visit(url, 200);
      if (arrivals.get(page)?.url !== url) arrivals.set(page, { url, at: Date.now() });
      if (isOwn(url, origin)) note(seen.addresses, url);
    });
    page.on('crash', () => {
      seen.pageFault = 'the page crashed';
    });
    page.on('websocket', (socket) =>
      socket.on('framereceived', ({ payload }) => {
        seen.recompiled ||= String(payload).startsWith('{"type":"full-reload"');
      }),
    );
    page.on('websocket', (socket) =>
      socket.on('framesent', ({ payload }) => {
        const isOwnSocket = isOwn(socket.url().replace(/^ws/, 'http'), origin);
        if (!isDevMessage(socket.url(), String(payload))) seen.wrote[isOwnSocket ? 'server' : 'backend'] = true;
      }),
    );
  }

  function onResponse(response: Response) {
    const [request, status] = [response.request(), response.status()];
    if (session) headers.push(request.allHeaders().catch(() => ({})));
    if (response.statusText() === refusedStatus) refused.add(request);
    seen.recompiled ||= isOutdatedCode(response) && isOwn(request.url(), origin);
    seen.sawServerError ||= status >= 500 && !isOutdatedCode(response);
    const wrongType = isPageForCode(response) ? 'answered with an HTML page' : undefined;
    settle(request, status, status >= 400 ? String(status) : wrongType);
    if (isTopDocument(request) && !response.headers().location) visit(response.url(), status, frameOf(request)?.page());
    if (isTopDocument(request) && isOwn(request.url(), origin) && opensSource(response)) {
      seen.pageFault = `${describeRequest(request, origin)} is a file of type ${response.headers()['content-type']}`;
    }
    if (status === 500 && request.resourceType() === 'script' && isOwn(request.url(), origin)) {
      seen.pageFault = `${pageFaults.uncompiled}: ${describeRequest(request, origin)} answered 500`;
    }
  }

  function watchContext(context: BrowserContext) {
    watchRoutes(context, origin, seen);
    watchDevTools(context, seen);
    pending.push(trackPending(context));
    context.pages().forEach(watchPage);
    context.on('page', watchPage);
    context.on('weberror', (event) => note(seen.pageErrors, String(event.error())));
    context.on('console', (message) => {
      note(seen.console, `${message.type()}: ${message.text()}`);
      if (message.type() === 'error') note(seen.consoleErrors, message.text());
    });
    context.on('request', (request) => {
      if (isWrite(request)) writes.push(request);
      if (asksForPage(request) && isOwn(request.url(), origin)) note(seen.addresses, request.url());
    });
    context.on('response', onResponse);
    context.on('requestfailed', (request) => {
      const failure = request.failure()?.errorText ?? 'failed';
      if (failure === 'net::ERR_ABORTED') return; // The page moved on, or this became a download.
      if (failure === 'net::ERR_HTTP_RESPONSE_CODE_FAILURE') return; // Its status is already noted.
      settle(request, 0, failure);
      if (isTopDocument(request)) visit(request.url(), failure === 'net::ERR_TOO_MANY_REDIRECTS' ? loopDetected : 0);
    });
  }

  browser.contexts().forEach(watchContext);
  browser.on('context', watchContext);

  return {
    seen,
    isLoading: () => pending.some((requests) => requests.size > 0),
    /** Where a tab is, since when, and with which status its document came. */
    locate(page: Page) {
      const url = /^chrome-error:/.test(page.url()) ? (seen.visits.at(-1)?.url ?? '') : page.url();
      return { url, arrivedAt: arrivals.get(page)?.at ?? 0, status: statuses.get(url.replace(/#.*/, '')) ?? 200 };
    },
    /** Those that were sent since the last call. */
    async readCredentials() {
      const credentials: string[] = [];
      for (const [name, value] of (await Promise.all(headers.splice(0))).flatMap((sent) => Object.entries(sent))) {
        if (credentialHeader.test(name)) note(credentials, value);
      }
      return credentials;
    },
    finish() {
      for (const request of writes.filter((write) => !intercepted.has(write))) {
        if (isOwn(request.url(), origin)) seen.wrote.server = true;
        else if (!request.failure() && !refused.has(request)) seen.wrote.backend = true;
      }
      const ownFirst = [...failed.values()].sort((a, b) => Number(b.own) - Number(a.own));
      return { ...seen, failedLoads: ownFirst.slice(0, proofLimits.specRequestsMax) };
    },
  };
}

export type Observer = ReturnType<typeof observe>;
