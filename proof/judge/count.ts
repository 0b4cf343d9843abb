// A bug that comes and goes is proven by counting. Runs are made in pairs, one on each side. If the fix did nothing,
// each failure would be as likely on one side as on the other, so k failures without it and none with it have a chance
// of at most 2^-k. That is an exact sign test, and it holds although the runs stop as soon as they have decided.
import { proofLimits } from '../limits.ts';
import type { RunRow, SpecRun } from '../runs.ts';
import { describeJudgement, judgeRun } from './run.ts';
import { type BaseVerdict, type Confirmed, disagree, type FixVerdict, findRegression, findUnfixed } from './series.ts';

type Outcome = RunRow['outcome'];

export const outcomesOf = (runs: SpecRun[]) => runs.map((run) => judgeRun(run).outcome);

const failuresIn = (outcomes: Outcome[]) => outcomes.filter((outcome) => outcome === 'failed').length;

/** The one-sided p of this many failures without the fix, and none with it. */
export const pValueOf = (failures: number) => 2 ** -failures;

export const failuresNeeded = () => Math.ceil(-Math.log2(proofLimits.countPValueMax));

/** Every run is sound, and yet they differ. */
export const comesAndGoes = (runs: SpecRun[]) => disagree(runs) && !outcomesOf(runs).includes('invalid');

/** Whether the base has shown that the bug is frequent enough to count, or cannot show it within `runsMax` runs. */
export function isSampled(outcomes: Outcome[], runsMax: number, hasEvidence: boolean) {
  const isFrequent = hasEvidence && failuresIn(outcomes) >= proofLimits.sampleFailuresMin;
  return isFrequent || outcomes.includes('invalid') || outcomes.length >= runsMax;
}

/** Whether the pairs so far decide the count. */
export const isCounted = (candidate: Outcome[], reverted: Outcome[]) =>
  candidate.some((outcome) => outcome !== 'passed') ||
  failuresIn(reverted) >= failuresNeeded() ||
  failuresIn(reverted) + proofLimits.countPairsMax - reverted.length < failuresNeeded();

const raiseTheOdds = 'Raise the odds: slow the CPU down, or hold back one of the real answers with page.route.';

/** Of runs on the base that come and go. These runs chose the spec, so none of them is part of a later count. */
export function judgeSample(runs: SpecRun[]): BaseVerdict {
  const failed = runs.map(judgeRun).filter((judgement) => judgement.outcome === 'failed');
  const [first] = failed;
  const tally = `The spec failed ${failed.length} of ${runs.length} runs on the unfixed code`;
  const verdict = { flaky: true, passesOnBase: false };
  if (!first || failed.length < proofLimits.sampleFailuresMin) {
    const reason = `${tally}, which is too seldom to prove a fix by counting. ${raiseTheOdds}`;
    return { ...verdict, verdict: 'NOT_REPRODUCED', reason, assertions: [] };
  }
  const all = failed.flatMap(({ assertions }) => assertions);
  const keys = all.map(({ file, line, column, expected }) => JSON.stringify([file, line, column, expected]));
  return {
    ...verdict,
    verdict: 'REPRODUCED',
    reason: `${tally}. The bug comes and goes, so a fix is proven by counting. ${describeJudgement(first)}`,
    assertions: all.filter((_, index) => keys.indexOf(keys[index] ?? '') === index),
  };
}

/** The counts of a proof's pairs, in words. */
export function describeCount(candidate: Outcome[], reverted: Outcome[]) {
  const p = pValueOf(failuresIn(reverted)).toPrecision(2);
  return `The spec failed ${failuresIn(reverted)} of ${reverted.length} runs without the fix, and ${failuresIn(candidate)} of ${candidate.length} with it (one-sided exact test, p = ${p}).`;
}

export function judgeCount(runs: { candidate: SpecRun[]; reverted: SpecRun[] }, base: Confirmed): FixVerdict {
  const [candidate, reverted] = [outcomesOf(runs.candidate), outcomesOf(runs.reverted)];
  const refuse = (reason: string): FixVerdict => ({ verdict: 'NOT_FIXED', reason, flaky: true });
  const unfixed = findUnfixed(runs.candidate, base);
  if (unfixed) return refuse(`The bug comes and goes, so no run may fail, and run ${candidate.length} did. ${unfixed}`);
  if (failuresIn(reverted) < failuresNeeded() || candidate.length < reverted.length) {
    return refuse(
      `No run failed with the fix, but only ${failuresIn(reverted)} of ${reverted.length} did without it. A proof by counting needs ${failuresNeeded()} within ${proofLimits.countPairsMax} runs. ${raiseTheOdds}`,
    );
  }
  const failing = runs.reverted.filter((_, index) => reverted[index] === 'failed');
  const regression = findRegression(runs, failing, base);
  if (regression) return { verdict: 'REGRESSION', reason: regression, flaky: true };
  return { verdict: 'FIXED', reason: describeCount(candidate, reverted), flaky: true };
}
