import { and, not } from 'xstate';
import { initialAuditor } from './context.ts';
import { auditorSetup } from './setup.ts';

type StateConfig = Parameters<typeof auditorSetup.createStateConfig>[0];
type Action = Extract<StateConfig['entry'], string>;

interface Route {
  target: `#${string}`;
  guard?: 'hasMoreToLabel' | 'hasEverySection' | 'passedGate' | 'mayImplementAgain';
  actions?: Action[];
}

const refuseIfStale = { guard: 'isStale' } as const;

/** A step runs twice at most, and a crash repeats it a few times at most. Then it takes the route `failed`. */
function step(id: string, completed: Route[], { target, actions = [] }: Route): StateConfig {
  const giveUp = [refuseIfStale, { target, actions, reenter: true }];
  return {
    id,
    entry: ['nextStep', 'forgetRuns'],
    on: { 'cap.reached': giveUp, parked: giveUp },
    initial: 'ready',
    states: {
      ready: { on: { 'phase.started': [refuseIfStale, { target: 'running', actions: 'startRun' }] } },
      running: {
        exit: 'endRun',
        on: {
          'phase.completed': [
            refuseIfStale,
            ...completed.map((route) => ({ ...route, actions: ['keepArtifacts' as const, ...(route.actions ?? [])] })),
          ],
          'phase.failed': [
            refuseIfStale,
            {
              guard: 'mayRunAgain',
              target: 'ready',
              actions: ['nextStep', 'keepArtifacts', 'noteFailure', 'countFailure'],
            },
            { target, actions: ['keepArtifacts', ...actions] },
          ],
          'phase.interrupted': [refuseIfStale, { target: 'ready', actions: ['nextStep', 'forgetCrashes'] }],
          claimed: [
            { guard: 'staysWithOwner' },
            { guard: 'crashedTooOften', target, actions },
            { target: 'ready', actions: ['nextStep', 'countCrash'] },
          ],
        },
      },
    },
  };
}

const block: Route = { target: '#blocked', actions: ['giveUp'] };
const leaveUnchanged: Route = { target: '#unchanged', actions: ['giveUp'] };
const dropProposal: Route = { target: '#nextProposal', actions: ['dropItem', 'nextItem'] };
const measure: Route = { target: '#measure', actions: ['forgetFailure'] };

const auditing = {
  // Rejections that stay unlabelled are shown as that, so a failure here stops nothing.
  label: step('label', [{ guard: 'hasMoreToLabel', target: '#label', actions: ['forgetFailure'] }, measure], measure),
  measure: step('measure', [{ target: '#write', actions: ['forgetFailure'] }], block),
  write: {
    ...step('write', [{ target: '#write', actions: ['nextItem'] }], {
      target: '#write',
      actions: ['dropItem', 'nextItem'],
    }),
    always: { guard: 'hasNothingToDo', target: '#report' },
  } satisfies StateConfig,
  report: step(
    'report',
    [{ guard: 'hasEverySection', target: '#published', actions: ['publishAudit'] }, { target: '#blocked' }],
    block,
  ),
};

const improving = {
  prepare: step('prepare', [{ target: '#nextProposal', actions: ['takeProposals', 'forgetFailure'] }], leaveUnchanged),
  scope: step('scope', [{ target: '#implement', actions: ['forgetFailure'] }], dropProposal),
  implement: step('implement', [{ target: '#test', actions: ['forgetFailure', 'takeChange'] }], dropProposal),
  test: step(
    'test',
    [
      { guard: 'passedGate', target: '#commit' },
      { guard: 'mayImplementAgain', target: '#implement', actions: ['noteFailure', 'countRefusal'] },
      dropProposal,
    ],
    dropProposal,
  ),
  commit: step('commit', [{ target: '#nextProposal', actions: ['takeCommit', 'nextItem'] }], dropProposal),
  publish: step('publish', [{ target: '#proposed', actions: ['takePublication'] }], leaveUnchanged),
};

export type AuditorStep = keyof typeof auditing | keyof typeof improving;
export const isAuditing = (state: string): state is AuditorStep => Object.hasOwn(auditing, state);
export const isImproving = (state: string): state is AuditorStep => Object.hasOwn(improving, state);

export const auditorMachine = auditorSetup.createMachine({
  id: 'auditor',
  context: initialAuditor,
  on: { scheduled: { guard: 'isUnscheduled', actions: 'schedule' } },
  initial: 'resting',
  states: {
    resting: {
      entry: ['nextStep', 'forgetRuns'],
      on: {
        'audit.requested': { guard: 'mayAudit', target: '#label', actions: ['startJob', 'startAudit'] },
        'improve.requested': { guard: 'mayImprove', target: '#prepare', actions: ['startJob', 'startImprovement'] },
      },
      initial: 'idle',
      states: {
        idle: { id: 'idle' },
        published: { id: 'published' },
        blocked: { id: 'blocked' },
        proposed: { id: 'proposed' },
        unchanged: {
          id: 'unchanged',
          // Commits that could not be pushed have been paid for, so the next try only pushes them.
          on: {
            'improve.requested': { guard: and(['mayImprove', 'hasCommits']), target: '#publish', actions: 'startJob' },
          },
        },
      },
    },
    auditing: { initial: 'label', states: auditing },
    improving: {
      initial: 'prepare',
      states: {
        ...improving,
        nextProposal: {
          id: 'nextProposal',
          entry: 'forgetChange',
          always: [
            { guard: not('hasNothingToDo'), target: '#scope' },
            { guard: 'hasCommits', target: '#publish' },
            { target: '#unchanged' },
          ],
        },
      },
    },
  },
});
