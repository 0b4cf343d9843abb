import { z } from 'zod';
import { outcomes, ticketSchema } from '../../events/ticket.ts';

/** One grade. Null where it does not apply or could not be found out, and the reason says which. */
const answerSchema = z.object({ value: z.boolean().nullable(), reason: z.string() });
export type Answer = z.infer<typeof answerSchema>;

const changeSchema = z.object({ files: z.array(z.string()), patch: z.string() });

const gradesSchema = z.object({
  /** `unrunnable`: the old commit does not install or start. */
  outcome: z.enum([...outcomes, 'unrunnable']),
  reason: z.string(),
  /** The last phase of a ticket that got no proven fix. */
  lostAt: z.string().nullable(),
  reproduced: z.boolean(),
  specPassesOnRealFix: answerSchema,
  realTestsPass: answerSchema,
  sameFiles: answerSchema,
  /** Our last fix, proven or not. */
  ours: changeSchema.nullable(),
  real: changeSchema.nullable(),
  minutes: z.number(),
});
export type Grades = z.infer<typeof gradesSchema>;

const fixedTicketSchema = z.object({
  ticket: ticketSchema,
  /** The parent of the real fix's first commit. */
  base: z.string(),
  /** Its last commit, and when that was made. */
  fix: z.string(),
  fixedAt: z.number(),
  /** What its commits changed. Other work may lie between them. */
  files: z.array(z.string()),
});
export type FixedTicket = z.infer<typeof fixedTicketSchema>;

/** What a backtest stores beside its log. A field that is added here needs a default. */
export const backtestSchema = z.object({
  id: z.int(),
  startedAt: z.number(),
  finishedAt: z.number().nullable(),
  /** What was asked for, by which the same command finds it again. */
  request: z.string(),
  /** What is being measured: the release, the agents and the prompts, each under its name. */
  setup: z.record(z.string(), z.string()),
  /** What a reader must know before trusting it. */
  warnings: z.array(z.string()),
  /** The earlier backtest that it is compared with. */
  against: z.int().nullable(),
  tickets: z.array(fixedTicketSchema.extend({ costUsd: z.number(), grades: gradesSchema.nullable() })),
  skipped: z.array(z.object({ key: z.string(), reason: z.string() })),
});
export type Backtest = z.infer<typeof backtestSchema>;
export type BacktestTicket = Backtest['tickets'][number];
export type GradedTicket = BacktestTicket & { grades: Grades };

/** The tickets that the rates are about. */
export const countedIn = ({ tickets }: Backtest) =>
  tickets.filter((one): one is GradedTicket => one.grades !== null && one.grades.outcome !== 'unrunnable');

export const isProven = ({ grades }: BacktestTicket) => grades?.outcome === 'published';
