import { z } from 'zod';

const text = (description: string) => z.string().describe(description);
const list = (description: string) => z.array(z.string()).describe(description);
const reason = text('Why, in one to three plain sentences that people will read.');

/** What each model phase must write as `result.json`. The JSON Schema of each is all that an agent has to satisfy. */
export const resultSchemas = {
  watch: z.object({
    steps: list('What the reporter did, in order.'),
    observed: text('What goes wrong in the pictures.'),
    conditions: z
      .object({
        viewport: z.object({ width: z.number(), height: z.number() }).optional(),
        timeZone: z.string().optional(),
        locale: z.string().optional(),
        date: z.string().optional(),
        viewMode: z.string().optional(),
      })
      .optional()
      .describe('Only what the pictures or the ticket show.'),
  }),
  triage: z.object({
    verdict: z.enum(['BUG', 'NOT_A_BUG', 'DUPLICATE', 'OUT_OF_SCOPE', 'NEEDS_INFO']),
    reason,
    question: text('With NEEDS_INFO: the one question for the reporter.').optional(),
    duplicateOf: text('With DUPLICATE: the key of the other ticket.').optional(),
  }),
  reproduce: z.object({
    verdict: z.enum(['REPRODUCED', 'NOT_REPRODUCED', 'WORKS_AS_EXPECTED', 'BLOCKED']),
    reason,
  }),
  compare: z.object({
    verdict: z.enum(['MATCHES', 'DIFFERS']),
    reason,
    symptom: text('What a user sees go wrong, in one or two sentences.'),
  }),
  analyze: z.object({
    verdict: z.enum(['FOUND', 'UPSTREAM']),
    cause: text('The root cause, in at most four sentences that name the file and the function.'),
    files: list('The paths where the cause lives.'),
    related: list('Callers and paired functions that a fix must keep working.'),
  }),
  plan: z.object({
    alternatives: z
      .array(z.object({ approach: text('The change, in one or two sentences.'), drawback: text('Its cost or risk.') }))
      .min(2)
      .describe('The chosen one first.'),
    reason: text('Why the first is better than the others, in one to three sentences.'),
    steps: list('The edits to make.'),
  }),
  critique: z.object({ verdict: z.enum(['APPROVED', 'REVISE']), reason, concerns: list('What the fix must mind.') }),
  fix: z.object({
    title: text('The subject of the commit: imperative, at most 72 characters.'),
    summary: text('What changed, in one to three sentences.'),
  }),
  challenge: z.object({ summary: text('What the specs look for, in one to three sentences.') }),
  review: z.object({
    verdict: z.enum(['APPROVED', 'REVISE']),
    reason,
    intendedChanges: list('File names of regressed challenge specs whose change the ticket asked for.').optional(),
    notChecked: list('What a reviewer should know that nothing has tested.').optional(),
  }),
};

export type ModelPhaseName = keyof typeof resultSchemas;
export type ModelResult<Name extends ModelPhaseName> = z.infer<(typeof resultSchemas)[Name]>;
