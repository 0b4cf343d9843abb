import type { Ticket } from '../../events/ticket.ts';
import type { Files } from '../../lib/files.ts';

/** A ticket as the tracker has it now. */
export type TicketSnapshot = Omit<Ticket, 'source'>;

/** All that a ticket holds. */
export interface TicketContent {
  snapshot: TicketSnapshot;
  /** Everything that people wrote, comments included, as Markdown or as the tracker's own markup. */
  text: string;
  links: string[];
  /** Oldest first. */
  attachments: Files;
  /** What could not be read, each with the reason. */
  skipped: string[];
}

export const markNames = ['working', 'published', 'declined', 'unfixed', 'waiting', 'failed', 'cancelled'] as const;
export type Mark = (typeof markNames)[number];

/** A message for people. Every string in it is plain text, never markup. */
export interface Notice {
  /** A repeat with the same marker adopts what the first wrote. */
  marker: string;
  headline: string;
  sections: { title: string; text: string }[];
  links: { label: string; url: string }[];
  files: Files;
  /** What we ask of the reporter, if anything, in words that hold none of our findings. */
  question?: string;
}

/** Something that is not worked on until a person mends it. The reason names it, and gives the remedy. */
export interface Refusal {
  location: string;
  reason: string;
}

/** Where tickets come from. Every method throws `ClassifiedError` for what the service does wrong. */
export interface Tracker {
  /** Throws `UsageError` if the configuration cannot work, and gives what stops only some tickets. Writes nothing. */
  verify(): Promise<string[]>;
  /** For `doctor`: the writes that would be refused, although a ticket goes on without them. */
  warnings?(): Promise<string[]>;
  /** The tickets that ask for a fix now. */
  search(): Promise<TicketSnapshot[]>;
  /** A fresh read, by id or key. Null if there is no such ticket, or we may not see it. */
  look(idOrKey: string): Promise<TicketSnapshot | null>;
  /** Fresh reads, by id. Null means confirmed gone; an id that is left out could not be read this time. */
  lookMany(ids: string[]): Promise<Map<string, TicketSnapshot | null>>;
  /** Whether `search` would find this ticket, even if the tracker's index lags. */
  wants(id: string): Promise<boolean>;
  /** By id, how to have a ticket worked on again, for those that already bear the mark of an outcome. */
  findFinished?(ids: string[]): Promise<Map<string, string>>;
  /** By id, why we could not mark or answer a ticket, for those where we could not. Work on them is not begun. */
  checkAccess?(tickets: Pick<Ticket, 'id' | 'key'>[]): Promise<Map<string, string>>;
  read(id: string, signal: AbortSignal): Promise<TicketContent>;
  /** Leaves the ticket with this mark and none of our others. Repeating it writes nothing. */
  mark(id: string, mark: Mark, signal: AbortSignal): Promise<void>;
  comment(id: string, notice: Notice, signal: AbortSignal): Promise<void>;
  /** Reports tickets that appear, change or go from now until `signal` aborts. */
  watch?(onChange: (id: string) => void, signal: AbortSignal): void;
  /** What the last search found in the place of a ticket and could not take. */
  refusals?(): Promise<Refusal[]>;
}
