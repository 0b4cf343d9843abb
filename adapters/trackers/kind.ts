import type { RequestListener } from 'node:http';
import type { z } from 'zod';
import type { Ticket } from '../../events/ticket.ts';
import type { Archive } from './archive.ts';
import type { Tracker } from './tracker.ts';

export interface TrackerContext {
  /** The repository's checkout. */
  root: string;
  env: NodeJS.ProcessEnv;
  /** Nothing will be written, so the right to read is enough. */
  readOnly: boolean;
}

export interface OpenTracker {
  tracker: Tracker;
  /** Stored with each ticket, so it never changes. */
  source: Ticket['source'];
  /** Whether a stored ticket is from here, and not from another folder or an earlier configuration. */
  covers(ticket: Pick<Ticket, 'source' | 'location'>): boolean;
}

/** All that the product needs to know of a kind of tracker. Every command loads this, so import the rest lazily. */
export interface TrackerKind<Settings extends z.ZodObject = z.ZodObject> {
  /** Its `tracker` section in the configuration. */
  settings: Settings;
  /** The variables that hold its secrets. They are hidden in all that we write, and no sandbox may be given them. */
  secrets: string[];
  /** The variables without which it cannot work. */
  needs(settings: z.output<Settings>, env: NodeJS.ProcessEnv): string[];
  /** Throws `UsageError` if one of those is missing. Makes no request. */
  open(settings: z.output<Settings>, context: TrackerContext): Promise<OpenTracker>;
  /** Its past, for backtests. Like `open`, it makes no request. */
  openArchive(settings: z.output<Settings>, context: Omit<TrackerContext, 'readOnly'>): Promise<Archive>;
  /** Whether the files of a notice can be attached to a ticket. */
  takesFiles?: boolean;
  /** The line in a description that closes the ticket at this address when the fix is merged. */
  closingLine?(location: string): string;
  /** What `init` offers beside a forge with these settings. Null if the two do not go together. `steps` lead on to a first fix. */
  suggest?(forge: Record<string, unknown>): { settings: z.input<Settings>; question: string; steps: string[] } | null;
  /** Answers its deliveries, or is null if they are not set up. Without it, tickets are found by polling alone. */
  webhook?(env: NodeJS.ProcessEnv, onTicket: (id: string) => Promise<void>): Promise<RequestListener | null>;
}
