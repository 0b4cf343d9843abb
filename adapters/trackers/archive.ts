import type { TicketContent, TicketSnapshot } from './tracker.ts';

/** A ticket that people may have fixed. */
export interface PastTicket {
  snapshot: TicketSnapshot;
  /** What it was called before it was moved. */
  formerKey?: string;
  /** Why a search passes it over, such as that it is still open, or no bug. */
  passedOver?: string;
  closedAt?: number;
  /** The commit that closed it, where the tracker knows. */
  closedBy?: string;
  /** A ticket file's own word on its fix: a revision or a range, which nothing overrules. */
  fixedBy?: string;
}

/** How a commit or a pull request names a ticket. */
export interface Mention {
  key: string;
  /** It says that it fixes the ticket. Where some do, the others only refer to it. */
  closes: boolean;
}

/** A file of the checkout as it was before the fix. Null if only the fix brought it, and undefined if git has no say. */
export type ReadBeforeFix = (path: string) => Promise<Buffer | null | undefined>;

/** A tracker's past, for backtests. It cannot write. */
export interface Archive {
  mentionsIn(text: string): Mention[];
  /** Null if there is no such ticket. */
  find(key: string): Promise<PastTicket | null>;
  /** Those whose fix the tracker itself can name. */
  listFixed(): Promise<PastTicket[]>;
  /** With nothing that was written or attached later. Throws `ClassifiedError`. */
  readAsFiled(ticket: TicketSnapshot, readBeforeFix: ReadBeforeFix, signal: AbortSignal): Promise<TicketContent>;
}
