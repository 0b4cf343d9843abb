import { initialContext } from './issue-context.ts';
import type { Moment } from './issue-guards.ts';
import * as is from './issue-guards.ts';
import * as update from './issue-updates.ts';
import { type PhaseName, phases } from './phases.ts';
import { doing, given, issueSetup, type Route, type Routes, state, when } from './route-builders.ts';

export const outcomes = ['published', 'declined', 'unfixed', 'waiting', 'failed', 'cancelled'] as const;

/** Whether a ticket in this state needs a worker. */
export const owesWork = (name: string) => name !== 'new' && !outcomes.some((outcome) => outcome === name);

const announce = (...updates: update.Update[]): Route => ({ to: 'announce', updates });
const decline = announce(update.end('declined'));
const cancel = announce(update.end('cancelled'));
const retry: Route = { to: 'collect', updates: [update.nextGeneration] };
const nextAttempt: Route = { to: 'collect', updates: [update.nextAttempt] };
const revive = when(is.failedThatAttempt, nextAttempt);
const rest = outcomes.flatMap((outcome) => when(is.endedAs(outcome), { to: outcome }));

const begin = when(is.isCurrent, ...when(is.isIdle, { updates: [update.start] }));
const rename = when(is.isRenamed, { updates: [update.rename] });
const restart = when(is.mayRestart, { to: 'collect', updates: [update.startOver, update.countRestart] });
const withdrawn = (cause: string) =>
  announce(
    update.end('cancelled', (moment) => is.withdrawalOf(moment) ?? '', cause),
    update.noteAssignee,
  );
const withdraw = when(is.isWithdrawn, ...when(is.isGone, withdrawn('GONE')), withdrawn('WITHDRAWN'));
// It stays in its generation, so the ledger bounds how often this can happen.
const comeBack = when(is.hasComeBack, { to: 'collect', updates: [update.startOver] });

const ask = [
  ...when(is.mayAsk, announce(update.waitFor('answer'))),
  announce(update.end('declined', (moment) => `The answers so far leave this open: ${is.reasonOf(moment)}`)),
];
const askForVerdict = announce(
  update.waitFor('verdict', () => 'A fix is ready, but no spec shows the bug, so only a person can confirm it.'),
);
const takeAnswer = when(is.awaits('answer', 'demonstration'), {
  to: 'collect',
  updates: [update.takeAnswer, update.startOver],
});

const spendTry = doing(
  update.countTry,
  ...when(is.mayTryAgain, { to: 'reproduce', updates: [update.tellWhy] }),
  ...when(is.wasDemonstrated, { to: 'analyze', updates: [update.startRound] }),
  ...when(is.isLastTry, announce(update.tellWhy, update.waitFor('demonstration'))),
  // A reply without a recording earns a try too, and asking again counts as a question.
  ...when(is.mayAsk, announce(update.tellWhy, update.waitFor('demonstration'), update.countQuestion)),
  announce(
    update.end(
      'declined',
      (moment) => `The bug could not be reproduced, and no recording came. ${is.reasonOf(moment)}`,
    ),
  ),
);
const spendRound = [
  ...when(is.mayStartRound, { to: 'analyze', updates: [update.tellWhy, update.startRound] }),
  announce(update.end('unfixed')),
];
const failAttempt = (why: (moment: Moment) => string) =>
  doing(update.end('failed', why, 'ATTEMPT_FAILED'), ...when(is.isFollowUp, { to: 'announce' }), { to: 'rollback' });

/** What every state that owes work has in common. `regardless` is where it goes, if even a failure cannot stop it. */
function workingRoutes(name: string, completed: Route[], regardless?: Route[]): Routes {
  const crashed = ({ context }: Moment) => `The process died ${context.crashes} times in a row during ${name}.`;
  const failed = (moment: Moment) => `The ${name} phase failed: ${is.reasonOf(moment)}`;
  const changeHands = when(
    is.mayChangeHands,
    ...doing(update.changeHands, ...when(is.crashedTooOften(name), ...(regardless ?? failAttempt(crashed))), {}),
  );
  return {
    claimed: changeHands,
    released: changeHands,
    'phase.started': begin,
    'phase.completed': when(is.isRunning, ...doing(update.learn, ...completed)),
    'phase.failed': when(
      is.isRunning,
      ...doing(
        update.keepEvidence,
        ...when(is.mayRunAgain, { updates: [update.complain] }),
        ...(regardless ?? failAttempt(failed)),
      ),
    ),
    'phase.interrupted': when(is.isRunning, { updates: [update.interrupt] }),
    'cap.reached': when(is.isCurrent, ...(regardless ?? [announce(update.end('failed'))])),
    parked: when(is.isCurrent, { to: 'waiting', updates: [update.waitFor('operator')] }),
    cancelled: [cancel],
    sighted: [...withdraw, ...restart, ...rename],
  };
}

const working = (name: string, completed: Route[], own: Routes = {}) =>
  state([update.enter], { ...workingRoutes(name, completed), ...own });

/** A phase that is skipped unless the fact that `phases.json` names is true of the ticket. */
function conditional(name: PhaseName, next: PhaseName) {
  const fact = phases[name].when as 'history' | 'recordings' | 'pictures';
  return state(
    [update.enter],
    workingRoutes(name, [{ to: next }]),
    when(({ context }) => !context[fact], { to: next }),
  );
}

const resting = (own: Routes = {}) =>
  state([update.enter, update.leaveWorker], { sighted: rename, retried: [retry], ...own });

export const issueMachine = issueSetup.createMachine({
  id: 'issue',
  context: initialContext,
  initial: 'new',
  states: {
    new: state([], { admitted: [{ to: 'collect', updates: [update.admit] }] }),

    collect: working('collect', [{ to: 'target', updates: [update.fileAnswer] }], {
      sighted: [...withdraw, ...rename],
    }),
    target: working('target', [...given(['FOUND'], { to: 'history' }), ...given(['NEEDS_INFO'], ...ask)]),
    history: conditional('history', 'keyframes'),
    keyframes: conditional('keyframes', 'watch'),
    watch: conditional('watch', 'triage'),
    triage: working('triage', [
      ...given(['BUG'], { to: 'prepare' }),
      ...given(['NOT_A_BUG', 'DUPLICATE', 'OUT_OF_SCOPE'], decline),
      ...given(['NEEDS_INFO'], ...ask),
    ]),
    prepare: working('prepare', given(['READY'], { to: 'reproduce' })),
    reproduce: working('reproduce', [
      ...given(['REPRODUCED'], { to: 'confirm' }),
      ...given(['WORKS_AS_EXPECTED', 'OTHER_BROWSER'], decline),
      ...given(['NOT_REPRODUCED', 'BLOCKED'], ...spendTry),
    ]),
    demonstrate: working('demonstrate', [{ to: 'keyframes' }]),
    confirm: working('confirm', [
      ...given(['REPRODUCED'], ...when(is.hasSpec, { to: 'compare' })),
      ...given(['NOT_REPRODUCED', 'BLOCKED'], ...spendTry),
    ]),
    compare: working('compare', [
      ...given(['MATCHES'], { to: 'analyze', updates: [update.startRound] }),
      ...given(['DIFFERS'], ...spendTry),
    ]),
    analyze: working('analyze', [...given(['FOUND'], { to: 'plan' }), ...given(['UPSTREAM'], decline)]),
    plan: working('plan', [{ to: 'critique' }]),
    critique: working('critique', [
      ...given(['REVISE'], ...when(is.mayReplan, { to: 'plan', updates: [update.tellWhy, update.countReplan] })),
      ...given(['APPROVED', 'REVISE'], { to: 'fix' }),
    ]),
    fix: working('fix', [...given(['CHANGED'], { to: 'check' }), ...given(['REFUSED'], ...spendRound)]),
    check: working('check', [
      ...given(['PASSED'], ...when(is.hasSpec, { to: 'validate' }), askForVerdict),
      ...given(['FAILED'], ...spendRound),
    ]),
    validate: working('validate', [
      ...given(['FIXED'], ...when(is.hasProof, { to: 'challenge' })),
      ...given(['NOT_FIXED', 'REGRESSION', 'BLOCKED'], ...spendRound),
    ]),
    challenge: working('challenge', [...given(['BLOCKED'], ...spendRound), { to: 'review' }]),
    review: working('review', [
      ...given(['APPROVED'], ...when(is.hasNoRegressions, { to: 'commit' })),
      ...given(['REVISE', 'REGRESSION'], ...spendRound),
    ]),
    commit: working('commit', [
      ...given(['COMMITTED'], ...when(is.hasProof, { to: 'publish' })),
      ...given(['ALREADY_FIXED'], decline),
      ...given(['CONFLICT', 'NOT_FIXED'], ...spendRound),
    ]),
    // A write that may have happened cannot be called back, so the ticket is not cancelled beneath it.
    publish: working('publish', [announce(update.end('published'))], {
      'phase.started': doing(update.beginPushing, ...begin),
      cancelled: when(is.isUnpushed, cancel),
      sighted: [...when(is.isUnpushed, ...withdraw), ...rename],
    }),
    // The outcome stands even if it cannot be told.
    announce: state([update.enter, update.countAnnouncement], {
      ...workingRoutes('announce', rest, rest),
      cancelled: when(is.endedAs('waiting'), cancel),
      retried: when(is.endedAs('cancelled'), retry),
      revived: revive,
      sighted: [...comeBack, ...rename],
    }),

    // Not phases: the bookkeeping after a failed attempt, and before a follow-up round.
    rollback: state([update.enter], {
      ...workingRoutes('rollback', [...given(['SPENT'], { to: 'announce' }), nextAttempt], [nextAttempt]),
      sighted: rename,
    }),
    reopen: working('reopen', [{ to: 'analyze', updates: [update.startRound] }]),

    waiting: resting({
      answered: takeAnswer,
      sighted: [...withdraw, ...when(is.hasNews, ...takeAnswer), ...rename],
      demonstrated: doing(
        update.takeDemonstration,
        ...when(is.awaits('demonstration'), { to: 'demonstrate' }),
        ...when(is.awaits('verdict'), ...when(is.judgesCandidate, { to: 'validate' })),
      ),
      expired: when(
        is.isOverdue,
        announce(update.end('declined', ({ context }) => `Nobody answered in time. ${context.ending?.reason}`)),
      ),
      cancelled: [cancel],
    }),
    published: resting({
      'changes.requested': when(is.mayFollowUp, { to: 'reopen', updates: [update.startFollowUp] }),
    }),
    declined: resting(),
    unfixed: resting(),
    failed: resting({ revived: revive }),
    cancelled: resting({ sighted: [...comeBack, ...rename] }),
  },
});
