import { assign, setup } from 'xstate';
import type { Timed } from '../events/entry.ts';
import { limits } from '../events/limits.ts';
import type { OutcomeEvent } from '../events/outcome.ts';

export interface OutcomeContext {
  ticket: string;
  url: string;
  baseBranch: string;
  base: string;
  /** The last commit that we pushed. */
  head: string;
  files: string[];
  result: 'merged' | 'closed' | null;
  endedAt: number | null;
  mergeCommit: string | null;
  /** Ids and hashes of what has been recorded, so that nothing is recorded twice. */
  comments: string[];
  edits: string[];
  laterCommits: string[];
  ticketClosed: boolean;
  /** The ticket was closed after the merge, and then opened again. */
  ticketReopened: boolean;
}

const hasNew = (known: string[], ids: string[]) =>
  known.length < limits.reviewCommentsMax && ids.some((id) => !known.includes(id));

const definition = setup({ types: { context: {} as OutcomeContext, events: {} as Timed<OutcomeEvent> } });

const pushed = definition.assign(({ event }) => {
  if (event.type !== 'pushed') return {};
  const { ticket, url, baseBranch, base, head, files } = event;
  return { ticket, url, baseBranch, base, head, files };
});

export const outcomeMachine = definition.createMachine({
  id: 'outcome',
  context: {
    ticket: '',
    url: '',
    baseBranch: '',
    base: '',
    head: '',
    files: [],
    result: null,
    endedAt: null,
    mergeCommit: null,
    comments: [],
    edits: [],
    laterCommits: [],
    ticketClosed: false,
    ticketReopened: false,
  },
  initial: 'new',
  on: {
    commented: {
      guard: ({ context, event }) =>
        hasNew(
          context.comments,
          event.comments.map(({ id }) => id),
        ),
      actions: assign(({ context, event }) => ({
        comments: [...context.comments, ...event.comments.map(({ id }) => id)],
      })),
    },
    edited: {
      guard: ({ context, event }) => hasNew(context.edits, event.commits),
      actions: assign(({ event }) => ({ edits: event.commits })),
    },
  },
  states: {
    new: { on: { pushed: { target: 'open', actions: pushed } } },
    open: {
      on: {
        pushed: { guard: ({ context, event }) => event.head !== context.head, actions: pushed },
        merged: {
          target: 'ended',
          actions: assign(({ event }) => ({ result: 'merged', endedAt: event.endedAt, mergeCommit: event.commit })),
        },
        closed: { target: 'ended', actions: assign(({ event }) => ({ result: 'closed', endedAt: event.endedAt })) },
      },
    },
    // Merged or closed, and still watched for what comes after.
    ended: {
      on: {
        reopened: {
          guard: ({ context }) => context.result === 'closed',
          target: 'open',
          actions: assign({ result: null, endedAt: null }),
        },
        followed: {
          guard: ({ context, event }) =>
            hasNew(
              context.laterCommits,
              event.commits.map(({ commit }) => commit),
            ),
          actions: assign(({ context, event }) => ({
            laterCommits: [...context.laterCommits, ...event.commits.map(({ commit }) => commit)],
          })),
        },
        'ticket.seen': {
          guard: ({ context, event }) => context.result === 'merged' && event.closed !== context.ticketClosed,
          actions: assign(({ context, event }) => ({
            ticketClosed: event.closed,
            ticketReopened: context.ticketReopened || !event.closed,
          })),
        },
        settled: {
          guard: ({ context, event }) => event.at >= (context.endedAt ?? 0) + limits.laterCommitsWatchMs,
          target: 'settled',
        },
      },
    },
    settled: {},
  },
});
