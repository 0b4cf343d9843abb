import type { Caps } from './limits.ts';

/** What one step of a ticket asks the ledger for, besides its attempt. */
export type Need = 'run' | 'write' | 'closing write';

export interface Request {
  step: number;
  generation: number;
  attempt: string;
  need: Need;
  caps: Pick<Caps, 'ticketUsd' | 'agentRuns' | 'writes'> & { attempts: number };
}

export type LedgerEvent =
  | ({ type: 'reserved' } & Request)
  /** `usd` is the run's whole cost so far, so a repeat adds nothing. */
  | { type: 'metered'; step: number; usd: number }
  /** `returned` gives back what the system's own trouble used up. Dollars are never given back. */
  | { type: 'settled'; step: number; usd: number; returned?: 'allowance' | 'attempt' }
  | { type: 'forgiven'; attempts: string[]; reset: number };

export type BudgetEvent =
  | {
      type: 'reserved';
      ticket: string;
      step: number;
      usd: number;
      until: number;
      caps: Pick<Caps, 'dayUsd' | 'monthUsd'>;
    }
  | { type: 'metered' | 'settled'; ticket: string; step: number; usd: number };

/**
 * What work can be waiting for: a service, our own store, the polls for tickets and reviews, the daily or monthly cap,
 * disk space, the cap on open pull requests, or one app's environment.
 */
export type HoldKey =
  'agent' | 'tracker' | 'forge' | 'store' | 'intake' | 'outcomes' | 'budget' | 'disk' | 'reviews' | `app:${string}`;

export type BreakerEvent =
  | { type: 'tripped'; reason: string }
  | { type: 'attempt.failed'; ticket: string; attempt: string; reason: string }
  | { type: 'attempt.ended' }
  | { type: 'reset' }
  | { type: 'forgiven'; ticket: string }
  | { type: 'paused' }
  | { type: 'resumed' }
  | { type: 'held'; key: HoldKey; reason: string; until: number }
  /** `began` is when the work that found this out was started. A slow step's news is that old. */
  | { type: 'outage.seen'; key: HoldKey; reason: string; began?: number }
  | { type: 'recovered'; keys: HoldKey[]; began?: number };

export type SlotsEvent =
  | { type: 'opened'; size: number }
  | { type: 'leased'; ticket: string }
  | { type: 'returned'; ticket: string }
  | { type: 'rebuilt'; slot: number; reason: string }
  | { type: 'closed' };
