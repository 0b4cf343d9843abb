import type { Files } from '../../events/files.ts';

/** A ticket as the tracker has it now. Times are epoch milliseconds. */
export interface Sighting {
  /** Stays the same when the ticket is moved or renamed. */
  id: string;
  key: string;
  title: string;
  /** Where people read it: a URL, or a file's path. */
  location: string;
  /** 1 (highest) to 5. */
  priority: number;
  createdAt: number;
  /** `taken`: assigned to someone other than us. `gone`: deleted, or no longer visible to us. */
  standing: 'open' | 'closed' | 'taken' | 'gone';
  /** The tracker's stable id for whoever has the ticket, unless that is us or nobody. */
  assignee?: string;
  /** Changes when a person changes the title, the description or the attachments; never through our own writes. */
  revision: string;
  /** Identifies the newest comment by a person, if there is one. */
  lastReply: string | null;
}

export interface Report {
  sighting: Sighting;
  /** Everything that people wrote, comments included, as Markdown or as the tracker's own markup. */
  text: string;
  links: string[];
  attachments: Files;
  /** What could not be read, each with the reason. */
  skipped: string[];
}

export type Mark = 'working' | 'published' | 'declined' | 'unfixed' | 'waiting' | 'failed' | 'cancelled';

/** A message for people. Every string in it is plain text, never markup. */
export interface Notice {
  /** A repeat with the same marker adopts what the first wrote. */
  marker: string;
  headline: string;
  sections: { title: string; text: string }[];
  links: { label: string; url: string }[];
  files: Files;
}

/** Where tickets come from. Every method throws `Trouble` for what the service does wrong. */
export interface Tracker {
  /** Throws `UsageError` if the configuration cannot work. Writes nothing. */
  verify(): Promise<void>;
  /** The tickets that ask for a fix now. */
  search(): Promise<Sighting[]>;
  /** A fresh read, by id or key. Null if there is no such ticket, or we may not see it. */
  look(idOrKey: string): Promise<Sighting | null>;
  /** Fresh reads, by id. Null means confirmed gone; an id that is left out could not be read this time. */
  lookMany(ids: string[]): Promise<Map<string, Sighting | null>>;
  /** Whether `search` would find this ticket, even if the tracker's index lags. */
  wants(id: string): Promise<boolean>;
  read(id: string, signal: AbortSignal): Promise<Report>;
  /** Leaves the ticket with this mark and none of our others. Repeating it writes nothing. */
  mark(id: string, mark: Mark, signal: AbortSignal): Promise<void>;
  comment(id: string, notice: Notice, signal: AbortSignal): Promise<void>;
}
