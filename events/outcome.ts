export interface ReviewComment {
  id: string;
  author: string;
  text: string;
  path: string | null;
}

/** A commit on the base, made since our pull request, that touches its files or names its ticket. */
export interface LaterCommit {
  commit: string;
  committedAt: number;
  files: string[];
  namesTicket: boolean;
  reverts: boolean;
}

/** What people did with one pull request. The actor's id is the pull request's. */
export type OutcomeEvent =
  /** We opened it, or added a follow-up. `files` is all that our change touches. */
  | { type: 'pushed'; ticket: string; url: string; baseBranch: string; base: string; head: string; files: string[] }
  | { type: 'commented'; comments: ReviewComment[] }
  | { type: 'edited'; commits: string[]; files: string[] }
  | { type: 'merged'; endedAt: number; commit: string | null }
  | { type: 'closed'; endedAt: number }
  | { type: 'reopened' }
  | { type: 'followed'; commits: LaterCommit[] }
  | { type: 'ticket.seen'; closed: boolean }
  | { type: 'settled' };
