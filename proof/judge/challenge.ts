import { proofLimits } from '../limits.ts';
import type { SpecRun } from '../runs.ts';
import { compareSides, findBreakage } from './page.ts';
import { faultOfPage, faultOfSpec, judgeRun } from './run.ts';
import { disagree, newPageErrors, pageErrorsOf } from './series.ts';

/**
 * - `held`: it passes with the fix. `fixed`: only with the fix.
 * - `regressed`: it passes every run on the base, and fails every run with the fix.
 * - `incomplete`: it tests the ticket's own cause, and fails every run on both sides.
 */
export const challengeOutcomes = ['held', 'fixed', 'regressed', 'incomplete', 'inconclusive'] as const;
export type ChallengeOutcome = (typeof challengeOutcomes)[number];

export interface ChallengeVerdict {
  outcome: ChallengeOutcome;
  reason: string;
}

export const sendsFixBack = ({ outcome }: ChallengeVerdict) => outcome === 'regressed' || outcome === 'incomplete';

/** As a reproduction must: in `expected`, and at the same assertion every time. */
const showsBug = (runs: SpecRun[]) =>
  runs[0] !== undefined && judgeRun(runs[0]).outcome === 'failed' && !disagree(runs);

/** Any failure counts here, in any step: a button that the fix took away fails long before `expected`. */
export function findFailure(run: SpecRun, knownPageErrors: string[]) {
  if (run.status !== 'passed') return run.errors[0] ?? 'The test did not pass.';
  const [error] = newPageErrors([run], knownPageErrors);
  return faultOfPage(run) ?? (error && `Uncaught page error: ${error}`);
}

const asserts = (steps: SpecRun['steps']): boolean =>
  steps.some((step) => (step.category === 'expect' ? step.error === null : asserts(step.steps)));

/** `base` may be empty where the spec passed on a page that needs no comparing. */
export function judgeChallenge(
  { candidate, base }: { candidate: SpecRun[]; base: SpecRun[] },
  isSameCause = false,
): ChallengeVerdict {
  const inconclusive = (reason: string): ChallengeVerdict => ({ outcome: 'inconclusive', reason });
  const known = pageErrorsOf(base);
  const listFailures = (runs: SpecRun[]) => runs.flatMap((run) => findFailure(run, known) ?? []);
  const before = listFailures(base);
  const failed = listFailures(candidate);
  const broken = failed.length === 0 && base.length > 0 && compareSides(base, candidate);
  const after = broken ? candidate.map(() => `Its assertions pass, but the page is worse off. ${broken}`) : failed;
  // A fix may itself send the page elsewhere, so the spec is judged where it is known to work.
  const fault = (base.length > 0 ? base : candidate).map(faultOfSpec).find(Boolean);
  if (fault) return inconclusive(fault);
  if (after.length === 0) {
    const breakage = findBreakage(candidate);
    if (breakage) return inconclusive(`It passes on a page that is broken on both sides. ${breakage}`);
    if (!candidate.some((run) => asserts(run.steps))) return inconclusive('It asserts nothing.');
    return showsBug(base)
      ? { outcome: 'fixed', reason: 'It fails without the fix, and passes with it.' }
      : { outcome: 'held', reason: 'It passes with the fix.' };
  }
  const count = proofLimits.proofRuns;
  if (isSameCause && [base, candidate].every((runs) => runs.length >= count && showsBug(runs))) {
    const reason = `It failed ${count} times of ${count} with the fix, as it does without it: ${after[0]}`;
    return { outcome: 'incomplete', reason };
  }
  if (before.length > 0) return inconclusive(`It also fails without the fix: ${before[0]}`);
  if (after.length < count || base.length < count) {
    return inconclusive(`It failed only ${after.length} of ${candidate.length} runs with the fix: ${after[0]}`);
  }
  const reason = `It passed ${count} times of ${count} without the fix, and failed every time with it: ${after[0]}`;
  return { outcome: 'regressed', reason };
}
