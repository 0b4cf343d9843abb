import type { Timed } from '../../events/entry.ts';
import type { Outcome, Ticket, TicketEvent } from '../../events/ticket.ts';
import { type Awaited, attemptId, isProven, type TicketContext } from './context.ts';

export interface Args {
  context: TicketContext;
  event: Timed<TicketEvent>;
}

/** The verdict of a phase that has only one way to end. */
export const done = 'DONE';

export const newestTicket = ({ context, event }: Args) => ('ticket' in event ? event.ticket : context.ticket);

/** The context with this event's findings in it. Guards need it, because they run before the context is updated. */
export const withFindings = ({ context, event }: Args): TicketContext =>
  event.type === 'phase.completed'
    ? { ...context, ...event.found, artifacts: event.artifacts ?? context.artifacts }
    : context;

/** Why people no longer want this ticket worked on. One that came to us assigned has not been taken from us. */
export function whyWithdrawn(args: Args) {
  // Once there is a pull request, its reviewers decide.
  if (args.context.publication) return null;
  const { status, assignee, problem } = newestTicket(args);
  if (status === 'closed') return 'The ticket was closed.';
  if (status === 'gone') return problem ?? 'The ticket was deleted, or can no longer be read.';
  return status === 'taken' && assignee !== args.context.ticket.assignee ? 'A person took the ticket.' : null;
}

const differs = (args: Args, ...names: (keyof Ticket)[]) =>
  names.some((name) => newestTicket(args)[name] !== args.context.ticket[name]);

const isStale = ({ context, event }: Args) => !context.owner || !('step' in event) || event.step !== context.step;

export const guards = {
  // One run of one step.
  isStale,
  isVerdict: ({ event }: Args, verdict: string) =>
    event.type === 'phase.completed' && (event.verdict ?? done) === verdict,
  /** A worker takes a free ticket, or one whose message was redelivered because its lease ran out. */
  staysWithOwner: ({ context: { owner }, event }: Args) =>
    event.type === 'claimed'
      ? owner !== null && (owner.lease !== event.lease || owner.worker === event.worker)
      : event.type === 'released' && owner?.worker !== event.worker,
  crashedTooOften: ({ context: { usesAgent, crashes, bounds } }: Args) =>
    crashes + 1 >= (usesAgent ? bounds.agentCrashesMax : bounds.phaseCrashesMax),
  mayRunAgain: ({ context, event }: Args) =>
    event.type === 'phase.failed' &&
    event.kind === 'retryable' &&
    context.failures + 1 < context.bounds.phaseFailuresMax,
  isLongWait: ({ event }: Args) => event.type === 'phase.interrupted' && event.cause !== 'shutdown',

  // What phases have found.
  lacksHistory: ({ context }: Args) => !context.history,
  lacksRecordings: ({ context }: Args) => !context.recordings,
  lacksPictures: ({ context }: Args) => !context.pictures,
  hasSpec: (args: Args) => withFindings(args).spec !== null,
  hasProof: (args: Args) => isProven(withFindings(args)),
  hasNoRegressions: (args: Args) => withFindings(args).regressions.length === 0 && !withFindings(args).silencesTests,
  isFollowUp: ({ context }: Args) => context.publication !== null,
  /** People have changed or deleted the branch, so the same push could never succeed. */
  isRefusedFollowUp: ({ context, event }: Args) =>
    context.publication !== null && event.type === 'phase.failed' && event.kind === 'permanent',
  wasDemonstrated: ({ context }: Args) => context.demonstrated,

  // The bounds on loops.
  mayAsk: ({ context }: Args) => context.questions < context.bounds.questionsMax,
  mayTryAgain: ({ context }: Args) => !context.demonstrated && context.failedTries < context.bounds.triesMax,
  wasLastTry: ({ context }: Args) => context.failedTries <= context.bounds.triesMax,
  isFirstRound: ({ context }: Args) => context.rounds === 1,
  mayReplan: ({ context }: Args) => !context.replanned,
  mayStartRound: ({ context }: Args) => !context.publication && context.round < context.bounds.roundsMax,
  mayFollowUp: ({ context, event }: Args) =>
    event.type === 'changes.requested' &&
    event.request !== context.changeRequest?.id &&
    context.followUps < context.bounds.followUpsMax,
  mayRestart: (args: Args) =>
    differs(args, 'revision') && !args.context.publication && args.context.restarts < args.context.bounds.restartsMax,

  // What people have done.
  isWithdrawn: (args: Args) => whyWithdrawn(args) !== null,
  /** Nobody decided against it: its file was stashed or mistyped, or we had lost the right to see it. */
  hasComeBack: (args: Args) => args.context.ending?.cause === 'GONE' && whyWithdrawn(args) === null,
  isRenamed: (args: Args) => differs(args, 'key', 'title', 'location', 'priority', 'confidential'),
  hasNews: (args: Args) => whyWithdrawn(args) === null && differs(args, 'revision', 'lastReply'),
  judgesCandidate: ({ context, event }: Args) =>
    event.type === 'demonstrated' &&
    event.demonstration.verdict !== null &&
    event.demonstration.tree === context.candidate,
  failedThatAttempt: ({ context, event }: Args) =>
    context.ending?.outcome === 'failed' && event.type === 'revived' && event.attempt === attemptId(context),

  // How it ends.
  endsAs: ({ context: { ending } }: Args, end: Outcome | Awaited) => ending?.outcome === end || ending?.awaits === end,
  isQuestion: ({ context: { ending } }: Args) => ending?.outcome === 'waiting' && ending.awaits !== 'delivery',
  isFirstAsking: (args: Args) => !isStale(args) && args.context.ending?.askedAt === undefined,
  hasUnpostedQuestion: ({ context }: Args) => context.unposted !== null,
  isOverdue: ({ context, event }: Args) => event.at >= (context.ending?.deadline ?? Infinity),
};
