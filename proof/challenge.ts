import { findFailure, judgeChallenge, sendsFixBack } from './judge/challenge.ts';
import { compareSides, needsComparing } from './judge/page.ts';
import { firstLine } from './judge/run.ts';
import { proofLimits } from './limits.ts';
import { contextForSpec } from './other-app.ts';
import type { Challenge, ChallengeResult, Prover } from './prover.ts';
import { blockedBy, describeDifference, describeSurroundings, toReportFiles } from './report.ts';
import { type ProofDeps, withRunningApp } from './running-app.ts';
import { runSeries, runsOf } from './series.ts';
import { loadSpec } from './spec/load.ts';

type Request = Parameters<Prover['challenge']>[0];
type Outcome = Omit<ChallengeResult, 'name'> & { details?: string[] };

async function tryOne(deps: ProofDeps, request: Request, name: string, bytes: Buffer): Promise<Outcome> {
  const spec = await loadSpec(request, bytes);
  if ('refusal' in spec) return { outcome: 'inconclusive', reason: spec.refusal };
  const isSameCause = request.sameCause?.includes(name) ?? false;
  const runOn = async (commit: string) =>
    (await withRunningApp(deps, request, commit, (app) => app.start(spec).run())).run;
  // Most specs hold, and one pass with the fix, on a page that works, already rules out that it fails every time.
  const run = await runOn(request.candidate);
  const details = describeSurroundings(run);
  if (!findFailure(run, [])) {
    const base = isSameCause || needsComparing(run) ? [await runOn(request.base)] : [];
    if (!compareSides(base, [run])) return { ...judgeChallenge({ candidate: [run], base }), details };
  }

  const { sides } = await runSeries(deps, request, {
    spec,
    flaky: false,
    plan: () => [
      { side: 'candidate', commit: request.candidate, count: proofLimits.proofRuns - 1 },
      { side: 'base', commit: request.base, count: proofLimits.proofRuns },
    ],
  });
  const [candidate = [], base = []] = sides.map(runsOf);
  if (base[0]) details.unshift(describeDifference(base[0], run));
  return { ...judgeChallenge({ candidate: [run, ...candidate], base }, isSameCause), details };
}

/** Another app that does not run even on the base is no fault of the fix, and no reason to park this ticket's app. */
async function tryOnItsApp(deps: ProofDeps, request: Request, name: string, bytes: Buffer): Promise<Outcome> {
  const context = contextForSpec(request, bytes);
  if ('refusal' in context) return { outcome: 'inconclusive', reason: context.refusal };
  try {
    return await tryOne(deps, context, name, bytes);
  } catch (error) {
    if (context === request) throw error;
    const onBase = await withRunningApp(deps, context, context.base, async () => null).catch(blockedBy);
    if (!onBase) throw error;
    return { outcome: 'inconclusive', reason: onBase.reason };
  }
}

export async function challenge(deps: ProofDeps, request: Request): Promise<Challenge> {
  const files = Object.entries(request.specs).filter(([name]) => name.endsWith('.spec.ts'));
  const specs: ChallengeResult[] = [];
  const parts: string[] = [];
  let counted = 0;
  try {
    for (const [name, bytes] of files.sort(([a], [b]) => (a < b ? -1 : 1))) {
      const { details = [], ...verdict }: Outcome =
        request.standing?.includes(name) || ++counted <= proofLimits.challengeSpecsMax
          ? await tryOnItsApp(deps, request, name, bytes)
          : { outcome: 'inconclusive', reason: `Only the first ${proofLimits.challengeSpecsMax} specs are run.` };
      specs.push({ name, ...verdict });
      parts.push(`# ${name}: ${verdict.outcome}\n${verdict.reason}`, ...details);
    }
  } catch (error) {
    return { ...blockedBy(error), specs };
  }
  const against = specs.filter(sendsFixBack);
  const hasRegressed = against.some(({ outcome }) => outcome === 'regressed');
  const verdict = hasRegressed ? 'REGRESSION' : against.length > 0 ? 'INCOMPLETE' : 'HELD';
  const held = specs.filter(({ outcome }) => outcome === 'held' || outcome === 'fixed').length;
  const reason =
    against.map(({ name, reason: why }) => `${name}: ${firstLine(why)}`).join('\n') ||
    (specs.length > 0 ? `${held} of ${specs.length} specs held, and none regressed.` : 'No specs were written.');
  return { verdict, reason, specs, files: toReportFiles([`${verdict}: ${reason}`, ...parts]) };
}
