import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { cappedAt } from '../../actors/backtest/cap.ts';
import { refundStreak } from '../../actors/leader/refund.ts';
import type { Blocker } from '../../actors/steps/gate.ts';
import { removeTree } from '../../apps/sandbox/folders.ts';
import { openLiveSteps } from '../../events/live.ts';
import { ticketId } from '../../events/ticket.ts';
import { messageOf, UsageError } from '../../lib/errors.ts';
import { takeLock } from '../../lib/lock.ts';
import { exactly } from '../../machines/ledger.ts';
import { shared } from '../../machines/machines.ts';
import { owesWork } from '../../machines/ticket/phases.ts';
import type { Backtest, BacktestTicket } from '../../projections/backtest/record.ts';
import { loadConfig } from '../config/load.ts';
import { diskWatcher } from '../disk.ts';
import type { FixView } from '../fix.ts';
import type { Project } from '../project.ts';
import { type Service, withService } from '../service.ts';
import { Shutdown } from '../shutdown.ts';
import { openSources, type Sources } from './find.ts';
import { openHistory } from './history.ts';
import { type BacktestRequest, type Plan, planBacktest } from './plan.ts';
import { withoutToday } from './setup.ts';
import { backtestsFolder, folderOf, saveBacktest, workFolder } from './store.ts';
import { backtestTicket } from './ticket.ts';

export interface BacktestView extends FixView {
  /** Shows what would be run, and says whether to go on. */
  confirm(plan: Plan): Promise<boolean>;
}

/** Whoever runs the command again has seen why it stopped, so everything is tried anew. */
async function clearBreaker({ runtime }: Service) {
  await runtime.send('breaker', shared, { type: 'reset' });
  await refundStreak(runtime, (await runtime.send('breaker', shared, { type: 'resumed' })).context);
}

/** Reads what a killed run has left out of the record from the log. */
async function catchUp({ runtime }: Service, backtest: Backtest) {
  for (const one of backtest.tickets)
    one.costUsd = exactly((await runtime.load('ledger', ticketId(one.ticket))).context.total.usd);
}

/** Works on as many tickets at a time as there are slots. Gives what stopped it, if anything did. */
async function work(service: Service, sources: Sources, { backtest, capUsd }: Plan, view: BacktestView) {
  const { runtime } = service;
  const { project, config } = sources;
  const shutdown = new Shutdown().onSignals((message) => view.say(`\n${message}`));
  void service.nats.lost.then(shutdown.stop);
  const { draining, stopping } = shutdown;
  const liveSteps = await openLiveSteps(service.nats.connection);
  const caps = cappedAt(runtime, config.caps, capUsd);
  const shares = { draining, stopping, caps, liveSteps, watchDisk: diskWatcher(project) };
  const inTurn = pLimit(1);
  const save = () => inTurn(() => catchUp(service, backtest).then(() => saveBacktest(project, backtest)));
  const stops: { blocker?: Blocker; mistake?: UsageError } = {};

  async function runOne(one: BacktestTicket) {
    if (draining.aborted || stops.blocker) return;
    const say = (message: string) => view.say(`${one.ticket.key}: ${message}`);
    try {
      const end = await backtestTicket(service, sources, one, { ...shares, say });
      if (end.kind === 'blocked') stops.blocker ??= end.blocker;
      if (end.kind === 'graded') one.grades = end.grades;
      if (one.grades?.outcome === 'unrunnable') say(`It is counted apart. ${one.grades.reason.split('\n')[0]}`);
    } catch (error) {
      if (error instanceof UsageError) {
        stops.mistake = error;
        shutdown.drain();
      } else if (!stopping.aborted) runtime.logger.error({ ticket: one.ticket.key }, messageOf(error));
    }
    await save();
  }

  await clearBreaker(service);
  for (const one of backtest.tickets)
    if (owesWork((await runtime.load('issue', ticketId(one.ticket))).state)) one.grades = null;
  const open = backtest.tickets.filter(({ grades }) => !grades);
  const board = await service.board();
  const progress = view.showProgress(
    board,
    open.map(({ ticket }) => ticketId(ticket)),
    liveSteps,
  );
  const worked = new AbortController();
  const following = runtime.log.read({ after: board.overview.seq, follow: worked.signal }, progress.apply);
  const inSlot = pLimit(config.slots);
  const working = Promise.all(open.map((one) => inSlot(runOne, one))).finally(() => worked.abort());
  await Promise.all([following, working]).finally(() => progress.stop());
  if (stops.mistake) throw stops.mistake;
  if (backtest.tickets.every(({ grades }) => grades)) backtest.finishedAt = Date.now();
  await save();
  return stops.blocker ?? null;
}

/** Finds the tickets and, if the view agrees, runs them. It never opens the live log but to take a backend's lock. */
export async function runBacktest(project: Project, request: BacktestRequest, view: BacktestView) {
  const { config, warnings } = await withoutToday(project, await loadConfig(project.configPath));
  const folder = backtestsFolder(project);
  await mkdir(folder, { recursive: true });
  const lock = takeLock(join(folder, 'lock'));
  if (!lock) throw new UsageError(`Another backtest is running in ${project.home}. Wait for it, or stop it.`);
  using _ = { [Symbol.dispose]: lock.release };
  const clearUp = () => removeTree(workFolder(project));
  await clearUp();
  await using _work = { [Symbol.asyncDispose]: clearUp };

  const sources = openSources(
    project,
    config,
    await openHistory(project.root, join(workFolder(project), 'history.git')),
  );
  const plan = await planBacktest(sources, request, warnings);
  if (!(await view.confirm(plan))) return { ...plan, hasRun: false, blocker: null };
  await saveBacktest(project, plan.backtest);
  const own = { ...project, home: folderOf(project, plan.backtest.id), live: project };
  const blocker = await withService(own, { level: 'warn', forPeople: true }, (service) =>
    work(service, sources, plan, view),
  );
  return { ...plan, hasRun: true, blocker };
}
