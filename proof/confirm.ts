import { digest } from '../lib/digest.ts';
import { evidenceFiles, fullRecording } from './evidence.ts';
import { judgeRun } from './judge/run.ts';
import { disagree, judgeBase, pageErrorsOf, runsNeeded, toRows } from './judge/series.ts';
import { proofLimits } from './limits.ts';
import type { Confirmation, Prover } from './prover.ts';
import { blockedBy, describeRows, describeRun, toReportFiles } from './report.ts';
import { type ProofDeps, withRunningApp } from './running-app.ts';
import type { ProofRecord, SpecRun } from './runs.ts';
import { runSeries, runsOf } from './series.ts';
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

/** One run on the base where the bug was confirmed, if that is another commit and still shows it. */
async function runOnEarlierBase(deps: ProofDeps, request: Request, spec: LoadedSpec) {
  const commit = request.confirmed?.runs.find(({ side }) => side === 'base')?.commit;
  if (!commit || commit === request.base) return undefined;
  // The commit may be gone, or no longer install. The page is then judged by itself.
  const result = await withRunningApp(deps, request, commit, (app) => app.start(spec).run()).catch(() => undefined);
  request.signal.throwIfAborted();
  return result && judgeRun(result.run).outcome === 'failed' ? result.run : undefined;
}

export async function confirm(deps: ProofDeps, request: Request): Promise<Confirmation> {
  const empty: ProofRecord = {
    specSha256: digest(request.spec),
    browser: '',
    runs: [],
    assertion: null,
    laterAssertions: [],
    inventsAnswers: false,
    invented: [],
    refused: [],
    basePageErrors: [],
    isolation: 'overlapping',
    routes: [],
    discarded: [],
  };
  const unproven = { flaky: request.flaky, passesOnBase: false, record: empty };
  const isSettled = (runs: SpecRun[]) => disagree(runs) || runs.some((run) => judgeRun(run).outcome === 'invalid');
  try {
    const spec = await loadSpec(request, request.spec, request.confirmed?.routes);
    if ('refusal' in spec) {
      const reason = spec.refusal;
      return { ...unproven, verdict: 'NOT_REPRODUCED', reason, files: toReportFiles([`NOT_REPRODUCED: ${reason}`]) };
    }

    const first = {
      records: spec.timed ? fullRecording : [...fullRecording, 'functions' as const],
      lingerMs: request.confirmed && lingerAfter(request.confirmed),
    };
    const { sides, flaky, ...learned } = await runSeries(deps, request, {
      spec,
      flaky: request.flaky,
      plan: (isFlaky) => [{ side: 'base', commit: request.base, count: runsNeeded(isFlaky), first, isSettled }],
    });
    const results = sides.flat();
    const runs = runsOf(results);
    const passes = runs.every((run) => judgeRun(run).outcome === 'passed');
    const earlier = passes ? await runOnEarlierBase(deps, request, spec) : undefined;
    const { assertions, ...judgement } = judgeBase(runs, flaky, earlier);
    const record: ProofRecord = {
      ...empty,
      ...inventedBy(spec, runs),
      refused: mergeRefusals(...runs),
      browser: runs[0]?.browser ?? '',
      runs: toRows('base', request.base, runs),
      assertion: assertions[0] ?? null,
      laterAssertions: assertions.slice(1),
      basePageErrors: pageErrorsOf(runs),
      ...learned,
      suite: spec.record,
    };
    const telling = results.find(({ run }) => judgeRun(run).outcome !== 'failed') ?? results[0];
    const parts = [`${judgement.verdict}: ${judgement.reason}`, ...describeRows(record, judgement.reason)];
    const files = toReportFiles(
      [...parts, ...(telling ? describeRun(telling.run, judgement.reason) : [])],
      evidenceFiles('before', telling),
    );
    // The reporter is told this reason, and a page that we cut off from its backend may be all that is wrong.
    const causes = judgement.verdict === 'REPRODUCED' ? [] : record.refused.slice(0, 1);
    return { ...judgement, reason: [judgement.reason, ...causes].join(' '), record, files };
  } catch (error) {
    return { ...unproven, ...blockedBy(error) };
  }
}
