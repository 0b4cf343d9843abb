import { hasOwnData } from '../apps/services/launch.ts';
import type { RunOptions } from './browser/runner.ts';
import type { RunResult } from './evidence.ts';
import { type Conditions, isolationNeeded, planRerun, toDiscarded, toRows } from './judge/series.ts';
import type { RunContext } from './prover.ts';
import { type ProofDeps, type RunningApp, withRunningApp } from './running-app.ts';
import type { Isolation, RunRow, Side, SpecRun } from './runs.ts';
import { type LoadedSpec, toWarmUpRoutes } from './spec/load.ts';

/** Runs of one spec on one commit. */
export interface Series {
  side: Side;
  commit: string;
  count: number;
  /** Options for the first run alone. */
  first?: Pick<RunOptions, 'records' | 'pictureAt' | 'lingerMs'>;
  /** Whether these runs already decide the matter, so that no more need be made. */
  isSettled?(runs: SpecRun[]): boolean;
}

export const runsOf = (results: RunResult[]) => results.map(({ run }) => run);

/** The reset comes with each fresh server, and only one such server runs at a time. */
const resetsBackend = ({ app }: RunContext) => app.backend?.reset !== undefined;

/** Like `Promise.all`, but nothing is still running when it rejects. */
async function all<T>(promises: Promise<T>[]) {
  await Promise.allSettled(promises);
  return Promise.all(promises);
}

/** Makes the run of a series that has this index, and tells of its start and its end. */
export async function makeRun(
  { onRun }: RunContext,
  { side, commit, count, first }: Series,
  index: number,
  pending: ReturnType<RunningApp['start']>,
  options: Series['first'] & { alone?: boolean } = {},
) {
  const event = { side, commit, number: index + 1, count };
  onRun?.({ ...event, result: null });
  const made = await pending.run({ ...(index === 0 && first), ...options });
  for (const { outcome, detail, durationMs } of toRows(side, commit, [made.run])) {
    onRun?.({ ...event, result: { outcome, detail, durationMs } });
  }
  return made;
}

async function runOverlapping(deps: ProofDeps, context: RunContext, spec: LoadedSpec, plan: Series[]) {
  const perform = (series: Series) =>
    withRunningApp(deps, context, series.commit, (app) =>
      all(Array.from({ length: series.count }, (_, index) => makeRun(context, series, index, app.start(spec)))),
    );
  // The last series goes first: it is the one without the fix, which may have a timeout to wait out.
  return (await all(plan.toReversed().map(perform))).reverse();
}

/** Runs that each have a server, with data of its own, cannot disturb each other unless they share a backend. */
const mayRunSideBySide = (context: RunContext, { quiet }: Conditions) =>
  hasOwnData(context.app) && !quiet && !context.app.hosts?.length && !resetsBackend(context);

const runSideBySide = (deps: ProofDeps, context: RunContext, spec: LoadedSpec, series: Series) =>
  all(
    Array.from({ length: series.count }, (_, index) =>
      withRunningApp(deps, context, series.commit, (app) => makeRun(context, series, index, app.start(spec))),
    ),
  );

async function runSequentially(
  deps: ProofDeps,
  context: RunContext,
  spec: LoadedSpec,
  series: Series,
  { isolation, quiet }: Conditions,
) {
  const { commit, count, isSettled } = series;
  const results: RunResult[] = [];
  const goesOn = () => results.length < count && !isSettled?.(runsOf(results));
  const keepsServer = () => isolationNeeded(runsOf(results), isolation, resetsBackend(context)) !== 'freshServer';
  while (goesOn()) {
    await withRunningApp(deps, context, commit, async (app) => {
      let current: ReturnType<typeof app.start> | undefined = app.start(spec);
      while (current) {
        // The next runner starts while this one's test runs.
        const next = results.length + 1 < count && keepsServer() ? app.start(spec) : undefined;
        results.push(await makeRun(context, series, results.length, current, { alone: quiet }));
        current = goesOn() && keepsServer() ? next : undefined;
      }
    });
  }
  return results;
}

function firstConditions(context: RunContext, spec: LoadedSpec, flaky: boolean, earlier: Isolation): Conditions {
  const quiet = flaky || spec.timed;
  const isolation = earlier === 'overlapping' && (quiet || resetsBackend(context)) ? 'sequential' : earlier;
  return { isolation: spec.writes ? 'freshServer' : isolation, quiet, flaky };
}

interface Request {
  spec: LoadedSpec;
  flaky: boolean;
  /** What an earlier series of this spec needed. */
  isolation?: Isolation;
  plan(flaky: boolean): Series[];
}

/**
 * Makes the runs that `plan` asks for. They overlap if they may. If they then prove to have changed a server, or a
 * busy machine could explain a timeout, all are made again, further apart.
 */
export async function runSeries(deps: ProofDeps, context: RunContext, request: Request) {
  let { spec } = request;
  const known = deps.servers.hasWritten(context, spec.source) ? 'freshServer' : request.isolation;
  let conditions = firstConditions(context, spec, request.flaky, known ?? 'overlapping');
  const discarded: RunRow[] = [];
  for (;;) {
    const plan = request.plan(conditions.flaky);
    const sides: RunResult[][] = [];
    if (conditions.isolation === 'overlapping') sides.push(...(await runOverlapping(deps, context, spec, plan)));
    else {
      const run = mayRunSideBySide(context, conditions) ? runSideBySide : runSequentially;
      for (const series of plan) sides.push(await run(deps, context, spec, series, conditions));
    }

    const runs = sides.map(runsOf);
    const routes = toWarmUpRoutes([...spec.routes, ...runs.flat().flatMap(({ addresses }) => addresses)]);
    const discard = (why: string, thrownAway: SpecRun[][]) => {
      const rows = plan.flatMap(({ side, commit }, index) => toRows(side, commit, thrownAway[index] ?? []));
      discarded.push(...toDiscarded(why, rows));
    };
    discard(
      'The dev server recompiled during the run.',
      sides.map((results) => results.flatMap((result) => result.discarded ?? [])),
    );
    const rerun = planRerun(runs, conditions, resetsBackend(context));
    if (!rerun) {
      const isolation = isolationNeeded(runs.flat(), conditions.isolation, resetsBackend(context));
      const { flaky, quiet } = conditions;
      return { sides, flaky, quiet, isolation, routes, warmed: spec.routes, discarded };
    }
    discard(rerun.why, runs);
    [spec, conditions] = [{ ...spec, routes }, rerun];
  }
}
