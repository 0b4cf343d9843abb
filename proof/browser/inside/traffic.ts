import type { BrowserContext, Request, Response } from '@playwright/test';
import { isDevRequest } from './dev-traffic.ts';

export const codeTypes = ['document', 'script', 'stylesheet'];

export const isWrite = (request: Request) =>
  !['GET', 'HEAD', 'OPTIONS'].includes(request.method()) && !isDevRequest(request.url());

/** Vite's answer for a dependency that it has bundled anew since the page loaded. */
export const isOutdatedCode = (response: Response) =>
  response.status() === 504 && response.request().resourceType() === 'script';

/** Whether an address is the app's: on its origin, or on a subdomain of it. */
export function isOwn(url: string, origin: string) {
  const other = URL.canParse(url) ? new URL(url).origin : '';
  const { protocol, host } = new URL(origin);
  return other === origin || (other.startsWith(protocol) && other.endsWith(`.${host}`));
}

/** Keeps the set of requests that are under way. Data may stream for ever, so only code is followed to its end. */
export function trackPending(context: BrowserContext) {
  const pending = new Set<Request>();
  context.on('request', (request) => pending.add(request));
  context.on('requestfailed', (request) => pending.delete(request));
  context.on('requestfinished', (request) => pending.delete(request));
  context.on('response', (response) => {
    if (!codeTypes.includes(response.request().resourceType()) || !response.ok()) pending.delete(response.request());
  });
  return pending;
}
