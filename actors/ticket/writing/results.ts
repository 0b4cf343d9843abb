import { readIntroduction, readReach } from '../advice.ts';
import { readChallengeRuns } from '../challenge-specs.ts';
import type { TicketJob } from '../deps.ts';
import { analyze } from '../phases/analyze.ts';
import { check, readSilencedTests } from '../phases/check.ts';
import { collect } from '../phases/collect.ts';
import { compare } from '../phases/compare.ts';
import { confirm } from '../phases/confirm.ts';
import { fix, leftOutSchema } from '../phases/fix.ts';
import { keyframes } from '../phases/keyframes.ts';
import { plan } from '../phases/plan.ts';
import { review } from '../phases/review.ts';
import { validate } from '../phases/validate.ts';
import { watch } from '../phases/watch.ts';
import { readEarlierRounds } from '../rounds.ts';
import { patchPath, specPath } from '../shared-artifacts.ts';

/** Everything that is known of a ticket, as what we write about it needs it. Phases that have not run are null. */
export async function readResults({ context, artifacts }: Pick<TicketJob, 'context' | 'artifacts'>) {
  const text = async (path: string) => (await artifacts.read(path))?.toString() ?? null;
  return {
    context,
    /** Parts of the ticket that could not be read. */
    skipped: [
      ...((await collect.readResult(artifacts))?.skipped ?? []),
      ...((await keyframes.readResult(artifacts))?.skipped ?? []),
    ],
    comparison: await compare.readResult(artifacts),
    watched: await watch.readResult(artifacts),
    analysis: await analyze.readResult(artifacts),
    introduction: await readIntroduction({ context, artifacts }),
    reach: await readReach(artifacts),
    plan: await plan.readResult(artifacts),
    fix: await fix.readResult(artifacts),
    /** New files of the fix that are not in its commit. */
    ignoredFiles: leftOutSchema.parse(JSON.parse((await text(fix.path('left-out.json'))) ?? '{}')).ignoredByGit,
    review: await review.readResult(artifacts),
    checks: (await check.readResult(artifacts)) ?? [],
    silencedTests: await readSilencedTests(artifacts),
    /** Null where a person stood in for the spec. */
    runs: context.spec === null ? null : await validate.readResult(artifacts),
    challenges: await readChallengeRuns(artifacts),
    spec: context.spec === null ? null : await text(specPath),
    patch: await text(patchPath),
    earlierRounds: await readEarlierRounds(artifacts),
    pictures: [confirm.path('before.png'), validate.path('after.png')].every((path) => artifacts.hashOf(path) !== null),
  };
}

export type TicketResults = Awaited<ReturnType<typeof readResults>>;
