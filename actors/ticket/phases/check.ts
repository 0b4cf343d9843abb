import { z } from 'zod';
import type { ArtifactTree } from '../../../events/artifact-tree.ts';
import type { CheckRecord } from '../../../proof/checks/run-checks.ts';
import type { SilencedTest } from '../../../proof/checks/suite-changes.ts';
import { checkBesideValidation } from '../beside-checks.ts';
import { rebuildCandidate } from '../candidate.ts';
import { definePhase } from '../define-phase.ts';
import { openRunContext } from '../run-context.ts';
export const check = definePhase({
  name: 'check',
  summary: 'Run the checks of the repository',
  needs: ['app'],
  minutes: 45,
  result: z.array(
    z.object({
      command: z.string(),
      outcome: z.enum(['passed', 'old failures', 'fails on both', 'failed']),
      summary: z.string(),
      output: z.string().optional(),
    }),
  ) satisfies z.ZodType<CheckRecord>,
  files: ['silenced-tests.json'],
  finds: ['silencesTests'],
  verdicts: { PASSED: 'good', FAILED: 'bad' },
  async run(deps, job) {
    const runContext = await openRunContext(deps, job);
    const candidate = await rebuildCandidate(deps, job);
    const { verdict, reason, silenced } = await checkBesideValidation(deps, job, runContext, candidate);
    return { verdict, reason, found: { silencesTests: silenced.length > 0 } };
  },
});

/** Empty for a check that ran before there was such a list. */
export const readSilencedTests = async (artifacts: ArtifactTree): Promise<SilencedTest[]> =>
  JSON.parse(String((await artifacts.read(check.path('silenced-tests.json'))) ?? '[]'));
