import { timingSafeEqual } from 'node:crypto';
import type { Context, MiddlewareHandler } from 'hono';
import { getCookie, setCookie } from 'hono/cookie';
import { HTTPException } from 'hono/http-exception';
import { hashOf } from '../../events/artifacts.ts';
import { dashboardLimits } from './limits.ts';

export interface Access {
  token: string;
  /**
   * The path that every page is under, such as `/3f9a0c41d2e7/`. Browsers send a host's cookies to all of its ports,
   * so a cookie for `/` would reach every dev server on this machine. One for a path that they cannot guess does not.
   */
  scope: string;
}

const cookie = 'issue-fixer';

export const isSameSecret = (given: string, secret: string) =>
  timingSafeEqual(Buffer.from(hashOf(given)), Buffer.from(hashOf(secret)));

/** Another port of this host is the same site, so `SameSite` would let it through. */
function isFromOwnPage({ req }: Context) {
  const site = req.header('sec-fetch-site');
  // Browsers send that header only to loopback and over HTTPS.
  return site ? site === 'same-origin' : URL.parse(req.header('origin') ?? '')?.host === req.header('host');
}

/** Scripts show the token in a header. A browser brings it once in the address, and from then on in a cookie. */
export function requireToken({ token, scope }: Access): MiddlewareHandler {
  const isToken = (given = '') => isSameSecret(given, token);
  return (context, next) => {
    const { req } = context;
    if (isToken(req.header('authorization')?.replace(/^Bearer /i, ''))) return next();
    if (isToken(req.query('token'))) {
      const maxAge = dashboardLimits.cookieMs / 1000;
      setCookie(context, cookie, token, { path: scope, httpOnly: true, sameSite: 'Lax', maxAge });
    } else if (!isToken(getCookie(context, cookie))) {
      context.header('www-authenticate', 'Bearer');
      const message = 'This needs the token. Run "issue-fixer status", and open the link that it gives.';
      throw new HTTPException(401, { message });
    }
    if (req.method === 'GET' || req.method === 'HEAD' || isFromOwnPage(context)) return next();
    const message = 'Commands come only from the dashboard\'s own pages, or with "Authorization: Bearer TOKEN".';
    throw new HTTPException(403, { message });
  };
}

const pagePolicy =
  "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; media-src 'self'; connect-src 'self'; " +
  "form-action 'self'; base-uri 'self'; frame-ancestors 'none'";

/** Whatever it holds, an artifact has no origin, runs nothing and loads nothing. */
export const artifactPolicy = "sandbox; default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'";

export const guardResponses: MiddlewareHandler = (context, next) => {
  context.header('content-security-policy', pagePolicy);
  context.header('cache-control', 'no-store');
  context.header('x-content-type-options', 'nosniff');
  context.header('referrer-policy', 'same-origin');
  context.header('cross-origin-resource-policy', 'same-origin');
  return next();
};
