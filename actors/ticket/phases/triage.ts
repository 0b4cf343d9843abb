import { z } from 'zod';
import { definePhase, reasonSchema } from '../define-phase.ts';
export const triage = definePhase({
  name: 'triage',
  summary: 'Decide whether this is a bug to work on',
  needs: ['agent'],
  minutes: 10,
  reads: ['collect', 'target', 'history', 'watch'],
  result: z.object({
    verdict: z.enum(['BUG', 'NOT_A_BUG', 'DUPLICATE', 'OUT_OF_SCOPE', 'NEEDS_INFO']),
    reason: reasonSchema,
    question: z.string().describe('With NEEDS_INFO: the one question for the reporter.').optional(),
    brokenOnLoad: z
      .boolean()
      .describe(
        'With BUG: whether the bug is a page that is blank, crashes or answers with a server error as it loads.',
      )
      .optional(),
    duplicateOf: z.string().describe('With DUPLICATE: the key of the other ticket.').optional(),
  }),
  verdicts: { BUG: 'plain', NOT_A_BUG: 'plain', DUPLICATE: 'plain', OUT_OF_SCOPE: 'plain', NEEDS_INFO: 'warn' },
  async run(_deps, _job, runAgent) {
    const { verdict, reason, question, duplicateOf } = (await runAgent()).result;
    if (verdict === 'NEEDS_INFO') return { verdict, reason: question || reason };
    const original =
      verdict === 'DUPLICATE' && duplicateOf && !reason.includes(duplicateOf) ? ` See ${duplicateOf}.` : '';
    return { verdict, reason: reason + original };
  },
});
