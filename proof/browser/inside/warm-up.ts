import { setTimeout as sleep } from 'node:timers/promises';
import type { Browser, Page, Request } from '@playwright/test';
import { proofLimits } from '../../limits.ts';
import type { RunSettings } from '../protocol.ts';
import { restoreSessionStorage } from './launch.ts';
import { codeTypes, isOutdatedCode, isOwn, isWrite, trackPending } from './traffic.ts';

/** Resolves once the server has sent all the code that the page asked for. A call for data may be a long poll. */
async function load(page: Page, url: string, pending: Set<Request>, origin: string) {
  pending.clear();
  const startedAt = Date.now();
  // What is wrong with a route is for the test to find.
  await page.goto(url, { timeout: 0 }).catch(() => {});
  // A page that was slow to load is also slow to ask for the next part of its code.
  const quietMs = Math.max(proofLimits.warmUpQuietMs, (Date.now() - startedAt) / 10);
  let [codeSeenAt, anySeenAt] = [Date.now(), Date.now()];
  while (!page.isClosed() && Date.now() - anySeenAt < quietMs && Date.now() - codeSeenAt < proofLimits.warmUpDataMs) {
    await sleep(proofLimits.specPollMs);
    // While the page runs its code it asks for nothing, and has not finished either.
    const askedAt = Date.now();
    await page.evaluate('0').catch(() => {});
    const busyMs = Date.now() - askedAt;
    [codeSeenAt, anySeenAt] = [codeSeenAt + busyMs, anySeenAt + busyMs];
    const own = [...pending].filter((request) => isOwn(request.url(), origin));
    if (own.length > 0) anySeenAt = Date.now();
    if (own.some((request) => codeTypes.includes(request.resourceType()))) codeSeenAt = Date.now();
  }
}

/** Has the dev server compile these routes, in a context that the test never sees and that sends no write. */
export async function warmUp(browser: Browser, { origin, session, warmUp: routes }: RunSettings) {
  if (routes.length === 0) return { isOutdated: false };
  const options = { storageState: session?.storageState, ignoreHTTPSErrors: true, serviceWorkers: 'block' } as const;
  const context = await browser.newContext(options);
  await restoreSessionStorage(context, origin, session);
  await context.route('**', (route) => (isWrite(route.request()) ? route.abort() : route.continue()).catch(() => {}));
  // The dev server may tell the page to reload. What the page says is dropped.
  await context.routeWebSocket(/./, (socket) => {
    if (isOwn(socket.url().replace(/^ws/, 'http'), origin)) socket.connectToServer();
    socket.onMessage(() => {});
  });
  const pending = trackPending(context);
  const page = await context.newPage();
  let isOutdated = false;
  context.on('response', (response) => {
    // A new document is the reload that outdated code calls for.
    isOutdated = isOutdatedCode(response) || (isOutdated && !response.request().isNavigationRequest());
  });
  async function loadAll() {
    for (let round = 0; round === 0 || (isOutdated && round < proofLimits.warmUpRoundsMax); round++) {
      isOutdated = false;
      for (const route of routes) await load(page, origin + route, pending, origin);
    }
  }
  await Promise.race([loadAll(), sleep(proofLimits.warmUpMs, null, { ref: false })]);
  await context.close();
  return { isOutdated };
}
