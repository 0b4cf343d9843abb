import { failAttempt, phase, type Route, refuseEvent, refuseIfStale, type StateConfig } from './setup.ts';

const decline: Route = { target: '#announce', actions: ['endDeclined'] };
const nextAttempt: Route = { target: '#collect', actions: ['startAttempt'] };
export const takeRename = { guard: 'isRenamed', actions: 'takeRename' } as const;
export const cancel = { target: '#announce', actions: 'endCancelled' } as const;
export const cancelIfWithdrawn = { guard: 'isWithdrawn', target: '#announce', actions: 'endWithdrawn' } as const;
export const retry = { target: '#collect', actions: 'startGeneration' } as const;
export const resumeIfRefunded = { guard: 'failedThatAttempt', target: '#collect', actions: 'startAttempt' } as const;
// It stays in its generation, so the ledger bounds how often this can happen.
export const restartIfBack = { guard: 'hasComeBack', target: '#collect', actions: 'startOver' } as const;

/** No failure to deliver costs the proof: the ticket waits with it, and `retry` goes on from `commit`. */
function delivering(name: string) {
  const giveUp: Route[] = [{ target: '#announce', actions: [{ type: 'keepUndeliveredFix', params: name }] }];
  return { giveUp, on: { 'cap.reached': [refuseIfStale, ...giveUp] } };
}

// The outcome stands even if it cannot be told, but nobody can answer a question that was never posted.
const unannounced: Route[] = [
  { guard: 'isQuestion', target: '#resting', actions: ['keepUnpostedQuestion'] },
  { target: '#resting' },
];

/** The phases by stage, each with the place that each of its verdicts leads to. */
export const stages = {
  Understand: {
    collect: phase(
      'collect',
      { DONE: { target: '#target', actions: ['forgetAnswer'] }, CONFIDENTIAL: decline },
      { on: { sighted: [cancelIfWithdrawn, takeRename, refuseEvent] } },
    ),
    target: phase('target', { FOUND: '#history', NEEDS_INFO: '#nextQuestion', NO_BASE: '#target' }),
    history: phase('history', { DONE: '#keyframes' }, { skipIf: 'lacksHistory' }),
    keyframes: phase('keyframes', { DONE: '#watch' }, { skipIf: 'lacksRecordings' }),
    watch: phase('watch', { DONE: '#triage' }, { skipIf: 'lacksPictures' }),
    triage: phase('triage', {
      BUG: '#prepare',
      NOT_A_BUG: decline,
      DUPLICATE: decline,
      OUT_OF_SCOPE: decline,
      NEEDS_INFO: '#nextQuestion',
    }),
  },

  Reproduce: {
    prepare: phase('prepare', { READY: '#reproduce' }),
    reproduce: phase('reproduce', {
      REPRODUCED: '#confirm',
      NOT_REPRODUCED: '#nextTry',
      WORKS_AS_EXPECTED: decline,
      BLOCKED: '#nextTry',
      OTHER_BROWSER: decline,
    }),
    demonstrate: phase('demonstrate', { DONE: '#keyframes' }),
    confirm: phase('confirm', {
      REPRODUCED: { guard: 'hasSpec', target: '#compare' },
      NOT_REPRODUCED: '#nextTry',
      BLOCKED: '#nextTry',
    }),
    compare: phase('compare', { MATCHES: { target: '#analyze', actions: ['startRound'] }, DIFFERS: '#nextTry' }),
  },

  Fix: {
    analyze: phase('analyze', {
      FOUND: '#plan',
      OBVIOUS: [{ guard: 'isFirstRound', target: '#fix' }, { target: '#plan' }],
      UPSTREAM: decline,
    }),
    plan: phase('plan', { DONE: '#critique' }),
    critique: phase('critique', {
      APPROVED: '#fix',
      REVISE: [{ guard: 'mayReplan', target: '#plan', actions: ['giveFeedback', 'countReplan'] }, { target: '#fix' }],
    }),
    fix: phase('fix', { CHANGED: '#check', REFUSED: '#nextRound' }),
  },

  Prove: {
    check: phase('check', {
      PASSED: [
        { guard: 'hasSpec', target: '#validate' },
        { target: '#announce', actions: ['awaitConfirmation'] },
      ],
      FAILED: '#nextRound',
    }),
    validate: phase('validate', {
      FIXED: { guard: 'hasProof', target: '#challenge' },
      NOT_FIXED: '#nextRound',
      REGRESSION: '#nextRound',
      BLOCKED: '#nextRound',
    }),
    challenge: phase('challenge', {
      HELD: '#review',
      REGRESSION: '#review',
      INCOMPLETE: '#review',
      BLOCKED: '#nextRound',
    }),
    review: phase('review', {
      APPROVED: { guard: 'hasNoRegressions', target: '#commit' },
      REVISE: '#nextRound',
      REGRESSION: '#nextRound',
      INCOMPLETE: '#nextRound',
    }),
  },

  Publish: {
    commit: phase(
      'commit',
      {
        COMMITTED: { guard: 'hasProof', target: '#publish' },
        ALREADY_FIXED: decline,
        CONFLICT: '#nextRound',
        NOT_FIXED: '#nextRound',
        SPEC_OUTDATED: failAttempt('commit'),
      },
      delivering('commit'),
    ),
    publish: phase(
      'publish',
      { DONE: { target: '#announce', actions: ['endPublished'] } },
      {
        giveUp: [
          { guard: 'isRefusedFollowUp', target: '#announce', actions: [{ type: 'failAttempt', params: 'publish' }] },
          ...delivering('publish').giveUp,
        ],
        on: { ...delivering('publish').on, sighted: [cancelIfWithdrawn, takeRename, refuseEvent] },
        whileRunning: {
          // A write that is under way cannot be called back.
          cancelled: refuseEvent,
          sighted: [takeRename, refuseEvent],
          // By the end of a wait the base may have moved, and the ticket may have been closed.
          'phase.interrupted': [
            refuseIfStale,
            { guard: 'isLongWait', target: '#commit' },
            { target: 'ready', actions: ['nextStep', 'forgetCrashes'] },
          ],
        },
      },
    ),
    announce: phase(
      'announce',
      { DONE: '#resting' },
      {
        entry: ['countAnnouncement'],
        giveUp: unannounced,
        on: {
          asked: { guard: 'isFirstAsking', actions: 'skipEarlierReplies' },
          'cap.reached': [refuseIfStale, ...unannounced],
          cancelled: [{ ...cancel, guard: { type: 'endsAs', params: 'waiting' }, reenter: true }, refuseEvent],
          retried: { ...retry, guard: { type: 'endsAs', params: 'cancelled' } },
          revived: resumeIfRefunded,
          sighted: [restartIfBack, takeRename, refuseEvent],
        },
      },
    ),
  },
};

/** Steps that are no phases: what is owed after a failed attempt, and before a follow-up round. */
export const bookkeeping = {
  rollback: phase(
    'rollback',
    { DONE: nextAttempt, SPENT: '#announce' },
    {
      giveUp: [nextAttempt],
      on: { 'cap.reached': [refuseIfStale, nextAttempt], sighted: [takeRename, refuseEvent] },
    },
  ),
  reopen: phase('reopen', { DONE: { target: '#analyze', actions: ['startRound'] } }),
};

/** Where a loop goes round again or reaches its bound. A ticket passes straight through these. */
export const loops = {
  nextQuestion: {
    id: 'nextQuestion',
    always: [
      { guard: 'mayAsk', target: '#announce', actions: ['awaitAnswer', 'countQuestion'] },
      { target: '#announce', actions: 'endUnclear' },
    ],
  },
  nextTry: {
    id: 'nextTry',
    entry: 'countTry',
    always: [
      { guard: 'mayTryAgain', target: '#reproduce', actions: 'giveFeedback' },
      { guard: 'wasDemonstrated', target: '#analyze', actions: 'startRound' },
      { guard: 'wasLastTry', target: '#announce', actions: ['giveFeedback', 'awaitDemonstration'] },
      // A reply without a recording earns a try too, and asking again counts as a question.
      { guard: 'mayAsk', target: '#announce', actions: ['giveFeedback', 'awaitDemonstration', 'countQuestion'] },
      { target: '#announce', actions: 'endUnreproduced' },
    ],
  },
  nextRound: {
    id: 'nextRound',
    always: [
      { guard: 'mayStartRound', target: '#analyze', actions: ['giveFeedback', 'startRound'] },
      { target: '#announce', actions: 'endUnfixed' },
    ],
  },
} satisfies Record<string, StateConfig>;
