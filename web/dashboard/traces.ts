import { createHmac } from 'node:crypto';
import { join } from 'node:path';
import { serveStatic } from '@hono/node-server/serve-static';
import { type Context, Hono } from 'hono';
import { HTTPException } from 'hono/http-exception';
import type { ArtifactStore } from '../../events/artifacts.ts';
import { findPlaywright } from '../../proof/browser/inside-program.ts';
import { type Access, isSameSecret } from './access.ts';
import { notFound, readArtifact, sendArtifact } from './files.ts';

/**
 * A trace holds the app's own HTML, which Playwright's viewer shows from a service worker, so a sandbox cannot confine it.
 * It gets a host of its own instead, on which there is no dashboard and no cookie. Browsers resolve this one to loopback
 * by themselves, so it works on the dashboard's port, also through a tunnel or into a container.
 */
const viewerHost = 'issue-fixer-trace.localhost';

const viewerPolicy = "default-src 'self' 'unsafe-inline' data: blob:; form-action 'none'; frame-ancestors 'self'";

export const isForViewer = (request: Request) => new URL(request.url).hostname === viewerHost;

/** Lets whoever has it read that one trace. */
const sign = ({ token }: Access, id: string, hash: string) =>
  createHmac('sha256', token).update(`${hash} ${id}`).digest('base64url');

/** Sends someone who has the token on to the viewer. */
export function openInViewer(context: Context, access: Access, id: string, hash: string) {
  const { hostname, port } = new URL(context.req.url);
  if (!['127.0.0.1', 'localhost', '[::1]'].includes(hostname)) {
    const message =
      `The trace viewer needs the dashboard on loopback, and this is ${hostname}. Reach it through "ssh -L", ` +
      'or download the trace and run "npx playwright show-trace" on it.';
    throw new HTTPException(400, { message });
  }
  const origin = `http://${viewerHost}:${port}`;
  const trace = `${origin}/traces/${Buffer.from(id).toString('base64url')}/${hash}/${sign(access, id, hash)}/trace.zip`;
  return context.redirect(`${origin}/index.html?${new URLSearchParams({ trace })}`);
}

/** All that is served on the viewer's host. */
export const traceViewer = (access: Access, artifactStore: ArtifactStore) =>
  new Hono()
    .use((context, next) => {
      context.header('content-security-policy', viewerPolicy);
      context.header('referrer-policy', 'no-referrer');
      context.header('x-content-type-options', 'nosniff');
      return next();
    })
    .get('/traces/:id/:hash/:signature/trace.zip', async (context) => {
      const { hash, signature } = context.req.param();
      const id = Buffer.from(context.req.param('id'), 'base64url').toString();
      if (!isSameSecret(signature, sign(access, id, hash))) throw notFound("Open this trace from its ticket's page.");
      context.header('cache-control', 'no-store');
      return sendArtifact(context, 'trace.zip', await readArtifact(artifactStore, id, hash));
    })
    .get('*', serveStatic({ root: join(findPlaywright().core, 'lib', 'vite', 'traceViewer') }));
