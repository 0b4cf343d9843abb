import { z } from 'zod';
import { ticketBounds } from './limits.ts';
import { phaseCompleted, phaseStarted, stepEvent, stepFailures } from './step.ts';

export const outcomes = ['published', 'declined', 'unfixed', 'waiting', 'failed', 'cancelled'] as const;
export type Outcome = (typeof outcomes)[number];

/** What the tracker says of a ticket. Times are epoch milliseconds. */
export const ticketSchema = z.object({
  /** `file`, or the kind of tracker that it came from. */
  source: z.string(),
  /** Stays the same when the ticket is moved or renamed. */
  id: z.string(),
  key: z.string(),
  title: z.string(),
  /** Where people read it: a URL, or a file's path. */
  location: z.string(),
  /** 1 (highest) to 5. */
  priority: z.number(),
  createdAt: z.number(),
  /** `taken`: assigned to someone other than us. `gone`: deleted, or no longer readable by us. */
  status: z.enum(['open', 'closed', 'taken', 'gone']),
  /** Why a ticket that is still there cannot be read, and how to mend it. */
  problem: z.string().optional(),
  /** The tracker's stable id for whoever has the ticket, unless that is us or nobody. */
  assignee: z.string().optional(),
  /** The tracker shows it to some people only, as with a security level in Jira. */
  confidential: z.boolean().optional(),
  /** Changes when a person changes the title, the description or the attachments; never through our own writes. */
  revision: z.string(),
  /** Identifies the newest comment by a person, if there is one. */
  lastReply: z.string().nullable(),
});
export type Ticket = z.infer<typeof ticketSchema>;

/** The id of a ticket's actors. It survives a move or a new key. */
export const ticketId = ({ source, id }: Pick<Ticket, 'source' | 'id'>) => `${source}:${id}`;

/** A bound that a later release adds applies to earlier tickets too. */
export const boundsSchema = z.record(z.string(), z.number()).transform((stored) => ({ ...ticketBounds, ...stored }));

export const publicationSchema = z.object({
  branch: z.string(),
  head: z.string(),
  pullRequest: z.object({ id: z.string(), url: z.string() }).nullable(),
  /** Without a pull request, the id of the outcome that follows the branch. */
  branchId: z.string().optional(),
  draft: z.boolean(),
});

/** What phases find out, and later decisions depend on. Hashes name artifacts, commits and trees. */
export const findingsSchema = z.object({
  ticket: ticketSchema,
  /** Random. It tells this ticket's outside writes from a namesake's in another log. Null as 0.1.0 stored it. */
  instance: z.string().nullable(),
  pictures: z.boolean(),
  recordings: z.boolean(),
  history: z.boolean(),
  /** A person has recorded the bug, because no spec showed it. */
  demonstrated: z.boolean(),
  app: z.string().nullable(),
  environment: z.string().nullable(),
  base: z.string().nullable(),
  spec: z.string().nullable(),
  flaky: z.boolean(),
  /** The commit that brought the bug, where a bisect has found it. */
  introducedBy: z.string().nullable(),
  candidate: z.string().nullable(),
  /** `tree` was seen to fix the bug that `base` has: by our own runs of `spec`, or by a person where it is null. */
  proof: z.object({ spec: z.string().nullable(), base: z.string(), tree: z.string() }).nullable(),
  /** Challenge specs that the candidate broke or left failing, and that no review has excused. */
  regressions: z.array(z.string()),
  /** The candidate keeps some of the repository's tests from running, and no review has excused them all. */
  silencesTests: z.boolean(),
  branch: z.string().nullable(),
  publication: publicationSchema.nullable(),
});
export type Findings = z.infer<typeof findingsSchema>;

/** A person's recording, stored as an artifact tree. One made of a candidate names that tree, and gives a verdict. */
export const demonstrationSchema = z.object({
  artifacts: z.string(),
  tree: z.string().nullable(),
  verdict: z.enum(['FIXED', 'NOT_FIXED']).nullable(),
});
export type Demonstration = z.infer<typeof demonstrationSchema>;

const resultSchema = z.object({
  verdict: z.string().optional(),
  reason: z.string().optional(),
  found: findingsSchema.partial().optional(),
});
export type PhaseResult = z.infer<typeof resultSchema>;

export const ticketEvent = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('admitted'),
    ticket: ticketSchema,
    bounds: boundsSchema,
    instance: z.string().optional(),
  }),
  /** The tracker was read, and this is what it said. */
  z.object({ type: z.literal('sighted'), ticket: ticketSchema }),
  z.object({ type: z.literal('claimed'), worker: z.string(), lease: z.number() }),
  z.object({ type: z.literal('released'), worker: z.string() }),
  phaseStarted,
  phaseCompleted.extend(resultSchema.shape),
  ...stepFailures,
  /** A question is about to be posted. No comment up to `lastReply` can be its answer. */
  stepEvent.extend({ type: z.literal('asked'), lastReply: z.string().nullable() }),
  z.object({ type: z.literal('answered'), text: z.string() }),
  z.object({ type: z.literal('demonstrated'), demonstration: demonstrationSchema }),
  z.object({ type: z.literal('expired') }),
  z.object({ type: z.literal('cancelled'), reason: z.string() }),
  z.object({ type: z.literal('retried'), bounds: boundsSchema }),
  /** A reset of the breaker has given back the attempt that failed it. */
  z.object({ type: z.literal('revived'), attempt: z.string() }),
  z.object({ type: z.literal('changes.requested'), request: z.string(), artifacts: z.string() }),
]);
export type TicketEvent = z.infer<typeof ticketEvent>;
