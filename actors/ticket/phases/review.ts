import { z } from 'zod';
import { describeSilenced } from '../../../proof/checks/run-checks.ts';
import type { SilencedTest } from '../../../proof/checks/suite-changes.ts';
import { awaitReach } from '../advice.ts';
import { readChallengeRuns } from '../challenge-specs.ts';
import { definePhase, reasonSchema } from '../define-phase.ts';
import { forExperiments } from '../working-copy.ts';
import { readSilencedTests } from './check.ts';
export const review = definePhase({
  name: 'review',
  summary: 'Judge the diff, its side effects and the pictures',
  needs: ['agent', 'app'],
  minutes: 15,
  reads: [
    'collect',
    'history',
    'reproduce',
    'confirm',
    'analyze',
    'plan',
    'fix',
    'check',
    'validate',
    'challenge',
    'reach',
    'rounds',
    'feedback',
  ],
  result: z.object({
    verdict: z.enum(['APPROVED', 'REVISE']),
    reason: reasonSchema,
    intendedChanges: z
      .array(z.string())
      .describe('File names of regressed challenge specs whose change the ticket asked for.')
      .optional(),
    unrelatedSpecs: z
      .array(z.string())
      .describe(
        "File names of incomplete challenge specs that are mistaken, or fail for another cause than the ticket's.",
      )
      .optional(),
    changedTests: z
      .array(z.string())
      .describe('Names from check/silenced-tests.json of tests whose behaviour the ticket asks to change.')
      .optional(),
    notChecked: z.array(z.string()).describe('What a reviewer should know that nothing has tested.').optional(),
  }),
  finds: ['regressions', 'silencesTests'],
  verdicts: { APPROVED: 'good', REVISE: 'warn', REGRESSION: 'bad', INCOMPLETE: 'bad' },
  async run(deps, job, runAgent) {
    await awaitReach(deps, job);
    const { result } = await runAgent(await forExperiments(deps, job));
    const runs = await readChallengeRuns(job.artifacts);
    const standing = (outcome: string, excused: string[] = []) =>
      runs.filter((run) => run.outcome === outcome && !excused.includes(run.name)).map(({ name }) => name);
    const regressions = standing('regressed', result.intendedChanges);
    const incomplete = standing('incomplete', result.unrelatedSpecs);
    const silenced = unexcused(await readSilencedTests(job.artifacts), result);
    const found = { regressions: [...regressions, ...incomplete], silencesTests: silenced.length > 0 };
    const objections = [
      regressions.length > 0 &&
        `The fix breaks what worked on the base: ${regressions.join(', ')} passed every run there and failed every run with the fix.`,
      incomplete.length > 0 &&
        `The fix is incomplete: ${incomplete.join(', ')} failed every run with it, as without it, for the ticket's own cause.`,
      silenced.length > 0 &&
        `${describeSilenced(silenced)} The ticket does not ask for that, so keep them running and passing.`,
    ].filter(Boolean);
    if (result.verdict === 'REVISE' || objections.length === 0)
      return { verdict: result.verdict, reason: result.reason, found };
    const verdict = regressions.length + silenced.length > 0 ? 'REGRESSION' : 'INCOMPLETE';
    return { verdict, reason: objections.join(' '), found };
  },
});

/** The silenced tests that a review has not named as changed by the ticket, in full or by their title. */
export function unexcused(
  tests: SilencedTest[],
  result: { changedTests?: string[]; intendedChanges?: string[] } | null,
) {
  const named = [...(result?.changedTests ?? []), ...(result?.intendedChanges ?? [])];
  return tests.filter(({ name }) => !named.some((each) => ` > ${name}`.endsWith(` > ${each}`)));
}
