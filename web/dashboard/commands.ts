import { Hono } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { operator } from '../../actors/operator.ts';
import type { Runtime } from '../../actors/runtime/runtime.ts';
import { Board } from '../../projections/board.ts';
import type { BoardCache } from './board-cache.ts';
import { dashboardLimits } from './limits.ts';
import { rowOf } from './ticket-view.ts';

// Hono's own limit fails on a chunked body, unless its server may replace the global `Request`.
async function readForm({ body }: Request) {
  let received = Buffer.alloc(0);
  for await (const chunk of body ?? []) {
    received = Buffer.concat([received, chunk]);
    if (received.length > dashboardLimits.formBytesMax) {
      throw new HTTPException(413, { message: 'That is too long. Put it in the ticket instead.' });
    }
  }
  return new URLSearchParams(received.toString());
}

/** The operator's commands. Each answers with a sentence. The page's banners say the rest. */
export function commands(runtime: Runtime, boardCache: BoardCache) {
  const system = operator(runtime, () => boardCache.board());
  return new Hono()
    .post('/pause', (context) => system.pause().then(() => context.text('Paused.')))
    .post('/resume', (context) => system.resume().then(() => context.text('Resumed.')))
    .post('/breaker/reset', async (context) => context.text(await system.resetBreaker()))
    .post('/tickets/:id/:command{(?:retry|cancel|answer)}', async (context) => {
      const board = await boardCache.board();
      const row = rowOf(board, context.req.param('id'));
      // Two tickets can have one key, and a button means the ticket on its page.
      const own = operator(runtime, async () => new Board(board.overview, [row]));
      const command = context.req.param('command') as 'retry' | 'cancel' | 'answer';
      const text = (await readForm(context.req.raw)).get('text') ?? '';
      return context.text(await own[command](row.key, text));
    });
}
