import { AppStartError } from '../apps/workspace/slot.ts';
import { BackendDownError } from './backend.ts';
import { findLoadProblem, type LoadProblem, listWarnings, rejectionRemedy } from './judge/load.ts';
import { proofLimits } from './limits.ts';
import type { RunContext } from './prover.ts';
import { type ProofDeps, withRunningApp } from './running-app.ts';
import type { SpecRun } from './runs.ts';
import { toWarmUpRoutes } from './spec/load.ts';
import { readSuite } from './suite/read.ts';

export interface ProbeRequest extends RunContext {
  /** The app's `links`. It may live under their paths, and have nothing at its root. */
  links?: string[];
  /** More pages that the ticket needs, besides its `route`. */
  routes?: string[];
  /** What is no reason to fail, as when it is the ticket's very bug. */
  tolerates?: LoadProblem['kind'][];
}

/** Our own sandbox, or the address that we use, is what stops the page, so another install would not help. */
class CutOffError extends AppStartError {}

interface Load {
  route: string;
  run: SpecRun;
  problem: LoadProblem | undefined;
  serverLog: string;
}

const specFor = (route: string) => ({
  routes: [route],
  source: `import { test } from '@playwright/test';
test('probe', ({ page }) => page.goto(${JSON.stringify(route)}).then(() => {}, () => {}));`,
});

const load = (deps: ProofDeps, context: RunContext, route: string) =>
  withRunningApp(deps, context, context.base, async (app): Promise<Load> => {
    let { run } = await app.start(specFor(route)).run();
    if (findLoadProblem(run)?.mayBeSlow) {
      ({ run } = await app.start(specFor(route)).run({ alone: true, lingerMs: proofLimits.probeSlowPageMs }));
    }
    return { route, run, problem: findLoadProblem(run), serverLog: app.output() };
  });

const describe = ({ route, problem, run }: Load) => [
  ...(problem ? [`The page ${route} ${problem.text}`] : []),
  // Whatever else fails on such a page follows from that.
  ...(problem?.kind === 'uncompiled' ? [] : listWarnings(run)),
];

const isAbsent = ({ problem }: Load) => problem?.kind === 'missing' || problem?.kind === 'rejected';
const works = ({ problem }: Load) => !problem;

function fail(Failure: typeof AppStartError, failed: Load, ...remedies: string[]): never {
  throw new Failure(
    [...describe(failed), ...remedies, 'The server did start.'].join('\n'),
    failed.serverLog.slice(-proofLimits.specTextCharsMax),
  );
}

/** Loads the ticket's pages, and then the app's usual ones until one works. */
async function loadPages(deps: ProofDeps, request: ProbeRequest) {
  const needed = toWarmUpRoutes([request.route, ...(request.routes ?? [])]);
  const loads: Load[] = [];
  // Only the last has the ticket's query, which may work just once.
  for (const route of new Set([...needed, ...toWarmUpRoutes(request.links ?? []), '/', request.route ?? '/'])) {
    if (!needed.includes(route) && loads.some(works)) break;
    const loaded = await load(deps, request, route);
    if (loaded.problem?.kind === 'uncompiled') fail(AppStartError, loaded);
    loads.push(loaded);
  }
  return loads;
}

async function probeOnce(deps: ProofDeps, request: ProbeRequest) {
  if (request.app.suite) await readSuite(request, request.app.suite);
  const loads = await loadPages(deps, request);
  const rejected = loads.filter(({ problem }) => problem?.kind === 'rejected');
  if (rejected[0] && rejected.length === loads.length) fail(CutOffError, rejected[0], rejectionRemedy);
  const working = loads.filter(works);
  // What we also keep from a page that works, such as its analytics, is not what stops another.
  const harmless = working.flatMap(({ run }) => run.refused);
  for (const loaded of loads) {
    const kind = loaded.problem?.kind;
    if (!kind || isAbsent(loaded) || request.tolerates?.includes(kind)) continue;
    if (loaded.run.refused.some((refusal) => !harmless.includes(refusal))) fail(CutOffError, loaded);
    if (working.length === 0 && kind !== 'empty') fail(AppStartError, loaded);
  }

  const isNowhere = loads.every(isAbsent);
  const serverLog = loads.findLast(({ run }) => run.serverLog)?.run.serverLog?.slice(-proofLimits.specTextCharsMax);
  return [
    ...new Set(loads.filter((loaded) => isNowhere || !isAbsent(loaded)).flatMap(describe)),
    ...(isNowhere ? [nowhereRemedy] : []),
    ...(serverLog ? [`The server's last output:\n${serverLog.trim()}`] : []),
  ];
}

const nowhereRemedy =
  'If the app lives under a path, add `links: [https://HOST/PATH/]`. If users sign in first, add `signIn: { script: PATH }`.';

/**
 * Loads the unmodified base as a spec would, and gives warnings. Throws `AppStartError` unless specs can work on it.
 * One broken page beside one that works is the app's own fault, which is for a ticket to show.
 */
export const probe = (deps: ProofDeps, request: ProbeRequest) =>
  probeOnce(deps, request).catch(async (error) => {
    // An install can exit with 0 and still lack a package, so the app is not blamed before it has failed on a new one.
    const isSuspect =
      error instanceof AppStartError && !(error instanceof BackendDownError || error instanceof CutOffError);
    if (!isSuspect || !(await request.slot.discardInstall())) throw error;
    return probeOnce(deps, request);
  });
