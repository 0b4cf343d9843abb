import { z } from 'zod';
import { phaseCompleted, phaseStarted, stepFailures } from './step.ts';
import { publicationSchema } from './ticket.ts';

/** Why people closed a pull request. A model chooses from this list, going by their comments. */
export const rejectionCauses = {
  fixCausedBug: 'The fix broke something',
  wrongApproach: 'Wrong approach',
  wrongTarget: 'Wrong place or symptom',
  superseded: 'Fixed another way meanwhile',
  notABug: 'Not a bug',
  notReproducible: 'People could not reproduce it',
  unclear: 'The comments do not say',
};
export type RejectionCause = keyof typeof rejectionCauses;

/** The report's sections, in order. Each gets its prose from an agent run of its own. */
export const sections = {
  'follow-up': 'Did the last proposals work?',
  value: 'Is it worth its cost?',
  delivery: 'What became of the tickets?',
  quality: 'How good are the fixes?',
  speed: 'Where does the time go?',
  limitations: 'What holds it back?',
  roadmap: 'What should change next?',
};
export type Section = keyof typeof sections;
export const sectionNames = Object.keys(sections) as Section[];

/** The auditor's name in the ledger, the budget and the artifact store. No ticket's id lacks a colon. */
export const auditorId = 'auditor';

const resultSchema = z.object({
  labels: z
    .array(z.object({ pullRequest: z.string(), cause: z.enum(Object.keys(rejectionCauses) as RejectionCause[]) }))
    .optional(),
  /** From `label`: some rejections are still to be labelled. */
  hasMore: z.boolean().optional(),
  /** From `prepare`: the proposals to implement, and the commit to start from. */
  items: z.array(z.string()).optional(),
  base: z.string().optional(),
  /** From `implement`: the tree that the gate is to judge. */
  tree: z.string().optional(),
  /** From `test`: the end of what a failed gate printed. */
  refusal: z.string().optional(),
  /** From `commit`. */
  head: z.string().optional(),
  publication: publicationSchema.optional(),
});
export type AuditResult = z.infer<typeof resultSchema>;

const by = z.enum(['person', 'schedule']);

export const auditorEvent = z.discriminatedUnion('type', [
  z.object({ type: z.literal('scheduled') }),
  z.object({ type: z.literal('audit.requested'), by }),
  z.object({ type: z.literal('improve.requested'), by }),
  /** `owner` is a state folder, whose lock lets one process at a time speak under that name. */
  z.object({ type: z.literal('claimed'), owner: z.string() }),
  phaseStarted.extend({ owner: z.string() }),
  phaseCompleted.extend(resultSchema.shape),
  ...stepFailures,
]);
export type AuditorEvent = z.infer<typeof auditorEvent>;
