import { z } from 'zod';
import { jsonFile } from '../../../lib/files.ts';
import { sendsFixBack } from '../../../proof/judge/challenge.ts';
import { startReachEarly } from '../advice.ts';
import { rebuildCandidate } from '../candidate.ts';
import { keepFixedSpecs, readStandingSpecs, withStandingSpecs } from '../challenge-specs.ts';
import { definePhase } from '../define-phase.ts';
import { openRunContext, otherAppsOf, unlessParked } from '../run-context.ts';
import { scrubbed } from '../scrub.ts';
export const challenge = definePhase({
  name: 'challenge',
  summary: 'Write specs for what the fix broke or missed; code runs them on both sides',
  needs: ['agent', 'app'],
  minutes: 20,
  reads: ['collect', 'target', 'reproduce', 'compare', 'analyze', 'plan', 'critique', 'fix', 'rounds', 'feedback'],
  result: z.object({
    summary: z.string().describe('What the specs look for, in one to three sentences.'),
    sameCause: z
      .array(z.string())
      .describe("File names of the specs that fail without the fix, for the ticket's own cause.")
      .optional(),
  }),
  finds: ['regressions'],
  verdicts: { HELD: 'good', REGRESSION: 'bad', INCOMPLETE: 'bad', BLOCKED: 'warn' },
  async run(deps, job, runAgent) {
    const otherApps = otherAppsOf(deps, (await openRunContext(deps, job)).app);
    const candidate = await rebuildCandidate(deps, job);
    await startReachEarly(deps, job);
    const answer = await runAgent({ commit: candidate, edits: true, runSpec: { candidate, otherApps } });
    const { files, runContext } = answer;
    const all = withStandingSpecs(files, answer.result.sameCause ?? [], await readStandingSpecs(job.artifacts));
    const result = await deps.prover.challenge({ ...runContext, otherApps, candidate, ...all });
    const { verdict, reason, specs } = await unlessParked(deps, job, runContext, result);
    await job.artifacts.add(
      'challenge',
      scrubbed(deps, { ...all.specs, ...result.files, 'runs.json': jsonFile(specs) }),
    );
    await keepFixedSpecs(job.artifacts);
    const regressions = specs.filter(sendsFixBack).map(({ name }) => name);
    return { verdict, reason, found: { regressions } };
  },
});
