import { z } from 'zod';

/** What one step asks the ledger for, besides its attempt. */
export const allowanceSchema = z.enum(['run', 'write', 'closing write']);
export type Allowance = z.infer<typeof allowanceSchema>;

const reservation = z.object({
  step: z.int(),
  generation: z.int(),
  attempt: z.string(),
  need: allowanceSchema,
  caps: z.object({ ticketUsd: z.number(), agentRuns: z.number(), writes: z.number(), attempts: z.number() }),
});
export type Reservation = z.infer<typeof reservation>;

/** `usd` is the run's whole cost so far, so a repeat adds nothing. */
const cost = z.object({ step: z.int(), usd: z.number() });

export const ledgerEvent = z.discriminatedUnion('type', [
  reservation.extend({ type: z.literal('reserved') }),
  cost.extend({ type: z.literal('metered') }),
  /** `returned` gives back what a failure of the system used up. Dollars are never given back. */
  cost.extend({ type: z.literal('settled'), returned: z.enum(['allowance', 'attempt']).optional() }),
  /** A reset of the breaker gives these attempts back. */
  z.object({ type: z.literal('forgiven'), attempts: z.array(z.string()), reset: z.int() }),
]);
export type LedgerEvent = z.infer<typeof ledgerEvent>;

export const budgetEvent = z.discriminatedUnion('type', [
  cost.extend({
    type: z.literal('reserved'),
    ticket: z.string(),
    until: z.number(),
    caps: z.object({ dayUsd: z.number(), monthUsd: z.number() }),
  }),
  cost.extend({ type: z.literal(['metered', 'settled']), ticket: z.string() }),
]);
export type BudgetEvent = z.infer<typeof budgetEvent>;

/**
 * What work can be waiting for: a service, our own store, the polls for tickets and reviews, the daily or monthly cap,
 * disk space, the cap on open pull requests, one app's environment, or a kind of agent other than the usual one.
 */
export const holdKey = z.union([
  z.enum(['agent', 'tracker', 'forge', 'store', 'intake', 'outcomes', 'budget', 'disk', 'reviews']),
  z.templateLiteral(['app:', z.string()]),
  z.templateLiteral(['agent:', z.string()]),
]);
export type HoldKey = z.infer<typeof holdKey>;

/** Where agents of several makers share the phases: those that a hold on one of them stops. */
export const heldPhases = z.array(z.string()).optional();

/** When the work that found this out was started. A slow step's news is that old. */
const began = z.number().optional();

export const breakerEvent = z.discriminatedUnion('type', [
  z.object({ type: z.literal('tripped'), reason: z.string() }),
  z.object({ type: z.literal('attempt.failed'), ticket: z.string(), attempt: z.string(), reason: z.string() }),
  z.object({ type: z.literal('attempt.ended') }),
  z.object({ type: z.literal('reset') }),
  z.object({ type: z.literal('forgiven'), ticket: z.string() }),
  z.object({ type: z.literal('paused') }),
  z.object({ type: z.literal('resumed') }),
  z.object({ type: z.literal('held'), key: holdKey, reason: z.string(), until: z.number(), phases: heldPhases }),
  z.object({ type: z.literal('outage.seen'), key: holdKey, reason: z.string(), began, phases: heldPhases }),
  z.object({ type: z.literal('recovered'), keys: z.array(holdKey), began }),
]);
export type BreakerEvent = z.infer<typeof breakerEvent>;

export const slotsEvent = z.discriminatedUnion('type', [
  z.object({ type: z.literal('opened'), size: z.int() }),
  z.object({ type: z.literal('grown'), size: z.int() }),
  z.object({ type: z.literal('leased'), ticket: z.string() }),
  z.object({ type: z.literal('returned'), ticket: z.string() }),
  z.object({ type: z.literal('rebuilt'), slot: z.int(), reason: z.string() }),
  z.object({ type: z.literal('closed') }),
]);
export type SlotsEvent = z.infer<typeof slotsEvent>;
