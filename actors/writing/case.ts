import type { ModelResult } from '../../events/results.ts';
import type { ProofRecord } from '../../events/runs.ts';
import type { CheckRecord } from '../checks/run-checks.ts';
import type { Collected } from '../phases/collect.ts';
import type { Keyframes } from '../phases/keyframes.ts';
import type { ChallengeResult } from '../proof/prover.ts';
import type { Job } from '../worker/job.ts';

/** Everything that is known of a ticket, as what we write about it needs it. Phases that have not run are null. */
export async function caseOf({ context, dossier }: Pick<Job, 'context' | 'dossier'>) {
  const text = async (path: string) => (await dossier.read(path))?.toString() ?? null;
  const whys = dossier.paths('rounds').filter((path) => path.endsWith('/why.md'));
  return {
    context,
    /** Parts of the ticket that could not be read. */
    skipped: [
      ...((await dossier.result<Collected>('collect'))?.skipped ?? []),
      ...((await dossier.result<Keyframes>('keyframes'))?.skipped ?? []),
    ],
    comparison: await dossier.result<ModelResult<'compare'>>('compare'),
    watched: await dossier.result<ModelResult<'watch'>>('watch'),
    analysis: await dossier.result<ModelResult<'analyze'>>('analyze'),
    plan: await dossier.result<ModelResult<'plan'>>('plan'),
    fix: await dossier.result<ModelResult<'fix'>>('fix'),
    review: await dossier.result<ModelResult<'review'>>('review'),
    checks: (await dossier.result<CheckRecord>('check')) ?? [],
    /** Null where a person stood in for the spec. */
    runs: context.spec === null ? null : await dossier.result<ProofRecord>('validate'),
    challenges: JSON.parse((await text('challenge/runs.json')) ?? '[]') as ChallengeResult[],
    spec: context.spec === null ? null : await text('reproduce/repro.spec.ts'),
    patch: await text('fix/candidate.patch'),
    earlierRounds: Object.values(await dossier.files(whys)).map(String),
    pictures: ['confirm/before.png', 'validate/after.png'].every((path) => dossier.hashOf(path) !== null),
  };
}

export type Case = Awaited<ReturnType<typeof caseOf>>;
