import { z } from 'zod';
import { startBisect } from '../advice.ts';
import { definePhase, reasonSchema } from '../define-phase.ts';
export const compare = definePhase({
  name: 'compare',
  summary: 'Decide whether the spec fails for the reason in the ticket',
  needs: ['agent', 'app'],
  minutes: 10,
  reads: ['collect', 'target', 'keyframes', 'watch', 'reproduce', 'confirm'],
  result: z.object({
    verdict: z.enum(['MATCHES', 'DIFFERS']),
    reason: reasonSchema,
    symptom: z.string().describe('What a user sees go wrong, in one or two sentences.'),
    doubts: z
      .array(z.string())
      .describe('Each plausible wrong or partial fix that would still pass the spec, and what would expose it.')
      .optional(),
  }),
  verdicts: { MATCHES: 'good', DIFFERS: 'warn' },
  async run(deps, job, runAgent) {
    await startBisect(deps, job);
    return (await runAgent()).result;
  },
});
