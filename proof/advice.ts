// Runs of the frozen spec on other commits than the base and the candidate. They advise, and are never part of a proof.
import { AppStartError } from '../apps/workspace/slot.ts';
import type { Repository } from '../lib/git/repository.ts';
import { within } from '../lib/signals.ts';
import { minutesOf } from '../lib/text.ts';
import { findBreakage } from './judge/page.ts';
import { judgeRun } from './judge/run.ts';
import { proofLimits } from './limits.ts';
import type { Priority } from './priority.ts';
import type { RunContext } from './prover.ts';
import { type ProofDeps, withRunningApp } from './running-app.ts';
import type { ProofRecord, SpecRun } from './runs.ts';
import { runSeries, runsOf } from './series.ts';
import { loadSpec } from './spec/load.ts';

export type AdviceDeps = ProofDeps & { priority: Priority };

/** `slot` is a spare one, since each commit that is tried takes the place of another. */
export interface AdviceRequest extends RunContext {
  repository: Repository;
  spec: Buffer;
  /** Of the spec on the base. */
  confirmation: ProofRecord;
  flaky: boolean;
}

/** Why a commit had no run: it does not start, or it would have taken more than the budget allows. */
export interface NotRun {
  problem: string;
  isOverBudget: boolean;
}

export const passesOnWorkingPage = (run: SpecRun) => judgeRun(run).outcome === 'passed' && !findBreakage([run]);

/** A click on a control that this commit lacks would wait out the whole test. It gets about as long as the base's run took. */
function withActionTimeout(source: string, { runs }: ProofRecord) {
  const ms = Math.round(Math.max(0, ...runs.map(({ durationMs }) => durationMs))) + proofLimits.adviceActionSlackMs;
  return `${source}\nimport { test as adviceTest } from '@playwright/test';\nadviceTest.use({ actionTimeout: ${ms} });`;
}

/** Every call yields to proofs, and rejects once `request.signal` aborts. */
export async function openAdviceRuns(deps: AdviceDeps, request: AdviceRequest, installsMax: number) {
  const { slot, confirmation, flaky } = request;
  const whenIdle = <T>(work: (context: RunContext) => Promise<T>) =>
    deps.priority.whenIdle(slot, request.signal, (signal) => work({ ...request, signal, onRun: undefined }));
  const loaded = await whenIdle(async (context) => {
    await slot.setBase(request.base);
    return loadSpec(context, request.spec, confirmation.routes);
  });
  if ('refusal' in loaded) throw new Error(loaded.refusal);
  const spec = { ...loaded, source: withActionTimeout(loaded.source, confirmation) };
  const installed = new Set<string>();

  const runOn = (commit: string, work: (context: RunContext) => Promise<SpecRun[]>) =>
    whenIdle(async (context): Promise<SpecRun[] | NotRun> => {
      try {
        if (!(await slot.isInstalled(commit, context.signal))) {
          if (installed.size >= installsMax && !installed.has(commit))
            return { problem: `It needs an install, and ${installsMax} have been made.`, isOverBudget: true };
          installed.add(commit);
          await (await slot.checkout(commit, { installed: true, signal: context.signal })).dispose();
        }
        const tooSlow = { problem: `It took over ${minutesOf(proofLimits.adviceRunsMs)}.`, isOverBudget: true };
        return await within(proofLimits.adviceRunsMs, context.signal, (signal) =>
          work({ ...context, signal }).catch((error) => (signal.aborted ? tooSlow : Promise.reject(error))),
        );
      } catch (error) {
        if (!(error instanceof AppStartError)) throw error;
        return { problem: error.message, isOverBudget: false };
      }
    });

  return {
    /** One run, as cheaply as it can be had. */
    once: (commit: string, reuse: Pick<RunContext, 'mayReuseServer'> = {}) =>
      runOn(commit, (context) =>
        withRunningApp(deps, { ...context, ...reuse }, commit, async (app) => [(await app.start(spec).run()).run]),
      ),

    /** Runs that are made as those of a proof are. */
    repeatedly: (commit: string, count: number) =>
      runOn(commit, async (context) => {
        const plan = () => [{ side: 'base' as const, commit, count }];
        return runsOf(
          (await runSeries(deps, context, { spec, flaky, isolation: confirmation.isolation, plan })).sides.flat(),
        );
      }),
  };
}

export type AdviceRuns = Awaited<ReturnType<typeof openAdviceRuns>>;
