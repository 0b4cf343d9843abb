import { proofLimits } from '../limits.ts';
import type { FailedAssertion, Isolation, ProofRecord, RunRow, Side, SpecRun } from '../runs.ts';
import { kindOf } from './failures.ts';
import { compareSides, findBreakage } from './page.ts';
import {
  describeJudgement,
  firstLine,
  isSameAssertion,
  isTimeout,
  type Judgement,
  judgeRun,
  placeOf,
  signatureOf,
} from './run.ts';

export const runsNeeded = (flaky: boolean) => (flaky ? proofLimits.flakyProofRuns : proofLimits.proofRuns);

export const disagree = (runs: SpecRun[]) => new Set(runs.map((run) => signatureOf(judgeRun(run)))).size > 1;

export const isStalled = (judgement: Judgement) => judgement.outcome === 'invalid' && judgement.stalled;
export const waitedInVain = (judgement: Judgement) =>
  judgement.outcome === 'failed' && isTimeout(judgement.assertions[0].message);

/** The isolation that these runs turn out to need. Runs that overlap must not change a server. */
export function isolationNeeded(runs: SpecRun[], isolation: Isolation, resetsBackend = false): Isolation {
  if (runs.some(({ wrote }) => wrote.server || (wrote.backend && resetsBackend))) return 'freshServer';
  return isolation === 'overlapping' && runs.some(({ wrote }) => wrote.backend) ? 'sequential' : isolation;
}

/** How the runs of one proof are made. */
export interface Conditions {
  isolation: Isolation;
  /** Each run has the process's cores to itself. */
  quiet: boolean;
  flaky: boolean;
}

export const timedOutReason = 'A run timed out, and the machine may have been busy.';

/** Why all these runs must be made again, and how, if they may have been disturbed. */
export function planRerun(sides: SpecRun[][], used: Conditions, resetsBackend = false) {
  const isolation = isolationNeeded(sides.flat(), used.isolation, resetsBackend);
  if (used.isolation === 'overlapping' && isolation !== 'overlapping') {
    return { ...used, isolation, why: 'The runs overlapped, and the spec writes.' };
  }
  const judged = sides.map((runs) => ({ runs, judgements: runs.map(judgeRun) }));
  const timedOut = judged.some(
    ({ runs, judgements }) => judgements.some(isStalled) || (disagree(runs) && judgements.some(waitedInVain)),
  );
  if (used.quiet || !timedOut) return undefined;
  // A stall on every side is the machine's. After any other disagreement, starting again must not make luck easier.
  const isMachine = judged.every(({ judgements }) => judgements.some(isStalled));
  const counted = sides.map((runs) => runs.filter((run) => !(isMachine && isStalled(judgeRun(run)))));
  return {
    isolation: isolation === 'overlapping' ? 'sequential' : isolation,
    quiet: true,
    flaky: used.flaky || counted.some(disagree),
    why: timedOutReason,
  } as const;
}

export const toRows = (side: Side, commit: string, runs: SpecRun[]): RunRow[] =>
  runs.map((run) => {
    const judgement = judgeRun(run);
    const detail = firstLine(describeJudgement(judgement));
    return { side, commit, outcome: judgement.outcome, detail, durationMs: run.durationMs };
  });

/** Each one's `detail` begins with the reason, which is one sentence. */
export const toDiscarded = (why: string, rows: RunRow[]) =>
  rows.map((row) => ({ ...row, detail: `${why} ${row.detail}` }));

export const pageErrorsOf = (runs: SpecRun[]) => [...new Set(runs.flatMap((run) => run.pageErrors))];

export function newPageErrors(runs: SpecRun[], known: string[]) {
  const kinds = new Set(known.map(kindOf));
  return pageErrorsOf(runs).filter((error) => !kinds.has(kindOf(error)));
}

const listRuns = (judgements: Judgement[]) =>
  judgements.map((judgement, index) => `Run ${index + 1}: ${firstLine(describeJudgement(judgement))}`).join('\n');

export interface BaseVerdict {
  verdict: 'REPRODUCED' | 'NOT_REPRODUCED' | 'BLOCKED';
  reason: string;
  flaky: boolean;
  passesOnBase: boolean;
  /** The assertions that failed in every run. */
  assertions: FailedAssertion[];
}

/** `earlier` is a run on the base where the bug was confirmed, if the base has moved since. */
export function judgeBase(runs: SpecRun[], flaky: boolean, earlier?: SpecRun): BaseVerdict {
  const judgements = runs.map(judgeRun);
  const [first] = judgements;
  const needed = runsNeeded(flaky);
  const refusal = {
    verdict: 'NOT_REPRODUCED',
    flaky,
    passesOnBase: false,
    assertions: [],
  } satisfies Partial<BaseVerdict>;
  if (disagree(runs)) {
    const advice = 'Each run must get as far as "expected": wait for conditions, and set the clock and the data.';
    return { ...refusal, flaky: true, reason: `Runs on the same code disagreed. ${advice}\n${listRuns(judgements)}` };
  }
  if (first?.outcome === 'invalid') return { ...refusal, reason: first.reason };
  if (!first || runs.length < needed) return { ...refusal, reason: `Only ${runs.length} of ${needed} runs were made.` };
  if (first.outcome === 'passed') {
    const broken = earlier ? compareSides([earlier], runs) : findBreakage(runs);
    if (broken) {
      const reason = `The spec passes on the unfixed code, but on a broken page, so that says nothing of the bug. ${broken}`;
      return { ...refusal, verdict: 'BLOCKED', reason };
    }
    const reason = `The spec passed ${runs.length} times of ${runs.length} on the unfixed code, so it does not show the bug.`;
    return { ...refusal, passesOnBase: true, reason };
  }
  const reason = `The spec failed ${needed} times of ${needed} on the unfixed code. ${describeJudgement(first)}`;
  return { verdict: 'REPRODUCED', reason, flaky, passesOnBase: false, assertions: first.assertions };
}

export interface FixVerdict {
  verdict: 'FIXED' | 'NOT_FIXED' | 'REGRESSION' | 'BLOCKED';
  reason: string;
  flaky: boolean;
  isMachineBusy?: boolean;
}

/** What `confirm` found on the base. */
export type Confirmed = Pick<ProofRecord, 'laterAssertions' | 'basePageErrors'> & { assertion: FailedAssertion };

/** Why one of the runs with the fix is no pass of what failed on the base. */
export function findUnfixed(candidate: SpecRun[], base: Confirmed) {
  for (const judgement of candidate.map(judgeRun)) {
    if (judgement.outcome !== 'passed') return `With the fix, the spec did not pass. ${describeJudgement(judgement)}`;
    const missed = [base.assertion, ...base.laterAssertions].find(
      (failure) => !judgement.assertions.some((step) => isSameAssertion(step, failure)),
    );
    if (missed) return `With the fix, the assertion that failed before, on ${placeOf(missed)}, did not run.`;
  }
  return undefined;
}

/** `failing` are those of the reverted runs that show the bug. */
export function findRegression(
  { candidate, reverted }: { candidate: SpecRun[]; reverted: SpecRun[] },
  failing: SpecRun[],
  base: Confirmed,
) {
  const errors = newPageErrors(candidate, [...base.basePageErrors, ...pageErrorsOf(reverted)]);
  if (errors.length > 0) return `The fix brings uncaught page errors:\n${errors.join('\n')}`;
  const broken = compareSides(failing, candidate);
  return broken && `The spec passes, but the fix leaves the page worse off, so that shows nothing. ${broken}`;
}

export function judgeFix(
  { candidate, reverted }: { candidate: SpecRun[]; reverted: SpecRun[] },
  base: Confirmed,
  flaky: boolean,
): FixVerdict {
  const judgements = candidate.map(judgeRun);
  const needed = runsNeeded(flaky);
  const without = reverted.map(judgeRun)[0];
  const mayBeSlowness = (judgement: Judgement) =>
    judgement.outcome === 'passed' || isStalled(judgement) || waitedInVain(judgement);
  // That code ran to its end when the bug was confirmed, and holds nothing of the fix.
  const hasStalled = without !== undefined && isStalled(without);
  if (hasStalled && judgements.every(mayBeSlowness)) {
    const reason = `The fix was not judged: even without it the spec ran out of time, which it had not before. The machine may be too busy, so try again when it is quieter. ${describeJudgement(without)}`;
    return { verdict: 'BLOCKED', reason, flaky, isMachineBusy: true };
  }
  const failsAgain =
    without !== undefined && signatureOf(without) === signatureOf({ outcome: 'failed', assertions: [base.assertion] });
  const refuse = (reason: string): FixVerdict => ({
    verdict: 'NOT_FIXED',
    reason,
    flaky: flaky || disagree(candidate) || !(failsAgain || hasStalled),
  });

  if (disagree(candidate)) return refuse(`With the fix, the runs disagreed.\n${listRuns(judgements)}`);
  const unfixed = findUnfixed(candidate, base);
  if (unfixed) return refuse(unfixed);
  if (candidate.length < needed) return refuse(`Only ${candidate.length} of ${needed} runs were made.`);
  if (!failsAgain) {
    const detail = without ? describeJudgement(without) : '';
    return refuse(
      `With the fix taken away, the spec did not fail as before, so the fix is not what made it pass. ${detail}`,
    );
  }
  const regression = findRegression({ candidate, reverted }, reverted, base);
  if (regression) return { verdict: 'REGRESSION', flaky, reason: regression };
  const reason = `The spec passed ${needed} times of ${needed} with the fix, and failed again with the fix taken away.`;
  return { verdict: 'FIXED', reason, flaky };
}
