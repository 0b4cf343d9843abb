import { assign, setup } from 'xstate';
import { z } from 'zod';
import type { Timed } from '../events/entry.ts';
import { limits } from '../events/limits.ts';
import { type BreakerEvent, type HoldKey, heldPhases, holdKey } from '../events/resources.ts';

const holdSchema = z.object({
  reason: z.string(),
  /** When the outage began. Null for a wait with a known end, which has no budget. */
  since: z.number().nullable(),
  /** When work may try again. The hold stays on record until some work succeeds. */
  until: z.number(),
  phases: heldPhases,
});
type Hold = z.infer<typeof holdSchema>;

const attemptsByTicket = z.record(z.string(), z.array(z.string()));

export const breakerContext = z.object({
  /** Why it is open. */
  reason: z.string().nullable(),
  paused: z.boolean(),
  /** The attempts that have failed since one last ended well. */
  streak: attemptsByTicket,
  /** The part of a streak that a reset has still to give back. */
  owed: attemptsByTicket,
  resets: z.int(),
  holds: z.partialRecord(holdKey, holdSchema),
});
export type BreakerContext = z.infer<typeof breakerContext>;

type Args<Type> = { context: BreakerContext; event: Timed<BreakerEvent & { type: Type }> };

const isNewFailure = ({ context, event }: Args<'attempt.failed'>) =>
  !context.streak[event.ticket]?.includes(event.attempt);

const streakWith = ({ context: { streak }, event }: Args<'attempt.failed'>) => ({
  ...streak,
  [event.ticket]: [...(streak[event.ticket] ?? []), event.attempt].slice(-limits.failureStreakMax),
});

/** An outage that nothing has met for a while is over, even though nothing said so. */
function outageSince({ context, event }: Args<'outage.seen'>) {
  const hold = context.holds[event.key];
  const isSame = hold && (event.began ?? event.at) - hold.until < limits.outageRetryMaxMs;
  return (isSame ? hold.since : null) ?? event.at;
}

/** Work that began before a hold ran out says nothing of what that hold is about. */
const liftedBy = ({ context: { holds }, event: { keys, began = Infinity } }: Args<'recovered'>): string[] =>
  keys.filter((key) => holds[key] && holds[key].until <= began);

const holdsWith = ({ holds }: BreakerContext, key: HoldKey, hold: Hold) => ({
  holds: { ...holds, [key]: { ...hold, until: Math.max(hold.until, holds[key]?.until ?? 0) } },
});

export const breakerMachine = setup({
  types: { context: {} as BreakerContext, events: {} as Timed<BreakerEvent> },
}).createMachine({
  id: 'breaker',
  context: { reason: null, paused: false, streak: {}, owed: {}, resets: 0, holds: {} },
  initial: 'closed',
  states: {
    closed: {
      on: {
        tripped: { target: 'open', actions: assign(({ event }) => ({ reason: event.reason })) },
        'attempt.failed': {
          guard: (args) => isNewFailure(args) && Object.keys(streakWith(args)).length >= limits.failureStreakMax,
          target: 'open',
          actions: assign((args) => ({
            streak: streakWith(args),
            reason: `${limits.failureStreakMax} different tickets failed in a row. The last: ${args.event.reason}`,
          })),
        },
        'attempt.ended': {
          guard: ({ context }) => Object.keys(context.streak).length > 0,
          actions: assign({ streak: {} }),
        },
        'outage.seen': {
          guard: (args) => args.event.at - outageSince(args) >= limits.outageBudgetMs,
          target: 'open',
          actions: assign(({ event }) => ({
            reason: `The ${event.key.replace(':', ' ')} has been down for too long. ${event.reason}`,
          })),
        },
      },
    },
    open: {
      on: {
        reset: {
          target: 'closed',
          actions: assign(({ context }) => ({
            reason: null,
            streak: {},
            owed: { ...context.owed, ...context.streak },
            resets: context.resets + 1,
            holds: {},
          })),
        },
      },
    },
  },
  on: {
    'attempt.failed': { guard: isNewFailure, actions: assign((args) => ({ streak: streakWith(args) })) },
    forgiven: {
      guard: ({ context, event }) => event.ticket in context.owed,
      actions: assign(({ context, event }) => {
        const { [event.ticket]: _, ...owed } = context.owed;
        return { owed };
      }),
    },
    paused: { guard: ({ context }) => !context.paused, actions: assign({ paused: true }) },
    resumed: {
      guard: ({ context }) => context.paused || Object.keys(context.holds).length > 0,
      actions: assign({ paused: false, holds: {} }),
    },
    held: {
      actions: assign(({ context, event: { key, reason, until, phases, at } }) =>
        holdsWith(context, key, {
          reason,
          since: null,
          until: Math.max(until, at + limits.holdMinMs),
          ...(phases && { phases }),
        }),
      ),
    },
    // Waiting as long again as the outage has lasted doubles the pause each time, however many tickets report it.
    'outage.seen': {
      actions: assign((args) => {
        const { key, reason, phases, at } = args.event;
        const since = outageSince(args);
        const pause = Math.min(Math.max(at - since, limits.outageRetryMinMs), limits.outageRetryMaxMs);
        return holdsWith(args.context, key, { reason, since, until: at + pause, ...(phases && { phases }) });
      }),
    },
    recovered: {
      guard: (args) => liftedBy(args).length > 0,
      actions: assign((args) => ({
        holds: Object.fromEntries(Object.entries(args.context.holds).filter(([key]) => !liftedBy(args).includes(key))),
      })),
    },
  },
});

export const appHold = ({ app, environment }: { app: string | null; environment: string | null }): HoldKey =>
  environment ? `app:${app}/${environment}` : `app:${app}`;

export const isAgentHold = (key: string) => key === 'agent' || key.startsWith('agent:');

export const isAppHold = (key: string) => key.startsWith('app:');
