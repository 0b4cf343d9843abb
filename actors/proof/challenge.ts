import type { Runner } from '../../adapters/browser/runner.ts';
import { limits } from '../../events/limits.ts';
import { failureOf, judgeChallenge } from '../../machines/proof-challenge.ts';
import { firstLine } from '../../machines/proof-run.ts';
import { readSpecFor } from './confirm.ts';
import { stageForSpec } from './other-app.ts';
import type { Challenge, ChallengeResult, Prover } from './prover.ts';
import { blockedBy, describeDifference, filesOf } from './report.ts';
import { firstPace, runSeries, runsOf } from './series.ts';
import { atVenue } from './venue.ts';

type Request = Parameters<Prover['challenge']>[0];
type Trial = Omit<ChallengeResult, 'name'> & { difference?: string };

async function tryOne(runner: Runner, request: Request, bytes: Buffer): Promise<Trial> {
  const spec = readSpecFor(request, bytes);
  if ('refusal' in spec) return { outcome: 'inconclusive', reason: spec.refusal };
  // Most specs hold, and one pass with the fix already rules out that it fails every time.
  const { run } = await atVenue(runner, request, request.candidate, (venue) => venue.run(spec.code));
  if (!failureOf(run, [])) return judgeChallenge({ candidate: [run], base: [] });

  const series = (commit: string, count: number) => ({ commit, count, films: false, isSettled: () => false });
  const { sides } = await runSeries(runner, request, {
    spec,
    flaky: false,
    pace: firstPace(request, spec, false),
    plan: () => [series(request.candidate, limits.proofRuns - 1), series(request.base, limits.proofRuns)],
  });
  const [candidate = [], base = []] = sides.map(runsOf);
  const difference = base[0] && describeDifference(base[0], run);
  return { ...judgeChallenge({ candidate: [run, ...candidate], base }), difference };
}

/** Another app that does not run even on the base is no fault of the fix, and no reason to park this ticket's app. */
async function tryOnItsApp(runner: Runner, request: Request, bytes: Buffer): Promise<Trial> {
  const stage = stageForSpec(request, bytes);
  if ('refusal' in stage) return { outcome: 'inconclusive', reason: stage.refusal };
  try {
    return await tryOne(runner, stage, bytes);
  } catch (error) {
    if (stage === request) throw error;
    const onBase = await atVenue(runner, stage, stage.base, async () => null).catch(blockedBy);
    if (!onBase) throw error;
    return { outcome: 'inconclusive', reason: onBase.reason };
  }
}

export async function challenge(runner: Runner, request: Request): Promise<Challenge> {
  const files = Object.entries(request.specs).filter(([name]) => name.endsWith('.spec.ts'));
  const specs: ChallengeResult[] = [];
  const parts: string[] = [];
  try {
    for (const [name, bytes] of files.sort(([a], [b]) => (a < b ? -1 : 1))) {
      const { difference = '', ...verdict }: Trial =
        specs.length < limits.challengeSpecsMax
          ? await tryOnItsApp(runner, request, bytes)
          : { outcome: 'inconclusive', reason: `Only the first ${limits.challengeSpecsMax} specs are run.` };
      specs.push({ name, ...verdict });
      parts.push(`# ${name}: ${verdict.outcome}\n${verdict.reason}`, difference);
    }
  } catch (error) {
    return { ...blockedBy(error), specs };
  }
  const regressed = specs.filter(({ outcome }) => outcome === 'regressed');
  const verdict = regressed.length > 0 ? 'REGRESSION' : 'HELD';
  const held = specs.filter(({ outcome }) => outcome === 'held').length;
  const reason =
    regressed.map(({ name, reason: why }) => `${name}: ${firstLine(why)}`).join('\n') ||
    (specs.length > 0 ? `${held} of ${specs.length} specs held, and none regressed.` : 'No specs were written.');
  return { verdict, reason, specs, files: filesOf([`${verdict}: ${reason}`, ...parts]) };
}
