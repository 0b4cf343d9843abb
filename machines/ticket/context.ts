import { z } from 'zod';
import { ticketBounds } from '../../events/limits.ts';
import { boundsSchema, demonstrationSchema, findingsSchema, outcomes, type Ticket } from '../../events/ticket.ts';

/** What a `waiting` ticket needs from a person. With `delivery`, an outside write has failed, and `retry` repeats it. */
export const awaitedSchema = z.enum(['answer', 'demonstration', 'verdict', 'delivery', 'operator']);
export type Awaited = z.infer<typeof awaitedSchema>;

/** What `announce` is to tell, and where the ticket then goes. */
const endingSchema = z.object({
  outcome: z.enum(outcomes),
  reason: z.string(),
  /** The verdict, or the kind of failure, that led here. */
  cause: z.string(),
  awaits: awaitedSchema.optional(),
  /** When it stops waiting. */
  deadline: z.number().optional(),
  /** When it first tried to post its question. */
  askedAt: z.number().optional(),
});
export type Ending = z.infer<typeof endingSchema>;

/** A field that is added here needs a default, which stored tickets get when they are loaded. */
export const ticketContext = findingsSchema.extend({
  silencesTests: findingsSchema.shape.silencesTests.default(false),
  introducedBy: findingsSchema.shape.introducedBy.default(null),
  bounds: boundsSchema,
  instance: findingsSchema.shape.instance.default(null),
  /** Each `retry` starts the next. */
  generation: z.int(),
  attempt: z.int(),
  /** 0 until `analyze`. */
  round: z.int(),
  /** How many rounds have begun. A follow-up's `round` is numbered after the last possible one. */
  rounds: z.int(),
  failedTries: z.int(),
  replanned: z.boolean(),
  questions: z.int(),
  restarts: z.int(),
  followUps: z.int(),
  announcements: z.int(),
  /** Changes whenever a result that is still to come would be stale. */
  step: z.int(),
  owner: z.object({ worker: z.string(), lease: z.number() }).nullable(),
  /** When the running step must have ended, and whether an agent performs it. */
  deadline: z.number().nullable(),
  usesAgent: z.boolean().default(false),
  failures: z.int(),
  crashes: z.int(),
  artifacts: z.string().nullable(),
  /** Why the ticket came back to this phase. */
  feedback: z.string().nullable(),
  /** What was wrong with this phase's last run. */
  lastFailure: z.string().nullable(),
  /** What a person has given and no phase has filed yet. */
  answer: z.string().nullable(),
  demonstration: demonstrationSchema.nullable(),
  changeRequest: z.object({ id: z.string(), artifacts: z.string() }).nullable(),
  ending: endingSchema.nullable(),
  /** A question that could not be posted. */
  unposted: endingSchema.nullable().default(null),
});
export type TicketContext = z.infer<typeof ticketContext>;

/** What is forgotten when work starts over at `collect`. */
export const freshStart = {
  pictures: false,
  recordings: false,
  history: false,
  app: null,
  environment: null,
  base: null,
  spec: null,
  introducedBy: null,
  candidate: null,
  proof: null,
  regressions: [],
  silencesTests: false,
  branch: null,
  round: 0,
  rounds: 0,
  replanned: false,
  ending: null,
  unposted: null,
} satisfies Partial<TicketContext>;

/** What `retry` forgets as well. */
export const freshGeneration = {
  ...freshStart,
  attempt: 1,
  failedTries: 0,
  questions: 0,
  restarts: 0,
  followUps: 0,
  announcements: 0,
  flaky: false,
  publication: null,
  feedback: null,
  demonstration: null,
  changeRequest: null,
  demonstrated: false,
} satisfies Partial<TicketContext>;

export const initialContext: TicketContext = {
  ...freshGeneration,
  // `admitted` is the only event that a new actor accepts, and it brings the ticket.
  ticket: null as unknown as Ticket,
  bounds: ticketBounds,
  instance: null,
  generation: 1,
  step: 0,
  owner: null,
  deadline: null,
  usesAgent: false,
  failures: 0,
  crashes: 0,
  artifacts: null,
  lastFailure: null,
  answer: null,
};

export const attemptId = ({ generation, attempt }: TicketContext) => `${generation}.${attempt}`;

/** The one gate to publishing: the proof is of this very tree, on this base, by the frozen spec or by a person. */
export function isProven({ proof, candidate, base, spec, demonstration }: TicketContext) {
  if (!proof || proof.tree !== candidate || proof.base !== base || proof.spec !== spec) return false;
  return spec !== null || (demonstration?.verdict === 'FIXED' && demonstration.tree === candidate);
}
