import { z } from 'zod';
import type { FailedAssertion, ProofRecord, RunRow } from './runs.ts';

const assertion = z.object({
  line: z.number(),
  column: z.number(),
  file: z.string().optional(),
  title: z.string(),
  message: z.string(),
  expected: z.string().optional(),
  waitedMs: z.number().optional(),
}) satisfies z.ZodType<FailedAssertion>;

const row = z.object({
  side: z.enum(['base', 'candidate', 'reverted']),
  commit: z.string(),
  outcome: z.enum(['passed', 'failed', 'invalid']),
  detail: z.string(),
  durationMs: z.number(),
}) satisfies z.ZodType<RunRow>;

const isolationByPace = { together: 'overlapping', inTurn: 'sequential', afresh: 'freshServer' } as const;

/** Reads a stored record. Those of 0.1.0 have `pace` in place of `isolation`, and lack what has a default here. */
export const proofRecordSchema: z.ZodType<ProofRecord> = z
  .object({
    specSha256: z.string(),
    browser: z.string(),
    runs: z.array(row),
    assertion: assertion.nullable(),
    laterAssertions: z.array(assertion),
    inventsAnswers: z.boolean(),
    invented: z.array(z.string()),
    refused: z.array(z.string()).default([]),
    basePageErrors: z.array(z.string()),
    isolation: z.enum(isolationByPace).optional(),
    pace: z.enum(['together', 'inTurn', 'afresh']).default('together'),
    routes: z.array(z.string()).default([]),
    discarded: z.array(row).default([]),
    intermittent: z.boolean().default(false),
    steps: z.array(z.string()).default([]),
    baseErrors: z.array(z.string()).default([]),
    removedErrors: z.array(z.string()).default([]),
    suite: z
      .object({ testFolder: z.string(), suffix: z.string(), importsFrom: z.string(), files: z.array(z.string()) })
      .optional(),
  })
  .transform(({ pace, isolation = isolationByPace[pace], ...record }) => ({ ...record, isolation }));
