import type { BrowserContext, Request, TestInfo } from '@playwright/test';
import { proofLimits } from '../../limits.ts';
import { isOwn } from './traffic.ts';

/**
 * Next.js compiles a route while its first request waits. Not every route can be warmed up: one behind a sign-in that
 * the spec performs itself sends the warm-up elsewhere. So the test is given back the time for which that server keeps
 * a request waiting. Returns what ends this.
 */
export function pauseClockForCompiles(context: BrowserContext, origin: string, info: TestInfo) {
  const waiting = new Set<Request>();
  let isNext = false;
  context.on('request', (request) => {
    if (!isOwn(request.url(), origin)) return;
    isNext ||= request.url().includes('/_next/');
    waiting.add(request);
  });
  context.on('response', (response) => waiting.delete(response.request()));
  context.on('requestfailed', (request) => waiting.delete(request));

  let tickedAt = Date.now();
  const timer = setInterval(() => {
    const timeout = Math.min(info.timeout + Date.now() - tickedAt, proofLimits.compilingTestMs);
    tickedAt = Date.now();
    if (isNext && waiting.size > 0 && info.timeout > 0 && timeout > info.timeout) info.setTimeout(timeout);
  }, proofLimits.pageQuietMs);
  return () => clearInterval(timer);
}
