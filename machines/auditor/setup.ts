import { assign, setup } from 'xstate';
import { type AuditorEvent, type AuditResult, sectionNames } from '../../events/audit.ts';
import type { Timed } from '../../events/entry.ts';
import { limits, ticketBounds } from '../../events/limits.ts';
import { type AuditorContext, freshImprovement } from './context.ts';

interface Args {
  context: AuditorContext;
  event: Timed<AuditorEvent>;
}

const resultOf = ({ event }: Args): AuditResult => (event.type === 'phase.completed' ? event : {});
const reasonOf = (args: Args) =>
  ('reason' in args.event && args.event.reason) || resultOf(args).refusal || 'The process kept dying.';
const isScheduled = ({ event }: Args) => 'by' in event && event.by === 'schedule';
const dueAfter = (time: number) => ({ dueAt: time + limits.auditCycleMs });

const update = (change: (args: Args) => Partial<AuditorContext>) =>
  assign<AuditorContext, Args['event'], undefined, Args['event'], never>(change);
const updateImprovement = (change: (args: Args) => Partial<AuditorContext['improvement']>) =>
  update((args) => ({ improvement: { ...args.context.improvement, ...change(args) } }));

export const auditorSetup = setup({
  types: { context: {} as AuditorContext, events: {} as Args['event'] },
  guards: {
    isStale: ({ context, event }) => !('step' in event) || event.step !== context.step,
    staysWithOwner: ({ context: { running }, event }) =>
      event.type === 'claimed' && running !== null && running.owner !== event.owner && event.at <= running.deadline,
    crashedTooOften: ({ context }) => context.crashes + 1 >= ticketBounds.agentCrashesMax,
    mayRunAgain: ({ context, event }) =>
      'kind' in event && event.kind === 'retryable' && context.failures + 1 < ticketBounds.phaseFailuresMax,
    isUnscheduled: ({ context }) => context.dueAt === null,
    mayAudit: (args) => !isScheduled(args) || args.event.at >= (args.context.dueAt ?? Infinity),
    /** The schedule takes each roadmap up once. A person may try again until there is a pull request. */
    mayImprove: (args) => {
      const { published, improvement } = args.context;
      if (!published) return false;
      return improvement.cycle < published.cycle || (!isScheduled(args) && !improvement.publication);
    },
    hasMoreToLabel: (args) => resultOf(args).hasMore === true,
    hasNothingToDo: ({ context }) => context.todo.length === 0,
    hasEverySection: ({ context }) => Object.keys(context.dropped).length === 0,
    hasCommits: ({ context }) => context.improvement.committed.length > 0,
    passedGate: (args) => resultOf(args).refusal === undefined,
    mayImplementAgain: ({ context }) => context.improvement.refusals + 1 < limits.improveTriesMax,
  },
  actions: {
    nextStep: update(({ context }) => ({ step: context.step + 1 })),
    forgetRuns: update(() => ({ failures: 0, crashes: 0 })),
    startRun: update(({ event }) =>
      event.type === 'phase.started' ? { running: { owner: event.owner, deadline: event.deadline } } : {},
    ),
    endRun: update(() => ({ running: null })),
    countCrash: update(({ context }) => ({ crashes: context.crashes + 1 })),
    forgetCrashes: update(() => ({ crashes: 0 })),
    countFailure: update(({ context }) => ({ failures: context.failures + 1 })),
    noteFailure: update((args) => ({ lastFailure: reasonOf(args) })),
    forgetFailure: update(() => ({ lastFailure: null })),
    keepArtifacts: update(({ context, event }) => ({
      artifacts: ('artifacts' in event && event.artifacts) || context.artifacts,
    })),
    schedule: update(({ event }) => dueAfter(event.at)),
    startJob: update(({ context }) => ({ job: context.job + 1, lastFailure: null, reason: null })),
    giveUp: update((args) => ({ reason: reasonOf(args) })),
    nextItem: update(({ context }) => ({ todo: context.todo.slice(1), lastFailure: null })),
    dropItem: update((args) => ({
      dropped: { ...args.context.dropped, [String(args.context.todo[0])]: reasonOf(args) },
    })),

    startAudit: update((args) => ({
      cycle: args.context.cycle + 1,
      asOf: args.event.at,
      artifacts: null,
      todo: sectionNames,
      dropped: {},
      // A blocked audit counts for the schedule too, or `serve` would pay for one after another.
      ...(isScheduled(args) && dueAfter(args.event.at)),
    })),
    publishAudit: update(({ context: { cycle, artifacts, asOf } }) => ({
      published: { cycle, artifacts: String(artifacts) },
      ...dueAfter(asOf),
    })),

    startImprovement: update(({ context: { published } }) => ({
      artifacts: published?.artifacts ?? null,
      dropped: {},
      improvement: freshImprovement(published?.cycle ?? 0),
    })),
    takeProposals: update((args) => {
      const { items = [], base = null } = resultOf(args);
      return { todo: items, improvement: { ...args.context.improvement, base, head: base } };
    }),
    forgetChange: updateImprovement(() => ({ tree: null, refusals: 0 })),
    takeChange: updateImprovement((args) => ({ tree: resultOf(args).tree ?? null })),
    countRefusal: updateImprovement(({ context }) => ({ refusals: context.improvement.refusals + 1 })),
    takeCommit: updateImprovement((args) => ({
      head: resultOf(args).head ?? null,
      committed: [...args.context.improvement.committed, ...args.context.todo.slice(0, 1)],
    })),
    takePublication: updateImprovement((args) => ({ publication: resultOf(args).publication ?? null })),
  },
});
