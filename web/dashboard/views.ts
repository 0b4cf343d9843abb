import { basename } from 'node:path';
import { type Context, Hono } from 'hono';
import { blockerOf } from '../../actors/steps/gate.ts';
import { ArtifactTree } from '../../events/artifact-tree.ts';
import { hashOf } from '../../events/artifacts.ts';
import { auditorId } from '../../events/audit.ts';
import { isAuditing } from '../../machines/auditor/machine.ts';
import { shared } from '../../machines/machines.ts';
import type { Board, Row } from '../../projections/board.ts';
import type { Access } from './access.ts';
import type { BoardCache } from './board-cache.ts';
import { notFound, readArtifact, sendArtifact, sendReport } from './files.ts';
import { auditsPage, reportsIn } from './pages/audits.ts';
import { backtestsPage } from './pages/backtests.ts';
import { boardPage } from './pages/board.ts';
import { layout, type Page } from './pages/layout.ts';
import { stepPage } from './pages/step.ts';
import { ticketPage, unreadableTicketPage } from './pages/ticket.ts';
import { ticketsPage } from './pages/tickets.ts';
import type { Sources } from './sources.ts';
import { loadTicketView, rowOf } from './ticket-view.ts';
import { openInViewer } from './traces.ts';

/** Everything that only reads. */
export function views(access: Access, sources: Sources, boardCache: BoardCache) {
  const { runtime, artifactStore, liveSteps, settings } = sources;
  const { scope } = access;
  const repository = basename(sources.repository);

  /** An open page keeps asking for itself. It is drawn again only if `basis`, or the state of the system, has changed. */
  const view =
    (basis: (board: Board, context: Context) => unknown, draw: (board: Board, context: Context) => Promise<Page>) =>
    async (context: Context) => {
      const board = await boardCache.board();
      const { breaker } = board.overview;
      const version = `"${hashOf(JSON.stringify([performance.timeOrigin, breaker, settings(), await basis(board, context)]))}"`;
      context.header('etag', version);
      if (context.req.header('if-none-match') === version) return context.body(null, 304);
      return context.html(layout(await draw(board, context), { scope, repository, ...settings(), breaker, version }));
    };
  // Holds lapse and days turn without an event.
  const everything = ({ overview }: Board) => [overview.seq, new Date(runtime.clock.now()).getMinutes()];
  const nothing = () => null;
  const ticket = (board: Board, { req }: Context) => rowOf(board, req.param('id') ?? '');
  const readLive = async ({ id, step, running }: Row) => (running ? liveSteps.read(id, step) : null);
  const ticketAndLive = async (board: Board, context: Context) => {
    const row = ticket(board, context);
    return [row, await readLive(row)];
  };

  const auditor = async () =>
    (await boardCache.readEntries('auditor', shared)).filter((entry) => entry.actor === 'auditor');
  const auditOutlook = ({ overview }: Board) => ({
    now: runtime.clock.now(),
    isScheduled: settings().schedulesAudits,
    blocker: blockerOf(overview.breaker, ['store', 'agent', 'budget'], runtime.clock.now())?.reason ?? null,
  });

  async function readAuditReport(cycle: string) {
    const report = reportsIn(await auditor()).find(({ context }) => String(context.cycle) === cycle);
    if (!report) throw notFound(`There is no report of an audit ${cycle}.`);
    if (isAuditing(report.state)) return sources.draftAudit(report.context, 'The audit has not got to it yet.');
    const artifacts = await ArtifactTree.open(artifactStore, auditorId, report.context.artifacts);
    return String(await artifacts.require('report/report.html'));
  }

  return new Hono()
    .get(
      '/',
      view(
        async (board) => [everything(board), await boardCache.workers(board)],
        async (board) => boardPage(board, await boardCache.workers(board), settings().caps, runtime.clock.now()),
      ),
    )
    .get(
      '/tickets',
      view(everything, async (board, { req }) => ticketsPage(board, req.query())),
    )
    .get(
      '/tickets/:id',
      view(ticketAndLive, async (board, context) => {
        const row = ticket(board, context);
        const history = await boardCache.history(row);
        if (!history.some(({ actor }) => actor === 'issue')) return unreadableTicketPage(row);
        const shown = await loadTicketView(artifactStore, history, context.req.query('event'));
        return ticketPage(shown, board.overview.breaker, shown.isNow ? await readLive(row) : null);
      }),
    )
    .get(
      '/tickets/:id/steps/:number',
      view(ticketAndLive, async (board, context) => {
        const now = await loadTicketView(artifactStore, await boardCache.history(ticket(board, context)));
        return stepPage(now, context.req.param('number') ?? '', liveSteps);
      }),
    )
    .get('/tickets/:id/files/:hash{[0-9a-f]+}/:name', async (context) => {
      const { id, hash, name } = context.req.param();
      return sendArtifact(context, name, await readArtifact(artifactStore, id, hash));
    })
    .get('/tickets/:id/traces/:hash{[0-9a-f]+}', (context) =>
      openInViewer(context, access, context.req.param('id'), context.req.param('hash')),
    )
    .get(
      '/figures',
      // Measuring takes the tables' lock, so it is done when a person asks and not at each event.
      view(nothing, async () => (await import('./pages/figures.ts')).figuresPage(sources)),
    )
    .get(
      '/audits',
      view(everything, async (board) => auditsPage(await auditor(), auditOutlook(board))),
    )
    .get('/audits/:cycle', async (context) => {
      const cycle = context.req.param('cycle');
      return sendReport(context, `audit-${cycle}.html`, await readAuditReport(cycle), `${scope}audits`);
    })
    .get(
      '/backtests',
      view(sources.listBacktests, async () => backtestsPage(await sources.listBacktests())),
    )
    .get('/backtests/:id{[0-9]+}', async (context) => {
      const id = Number(context.req.param('id'));
      const report = await sources.readBacktestReport(id);
      if (!report) throw notFound(`There is no backtest ${id}.`);
      return sendReport(context, `backtest-${id}.html`, String(report), `${scope}backtests`);
    });
}
