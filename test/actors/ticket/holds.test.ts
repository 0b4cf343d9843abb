import { expect, test } from 'vitest';
import { blockerOf } from '../../../actors/steps/gate.ts';
import { holdsOn } from '../../../actors/ticket/holds.ts';
import { emptyOverview } from '../../../projections/board.ts';

function isHeld(key: string, position: object, now = 0) {
  const breaker = { ...emptyOverview().breaker, holds: { [key]: { reason: 'Held.', since: null, until: 100 } } };
  return (
    blockerOf(breaker, holdsOn({ app: 'shop', environment: null, pullRequest: null, ...position }, breaker), now) !==
    null
  );
}

test('the cap on open pull requests holds a new one, and no follow-up', () => {
  for (const state of ['commit', 'publish']) {
    expect(isHeld('reviews', { state })).toBe(true);
    expect(isHeld('reviews', { state, pullRequest: 'https://example.test/pull/1' })).toBe(false);
  }
});

test('a parked environment holds its own tickets until its time is up, and not those of its neighbours', () => {
  expect(isHeld('app:shop', { state: 'fix' })).toBe(true);
  expect(isHeld('app:shop', { state: 'fix' }, 100)).toBe(false);
  expect(isHeld('app:shop', { state: 'fix', environment: 'beta' })).toBe(false);
  expect(isHeld('app:shop', { state: 'fix', app: 'blog' })).toBe(false);
});

test('a spent budget starts no agent and no new ticket, but lets a fix be proven and published', () => {
  const held = ['collect', 'triage', 'validate', 'publish', 'announce'].filter((state) => isHeld('budget', { state }));
  expect(held).toEqual(['collect', 'triage']);
});

test('while the tracker is down, work that does not need it goes on', () => {
  expect(['fix', 'validate', 'commit', 'announce'].filter((state) => isHeld('tracker', { state }))).toEqual([
    'commit',
    'announce',
  ]);
});
