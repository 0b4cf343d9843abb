import { digest } from '../lib/digest.ts';
import { evidenceFiles, fullRecording, type RunResult } from './evidence.ts';
import { listSteps } from './in-words.ts';
import { comesAndGoes, isSampled, judgeSample, outcomesOf } from './judge/count.ts';
import { listPageTroubles } from './judge/failures.ts';
import { describeLastPage } from './judge/load.ts';
import { judgeRun } from './judge/run.ts';
import { disagree, judgeBase, pageErrorsOf, runsNeeded, toRows } from './judge/series.ts';
import { proofLimits } from './limits.ts';
import type { Confirmation, Prover } from './prover.ts';
import { runUntilDecided } from './quiet-runs.ts';
import { blockedBy, describeRows, describeRun, toReportFiles, withStack } from './report.ts';
import { type ProofDeps, withRunningApp } from './running-app.ts';
import type { ProofRecord, SpecRun } from './runs.ts';
import { runSeries, runsOf, type Series } from './series.ts';
import { type LoadedSpec, loadSpec } from './spec/load.ts';
import type { Spec } from './spec/read.ts';

type Request = Parameters<Prover['confirm']>[0];

/** A passing run stays as long as the failing one waited, so that both sides' pages are read at the same age. */
export const lingerAfter = ({ assertion }: ProofRecord) =>
  Math.min(assertion?.waitedMs ?? Infinity, proofLimits.pageSettleMs);

export function inventedBy(spec: Pick<Spec, 'invented'>, runs: SpecRun[]) {
  const invented = [...new Set([spec, ...runs].flatMap((each) => each.invented))];
  return { invented, inventsAnswers: invented.length > 0 };
}

export const mergeRefusals = (...sources: { refused: string[] }[]) =>
  [...new Set(sources.flatMap(({ refused }) => refused))].slice(0, proofLimits.specLinesMax);

export const showsBug = ({ run }: RunResult) => judgeRun(run).outcome === 'failed';

/** One run on the base where the bug was confirmed, if that is another commit and still shows it. */
async function runOnEarlierBase(deps: ProofDeps, request: Request, spec: LoadedSpec) {
  const commit = request.confirmed?.runs.find(({ side }) => side === 'base')?.commit;
  if (!commit || commit === request.base) return undefined;
  // The commit may be gone, or no longer install. The page is then judged by itself.
  const result = await withRunningApp(deps, request, commit, (app) => app.start(spec).run()).catch(() => undefined);
  request.signal.throwIfAborted();
  return result && showsBug(result) ? result.run : undefined;
}

/** How many runs the base gets in all, given those so far. Beyond the usual, they look for a bug that comes and goes. */
function runsWanted({ confirmed, isSaidToFail }: Request, runs: SpecRun[]) {
  const passes = outcomesOf(runs).every((outcome) => outcome === 'passed');
  if (!passes && !comesAndGoes(runs)) return 0;
  if (confirmed?.intermittent) return proofLimits.countPairsMax;
  if (!passes) return proofLimits.sampleRunsMax;
  return isSaidToFail ? runsNeeded(true) : 0;
}

/** The usual series and, where that leaves a doubt, a sample. `recorded` are the runs that have full evidence. */
async function runOnBase(deps: ProofDeps, request: Request, spec: LoadedSpec) {
  const base = { side: 'base', commit: request.base } as const;
  const first: Series['first'] = {
    records: spec.timed ? fullRecording : [...fullRecording, 'functions'],
    lingerMs: request.confirmed && lingerAfter(request.confirmed),
  };
  const isSettled = (runs: SpecRun[]) => disagree(runs) || outcomesOf(runs).includes('invalid');
  const series = await runSeries(deps, request, {
    spec,
    flaky: request.flaky,
    plan: (isFlaky) => [{ ...base, count: runsNeeded(isFlaky), first, isSettled }],
  });

  const results = series.sides.flat();
  const indexes = [0];
  const recorded = () => results.filter((_, index) => indexes.includes(index));
  // Recording changes a run's timing, and could hide a race. So only every other run records.
  function optionsFor(index: number) {
    if (index % 2 === 1 || recorded().some(showsBug)) return {};
    indexes.push(index);
    return first;
  }
  const runsMax = () => runsWanted(request, runsOf(results));
  const { isolation, discarded } = await runUntilDecided(deps, request, {
    spec: { ...spec, routes: series.routes },
    isolation: series.isolation,
    tallies: [{ ...base, results, optionsFor, runsMax }],
    isDecided: () => isSampled(outcomesOf(runsOf(results)), runsMax(), recorded().some(showsBug)),
  });
  return { ...series, results, recorded: recorded(), isolation, discarded: [...series.discarded, ...discarded] };
}

export async function confirm(deps: ProofDeps, request: Request): Promise<Confirmation> {
  const empty: ProofRecord = {
    ...{ specSha256: digest(request.spec), browser: '', runs: [], discarded: [], isolation: 'overlapping', routes: [] },
    ...{ assertion: null, laterAssertions: [], intermittent: false, inventsAnswers: false, invented: [], refused: [] },
    ...{ steps: [], basePageErrors: [], baseErrors: [], removedErrors: [] },
  };
  const unproven = { flaky: request.flaky, passesOnBase: false, record: empty };
  try {
    const spec = await loadSpec(request, request.spec, request.confirmed?.routes);
    if ('refusal' in spec) {
      const reason = spec.refusal;
      return { ...unproven, verdict: 'NOT_REPRODUCED', reason, files: toReportFiles([`NOT_REPRODUCED: ${reason}`]) };
    }

    const { results, recorded, flaky, isolation, routes, discarded } = await runOnBase(deps, request, spec);
    const runs = runsOf(results);
    const passes = outcomesOf(runs).every((outcome) => outcome === 'passed');
    const earlier = passes ? await runOnEarlierBase(deps, request, spec) : undefined;
    const intermittent = comesAndGoes(runs);
    const { assertions, ...judgement } = intermittent ? judgeSample(runs) : judgeBase(runs, flaky, earlier);
    const telling = intermittent
      ? [...recorded, ...results].find(showsBug)
      : (results.find(({ run }) => judgeRun(run).outcome === 'invalid') ?? results[0]);
    const record: ProofRecord = {
      ...empty,
      ...inventedBy(spec, runs),
      ...{ isolation, routes, discarded, intermittent, suite: spec.record },
      refused: mergeRefusals(...runs),
      browser: runs[0]?.browser ?? '',
      runs: toRows('base', request.base, runs),
      assertion: assertions[0] ?? null,
      laterAssertions: assertions.slice(1),
      basePageErrors: pageErrorsOf(runs),
      ...(telling &&
        showsBug(telling) && {
          steps: listSteps(telling.run),
          baseErrors: listPageTroubles(telling.run).map((error) => withStack(telling.run, error)),
        }),
    };
    const parts = [`${judgement.verdict}: ${judgement.reason}`, ...describeRows(record, judgement.reason)];
    const files = toReportFiles(
      [...parts, ...(telling ? describeRun(telling.run, judgement.reason) : [])],
      evidenceFiles('before', telling),
    );
    // The reporter is told this reason, and a page that we cut off from its backend may be all that is wrong.
    const lastPage = telling && judgeRun(telling.run).outcome === 'invalid' ? describeLastPage(telling.run) : [];
    const causes = judgement.verdict === 'REPRODUCED' ? [] : [...lastPage, ...record.refused.slice(0, 1)];
    // On the last line of a call log, a cause would be dropped with that log.
    const reason = [judgement.reason, ...causes].join(judgement.reason.includes('\n') ? '\n' : ' ');
    return { ...judgement, reason, record, files };
  } catch (error) {
    return { ...unproven, ...blockedBy(error) };
  }
}
