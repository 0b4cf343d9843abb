import { movesByItself } from '../../actors/leader/idle.ts';
import { reasonFor } from '../../actors/ticket/status.ts';
import { UsageError } from '../../lib/errors.ts';
import { owesWork } from '../../machines/ticket/phases.ts';
import { exit } from '../../service/exit.ts';
import { type GlobalOptions, openProject } from '../../service/project.ts';
import { runService, runWorker } from '../../service/serve.ts';
import { type Service, withService } from '../../service/service.ts';
import { supervise } from '../../service/update/supervisor.ts';

/** Says what is left, and gives the exit status of a run that was meant to finish. */
async function conclude({ board, runtime }: Service, isTimed: boolean) {
  const { rows, overview } = await board();
  const stuck = [...rows.values()].filter(({ state }) => owesWork(state));
  const reasons = new Set(stuck.map((row) => reasonFor(row, overview.breaker)));
  for (const reason of reasons) runtime.logger.warn(reason);
  if (overview.breaker.reason !== null) return exit.breakerOpen;
  // What only needs more time is the next run's to do.
  const needsPerson = stuck.some((row) => !isTimed || !movesByItself(row, overview.breaker, runtime.clock.now()));
  return needsPerson ? exit.notDone : exit.done;
}

export async function serve(options: GlobalOptions & { untilIdle?: boolean; minutes?: number }) {
  if (options.minutes && !options.untilIdle) throw new UsageError('--minutes goes with --until-idle. Give both.');
  const project = await openProject(options);
  const supervised = options.untilIdle ? null : await supervise(project);
  if (supervised !== null) return supervised;
  return withService(project, { level: 'info' }, async (service) => {
    await runService(service, options);
    if (options.untilIdle) return conclude(service, options.minutes !== undefined);
    // Saves the board, so that the next command has little of the log to read.
    await service.board();
    return exit.done;
  });
}

export async function worker(options: GlobalOptions) {
  if (!process.env.NATS_URL) {
    throw new UsageError(
      'NATS_URL is not set. Set it to the server that `serve` uses: `issue-fixer status --json` gives it as urls.nats.',
    );
  }
  const project = await openProject(options);
  const supervised = await supervise(project);
  if (supervised !== null) return supervised;
  await withService(project, { level: 'info' }, runWorker);
  return exit.done;
}
