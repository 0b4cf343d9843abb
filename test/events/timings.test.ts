import { expect, test } from 'vitest';
import { limits } from '../../events/limits.ts';
import { checkTimings } from '../../events/timings.ts';

test('the timings fit together', () => {
  expect(() => checkTimings()).not.toThrow();
});

test('a heartbeat too slow for the lease is named, with both values and the harm', () => {
  expect(() => checkTimings({ ...limits, heartbeatMs: 3500, leaseMs: 10_000 })).toThrow(
    '3 * heartbeatMs < leaseMs must hold, or two late heartbeats would cost a worker its ticket. They are 10500 and 10000.',
  );
});

test('a timing that is no number is refused', () => {
  expect(() => checkTimings({ ...limits, outageBudgetMs: Number.NaN })).toThrow('outageBudgetMs');
});
