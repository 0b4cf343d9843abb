import { z } from 'zod';

/** The last file of a backup. It counts the others. */
export const manifestName = 'backup.json';

export const manifestSchema = z.object({
  layout: z.literal(1),
  at: z.iso.datetime(),
  /** The checkout's path. */
  root: z.string(),
  events: z.int(),
  artifacts: z.int(),
});

export type Manifest = z.infer<typeof manifestSchema>;

/** The names of the other files. None of them can lead out of a folder. */
export const names = {
  events: /^events\/\d+\.jsonl$/,
  artifact: /^artifacts\/(?<bucket>issue-fixer-[\w-]+)\/(?<object>.+)$/,
  report: /^reports\/\w[\w.-]*$/,
};
