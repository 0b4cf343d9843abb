import fc from 'fast-check';
import { expect, test } from 'vitest';
import { judgeChallenge } from '../../proof/judge/challenge.ts';
import { judgeRun } from '../../proof/judge/run.ts';
import { judgeBase, judgeFix, newPageErrors, planRerun } from '../../proof/judge/series.ts';
import { assertion, failedAt, fails, mismatch, passes, runOf, stalls } from './made-up-runs.ts';

const times = (count, run) => Array(count).fill(run);

function judgeBoth(before, after) {
  const [first, ...laterAssertions] = judgeBase(times(3, before), false).assertions;
  const base = { assertion: first, laterAssertions, basePageErrors: [] };
  return judgeFix({ candidate: times(3, after), reverted: [before] }, base, false).verdict;
}

test('whatever the runs show, a fix is proven only by a full series on each side and a failure without it', () => {
  const others = [passes, fails, stalls, runOf([failedAt(8)]), runOf([assertion(8)]), { ...passes, pageErrors: ['a'] }];
  const mostly = (run) =>
    fc.oneof({ arbitrary: fc.constant(run), weight: 12 }, { arbitrary: fc.constantFrom(...others), weight: 1 });
  const series = (run) => fc.constantFrom(2, 3, 10).chain((n) => fc.array(mostly(run), { minLength: n, maxLength: n }));
  const property = fc.property(
    series(fails),
    series(passes),
    mostly(fails),
    fc.boolean(),
    (base, candidate, reverted, flaky) => {
      const isFull = (runs, wanted) => runs.length >= (flaky ? 10 : 3) && runs.every((run) => run === wanted);
      const [failure] = judgeBase(base, flaky).assertions;
      const record = { assertion: failure, laterAssertions: [], basePageErrors: [] };
      const isProven =
        failure?.line === 7 && judgeFix({ candidate, reverted: [reverted] }, record, flaky).verdict === 'FIXED';
      expect(isProven).toBe(isFull(base, fails) && isFull(candidate, passes) && reverted === fails);
    },
  );
  fc.assert(property, { seed: 2, numRuns: 1000 });
});

test('runs that fail at different assertions disagree', () => {
  expect(judgeBase([fails, runOf([failedAt(8)]), fails], false)).toMatchObject({
    verdict: 'NOT_REPRODUCED',
    flaky: true,
  });
});

test('every soft assertion that failed must pass on the fix', () => {
  const before = runOf([failedAt(7), failedAt(8)]);
  expect(judgeBoth(before, passes)).toBe('NOT_FIXED');
  expect(judgeBoth(before, runOf([assertion(7), assertion(8)]))).toBe('FIXED');
});

test('a line that asserts several values must pass for the value that failed', () => {
  const before = runOf([assertion(7, { expected: '1' }), failedAt(7, { expected: '2' })]);
  expect(judgeBoth(before, runOf([assertion(7, { expected: '1' })]))).toBe('NOT_FIXED');
  expect(judgeBoth(before, runOf([assertion(7, { expected: '2' })]))).toBe('FIXED');
});

test('an assertion that is negated on the fix is another assertion', () => {
  expect(judgeBoth(fails, runOf([assertion(7, { title: 'Expect "not toBe"' })]))).toBe('NOT_FIXED');
});

test('a page error is not new because its numbers or ids changed', () => {
  const run = { pageErrors: ['Error: no order 7f3a-12 at 1700', 'Error: no cart'] };
  expect(newPageErrors([run], ['Error: no order 9bc at 1699'])).toEqual(['Error: no cart']);
});

const usual = { isolation: 'overlapping', quiet: false, flaky: false };

test('runs that overlapped and wrote are made again apart', () => {
  const wrote = (server, backend) => [[{ ...fails, wrote: { server, backend } }]];
  expect(planRerun([[fails]], usual)).toBeUndefined();
  expect(planRerun(wrote(false, true), usual)).toMatchObject({ isolation: 'sequential', flaky: false });
  expect(planRerun(wrote(false, true), usual, true)).toMatchObject({ isolation: 'freshServer' });
  expect(planRerun(wrote(true, false), usual)).toMatchObject({ isolation: 'freshServer' });
});

test('a timeout is settled by one quiet rerun, which is longer unless both sides stalled', () => {
  const waited = runOf([failedAt(7, { error: `${mismatch}\nTimeout: 5000ms` })]);
  const quiet = { isolation: 'sequential', quiet: true };
  expect(planRerun([[passes, stalls, passes], [stalls]], usual)).toMatchObject({ ...quiet, flaky: false });
  expect(planRerun([times(3, passes), [stalls]], usual)).toMatchObject({ ...quiet, flaky: false });
  expect(planRerun([[passes, stalls, passes], [fails]], usual)).toMatchObject({ ...quiet, flaky: true });
  expect(planRerun([[passes, stalls, fails], [stalls]], usual)).toMatchObject({ ...quiet, flaky: true });
  expect(planRerun([[passes, waited, passes], [waited]], usual)).toMatchObject({ ...quiet, flaky: true });
  expect(planRerun([times(3, waited), [waited]], usual)).toBeUndefined();
  expect(planRerun([[stalls]], { ...usual, ...quiet })).toBeUndefined();
});

test("a challenge spec shows a fix to be incomplete only if it is said to test the ticket's cause, and always fails in expected", () => {
  const outcomeOf = (base, candidate, isSameCause) => judgeChallenge({ candidate, base }, isSameCause).outcome;
  expect(outcomeOf(times(3, fails), times(3, fails), true)).toBe('incomplete');
  expect(outcomeOf(times(3, fails), times(3, fails), false)).toBe('inconclusive');
  expect(outcomeOf(times(3, fails), [fails, passes, fails], true)).toBe('inconclusive');
  expect(outcomeOf(times(3, stalls), times(3, stalls), true)).toBe('inconclusive');
  expect(outcomeOf(times(3, passes), times(3, fails), true)).toBe('regressed');
  expect(outcomeOf([fails], [passes], true)).toBe('fixed');
  expect(outcomeOf([passes], [passes], true)).toBe('held');
});

test('a challenge spec regresses by any failure or new page error, but only by one in every run', () => {
  const outcomeOf = (candidate) => judgeChallenge({ candidate, base: times(3, passes) }).outcome;
  expect(outcomeOf(times(3, stalls))).toBe('regressed');
  expect(outcomeOf(times(3, { ...passes, pageErrors: ['a'] }))).toBe('regressed');
  expect(outcomeOf([fails, passes, fails])).toBe('inconclusive');
  expect(judgeChallenge({ candidate: [runOf([])], base: [] }).outcome).toBe('inconclusive');
});

test.each([
  ['a click that hung on a frozen tab', 'failed', {}, null],
  ['a slow click on a tab that still answers', 'invalid', {}, passes.page],
  ['a click that returned at once', 'invalid', { durationMs: 40 }, null],
  ['a slow page load', 'invalid', { title: 'Navigate' }, null],
])('an assertion that is left no time by %s is %s', (_name, outcome, action, page) => {
  const run = runOf([failedAt(7, { durationMs: 6 })], { status: 'timedOut', page });
  run.errors.unshift('Test timeout of 30000ms exceeded.');
  const click = assertion(5, { title: 'Click', category: 'pw:api', durationMs: 30_000, ...action });
  run.steps.unshift(assertion(4, { title: 'count', category: 'test.step', steps: [click] }));
  expect(judgeRun(run).outcome).toBe(outcome);
});
