// The runs by which a fix is judged.
import { confirm, lingerAfter } from './confirm.ts';
import { fullRecording, type RunResult } from './evidence.ts';
import { isCounted, judgeCount, outcomesOf } from './judge/count.ts';
import { judgeRun } from './judge/run.ts';
import {
  type Confirmed,
  isStalled,
  judgeFix,
  runsNeeded,
  timedOutReason,
  toDiscarded,
  toRows,
  waitedInVain,
} from './judge/series.ts';
import { proofLimits } from './limits.ts';
import type { Prover, Validation } from './prover.ts';
import { runUntilDecided } from './quiet-runs.ts';
import type { ProofDeps } from './running-app.ts';
import type { Isolation, ProofRecord, RunRow, SpecRun } from './runs.ts';
import { runSeries, runsOf, type Series } from './series.ts';
import type { LoadedSpec } from './spec/load.ts';

type Request = Omit<Parameters<Prover['validate']>[0], 'confirmation'> & {
  confirmation: ProofRecord & Confirmed;
  loaded: LoadedSpec;
};

interface Runs {
  after: RunResult[];
  before: RunResult[];
  isolation: Isolation;
  discarded: RunRow[];
}

/** `confirmed` is the record of the base that the verdict rests on. */
type Judged = Runs & Pick<Validation, 'verdict' | 'reason' | 'flaky' | 'isMachineBusy'> & { confirmed: ProofRecord };

export const didNotPass = (run: SpecRun) => judgeRun(run).outcome !== 'passed';

const sidesOf = ({ after, before }: Runs) => ({ candidate: runsOf(after), reverted: runsOf(before) });

export const rowsOf = ({ base, candidate }: { base: string; candidate: string }, { after, before }: Runs) => [
  ...toRows('candidate', candidate, runsOf(after)),
  ...toRows('reverted', base, runsOf(before)),
];

const discardAll = (why: string, request: Request, runs: Runs) => [
  ...runs.discarded,
  ...toDiscarded(why, rowsOf(request, runs)),
];

const evidenceOptions = ({ confirmation }: Request): Series['first'] => ({
  records: fullRecording,
  pictureAt: `${confirmation.assertion.line}:${confirmation.assertion.column}`,
  lingerMs: lingerAfter(confirmation),
});

/** Both sides are run anew for every fix, so no run of the base serves in two counts. */
async function count(deps: ProofDeps, request: Request, discarded: RunRow[] = []): Promise<Judged> {
  const { confirmation, loaded: spec } = request;
  const [after, before]: [RunResult[], RunResult[]] = [[], []];
  // Recording changes a run's timing, so the two runs of a pair record the same.
  const optionsFor = (index: number): Series['first'] =>
    index === 0 ? evidenceOptions(request) : { records: ['picture'] };
  const tally = { runsMax: () => proofLimits.countPairsMax, optionsFor };
  const made = await runUntilDecided(deps, request, {
    spec,
    isolation: confirmation.isolation,
    tallies: [
      { ...tally, side: 'candidate', commit: request.candidate, results: after },
      { ...tally, side: 'reverted', commit: request.base, results: before },
    ],
    isDecided: () => isCounted(outcomesOf(runsOf(after)), outcomesOf(runsOf(before))),
  });
  const runs = { after, before, isolation: made.isolation, discarded: [...discarded, ...made.discarded] };
  return { ...runs, ...judgeCount(sidesOf(runs), confirmation), confirmed: { ...confirmation, intermittent: true } };
}

async function runBothSides(deps: ProofDeps, request: Request, flaky: boolean) {
  const { sides, ...learned } = await runSeries(deps, request, {
    spec: request.loaded,
    flaky,
    isolation: request.confirmation.isolation,
    plan: (isFlaky) => [
      {
        side: 'candidate',
        commit: request.candidate,
        count: runsNeeded(isFlaky),
        first: evidenceOptions(request),
        isSettled: (runs) => runs.some(didNotPass),
      },
      { side: 'reverted', commit: request.base, count: 1, first: { records: ['picture'] } },
    ],
  });
  return { ...learned, after: sides[0] ?? [], before: sides[1] ?? [] };
}

/**
 * A busy machine can time out every assertion with the fix, just as the bug does. So can the first compile of a page
 * that only the fix leads to. One quiet run, with such pages warmed up, tells them apart.
 */
async function runUsualSeries(deps: ProofDeps, request: Request) {
  const runs = await runBothSides(deps, request, request.flaky);
  const wasCold = runs.routes.some((route) => !runs.warmed.includes(route));
  if ((runs.quiet && !wasCold) || !runsOf(runs.after).map(judgeRun).every(waitedInVain)) return runs;
  const loaded = { ...request.loaded, routes: runs.routes };
  const results: RunResult[] = [];
  await runUntilDecided(deps, request, {
    spec: loaded,
    isolation: runs.isolation,
    tallies: [{ side: 'candidate', commit: request.candidate, runsMax: () => 1, results, optionsFor: () => ({}) }],
    isDecided: () => results.length > 0,
  });
  const all = { ...runs, after: [...runs.after, ...results] };
  if (runsOf(results).some(didNotPass)) return all;
  const again = await runBothSides(deps, { ...request, loaded }, runs.flaky || !wasCold);
  const why = wasCold
    ? 'The runs with the fix timed out on a page that had not been warmed up.'
    : 'The runs with the fix timed out, and one on a quiet machine did not.';
  return { ...again, discarded: [...discardAll(why, request, all), ...again.discarded] };
}

/** Passes with the fix are not made again because the run without it stalled. Only that one is. */
async function repeatStalledRevert<Made extends Runs & { routes: string[] }>(
  deps: ProofDeps,
  request: Request,
  runs: Made,
): Promise<Made> {
  const { candidate, reverted } = sidesOf(runs);
  if (candidate.some(didNotPass) || !reverted.map(judgeRun).some(isStalled)) return runs;
  const results: RunResult[] = [];
  const { discarded } = await runUntilDecided(deps, request, {
    spec: { ...request.loaded, routes: runs.routes },
    isolation: runs.isolation,
    tallies: [
      {
        side: 'reverted',
        commit: request.base,
        runsMax: () => 1,
        results,
        optionsFor: () => ({ records: ['picture'] }),
      },
    ],
    isDecided: () => results.length > 0,
  });
  const stalled = toDiscarded(timedOutReason, toRows('reverted', request.base, reverted));
  return { ...runs, before: results, discarded: [...runs.discarded, ...stalled, ...discarded] };
}

/** Whether the record shows enough failures on this very base. */
const stillHolds = ({ confirmation, base }: Request, flaky: boolean) =>
  confirmation.runs.filter(({ side, commit }) => side === 'base' && commit === base).length >= runsNeeded(flaky);

/** Runs the spec with the fix and without it: in the usual series, or by counting if the bug comes and goes. */
export async function judgeByRuns(deps: ProofDeps, request: Request): Promise<Judged> {
  if (request.confirmation.intermittent) return count(deps, request);
  const runs = await repeatStalledRevert(deps, request, await runUsualSeries(deps, request));
  const sides = sidesOf(runs);
  const judged = (confirmed: ProofRecord & Confirmed) => ({
    ...{ ...runs, confirmed },
    ...judgeFix(sides, confirmed, runs.flaky),
  });
  const passedWithout = !sides.reverted.every(didNotPass);
  const hasStalled = sides.reverted.map(judgeRun).some(isStalled);
  if (hasStalled || sides.candidate.some(didNotPass) || (stillHolds(request, runs.flaky) && !passedWithout)) {
    return judged(request.confirmation);
  }

  const again = await confirm(deps, { ...request, flaky: runs.flaky || passedWithout });
  const { assertion } = again.record;
  if (again.verdict !== 'REPRODUCED' || !assertion) {
    if (passedWithout && again.passesOnBase) return judged(request.confirmation);
    const reason = `The base was run again, and the proof does not hold. ${again.reason}`;
    const verdict = again.verdict === 'BLOCKED' ? 'BLOCKED' : 'NOT_FIXED';
    return { ...runs, verdict, reason, flaky: again.flaky, confirmed: request.confirmation };
  }
  const confirmation = { ...again.record, assertion };
  if (!passedWithout && !confirmation.intermittent && again.flaky === runs.flaky) return judged(confirmation);
  const discarded = discardAll('The bug turned out to come and go, so the runs were counted anew.', request, runs);
  return count(deps, { ...request, confirmation }, discarded);
}
