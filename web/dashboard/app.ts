import { setTimeout as sleep } from 'node:timers/promises';
import { getRequestListener } from '@hono/node-server';
import { Hono, type MiddlewareHandler } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { timeout } from 'hono/timeout';
import { limits } from '../../events/limits.ts';
import { messageOf, UsageError } from '../../lib/errors.ts';
import { type Access, guardResponses, requireToken } from './access.ts';
import { assets } from './assets.ts';
import { BoardCache } from './board-cache.ts';
import { commands } from './commands.ts';
import { notFound } from './files.ts';
import { metricsOf } from './metrics.ts';
import { errorPage } from './pages/layout.ts';
import type { Sources } from './sources.ts';
import { isForViewer, traceViewer } from './traces.ts';
import { views } from './views.ts';

export function dashboardListener(access: Access, sources: Sources) {
  const { runtime } = sources;
  const boardCache = new BoardCache(sources);
  const logIsSilent = () => new HTTPException(503, { message: 'The event log does not answer.' });

  /** A page may be slow to draw. It is given up only if the log does not answer either. */
  const unlessLogIsSilent: MiddlewareHandler = async (_, next) => {
    const drawn = next().then(() => 'drawn');
    const wait = () => sleep(limits.natsRequestMs, 'silent', { ref: false });
    while ((await Promise.race([drawn, wait()])) !== 'drawn') {
      const answered = runtime.log.end().catch(() => 'silent');
      if ((await Promise.race([drawn, answered, wait()])) === 'silent') throw logIsSilent();
    }
  };

  const app = new Hono({ strict: false })
    .use(guardResponses)
    .route('/assets', assets)
    // An open breaker is healthy: a restart would not close it.
    .get('/healthz', timeout(limits.natsRequestMs, logIsSilent), async (context) => {
      await runtime.log.end().catch(() => Promise.reject(logIsSilent()));
      return context.text('ok\n');
    })
    .use(requireToken(access))
    .get('*', unlessLogIsSilent)
    .get('/', (context) => context.redirect(access.scope))
    .get('/metrics', async (context) => {
      const [board, { caps }] = [await boardCache.board(), sources.settings()];
      return context.text(metricsOf(board, await boardCache.workers(board), caps, runtime.clock.now()), 200, {
        'content-type': 'text/plain; version=0.0.4; charset=utf-8',
      });
    })
    .route(access.scope.slice(0, -1), views(access, sources, boardCache))
    .route(access.scope.slice(0, -1), commands(runtime, boardCache))
    .all('*', () => Promise.reject(notFound('There is no such page.')))
    .onError((error, context) => {
      const status = error instanceof HTTPException ? error.status : error instanceof UsageError ? 400 : 500;
      if (status === 500) runtime.logger.error(`The dashboard failed: ${messageOf(error)}`);
      if (!context.req.header('accept')?.includes('text/html')) return context.text(error.message, status);
      return context.html(errorPage(error.message, context.req.path.startsWith(access.scope) && access.scope), status);
    });
  const viewer = traceViewer(access, sources.artifactStore);
  const answer: Hono['fetch'] = (request, ...rest) => (isForViewer(request) ? viewer : app).fetch(request, ...rest);
  // The service's own requests must keep Node's `Request` and `Response`.
  return getRequestListener(answer, { overrideGlobalObjects: false });
}
