import { z } from 'zod';
import { definePhase, reasonSchema } from '../define-phase.ts';
export const critique = definePhase({
  name: 'critique',
  summary: 'Try to break the plan',
  needs: ['agent', 'app'],
  minutes: 15,
  reads: ['collect', 'history', 'reproduce', 'analyze', 'plan', 'rounds', 'feedback'],
  result: z.object({
    verdict: z.enum(['APPROVED', 'REVISE']),
    reason: reasonSchema,
    concerns: z.array(z.string()).describe('What the fix must mind.'),
  }),
  verdicts: { APPROVED: 'good', REVISE: 'warn' },
  async run(_deps, { artifacts }, runAgent) {
    const first = await artifacts.read('critique/result.json');
    const { result } = await runAgent();
    // The second plan may have answered the first concerns only in words.
    if (first) await artifacts.add('critique/first', { 'result.json': first });
    return result;
  },
});
