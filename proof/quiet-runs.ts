import type { RunResult } from './evidence.ts';
import { judgeRun } from './judge/run.ts';
import { isolationNeeded, isStalled, timedOutReason, toDiscarded, toRows } from './judge/series.ts';
import { proofLimits } from './limits.ts';
import type { RunContext } from './prover.ts';
import { type ProofDeps, type RunningApp, withRunningApp } from './running-app.ts';
import type { Isolation, RunRow } from './runs.ts';
import { makeRun, runsOf, type Series } from './series.ts';
import type { LoadedSpec } from './spec/load.ts';

/** One side's runs, of which as many are made as it takes. */
export interface Tally extends Pick<Series, 'side' | 'commit'> {
  runsMax(): number;
  /** Grows with each run. */
  results: RunResult[];
  optionsFor(index: number): Series['first'];
}

interface Request {
  spec: LoadedSpec;
  isolation: Isolation;
  tallies: Tally[];
  isDecided(): boolean;
}

/**
 * Makes one run of each tally, again and again, until they decide. Each run has the process's cores to itself. A coin
 * gives the order within a round, so that nothing which changes with time, or with every other run, favours one side.
 */
export async function runUntilDecided(deps: ProofDeps, context: RunContext, request: Request) {
  const { spec, tallies, isDecided } = request;
  const { reset, isReset } = context.app.backend ?? {};
  const apps = new Map<string, RunningApp>();
  const discarded: RunRow[] = [];
  let { isolation } = request;
  let stalls = 0;
  // A server holds the lock of a backend that is reset, so two cannot be up at once.
  const keepsServers = () => isolation !== 'freshServer' && !reset && !isReset;

  async function runNext(tally: Tally): Promise<void> {
    const { side, commit, results } = tally;
    const options = { ...tally.optionsFor(results.length), alone: true };
    const runOn = (app: RunningApp) =>
      makeRun(context, { side, commit, count: tally.runsMax() }, results.length, app.start(spec), options);
    const kept = apps.get(commit);
    const result = await (kept ? runOn(kept) : withRunningApp(deps, context, commit, runOn));
    const discard = (why: string, runs = [result.run]) =>
      discarded.push(...toDiscarded(why, toRows(side, commit, runs)));
    if (result.discarded) discard('The dev server recompiled during the run.', [result.discarded]);
    if (isStalled(judgeRun(result.run)) && stalls++ < proofLimits.countStallsMax) {
      discard(timedOutReason);
      return runNext(tally);
    }
    results.push(result);
    isolation = isolationNeeded(runsOf([result]), isolation, reset !== undefined);
  }

  async function runRounds(goesOn: () => boolean) {
    while (!isDecided() && goesOn()) {
      for (const tally of Math.random() < 0.5 ? tallies : tallies.toReversed()) await runNext(tally);
    }
  }

  const runOnKeptServers = ([tally, ...others]: Tally[]): Promise<void> =>
    tally
      ? withRunningApp(deps, context, tally.commit, (app) => {
          apps.set(tally.commit, app);
          return runOnKeptServers(others);
        })
      : runRounds(keepsServers);

  if (keepsServers() && !isDecided()) await runOnKeptServers(tallies);
  apps.clear();
  await runRounds(() => true);
  return { isolation, discarded };
}
