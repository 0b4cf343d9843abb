import { expect, test } from 'vitest';
import { fisherExact } from '../../projections/stats/index.ts';
import { passes, stalls } from './made-up-runs.ts';
import { playTicket, simulate, timesOut } from './simulated-tickets.ts';

const kinds = { p: passes, F: timesOut, s: stalls };

/** Each side's runs as letters. The last part of each is repeated for ever. */
function play(scripts: Record<'base' | 'fix', [string, string]>, rounds = 1) {
  const made = { base: 0, fix: 0 };
  return playTicket((commit) => {
    const [[start, cycle], index] = [scripts[commit], made[commit]++];
    return kinds[start[index] ?? cycle[(index - start.length) % cycle.length]];
  }, rounds);
}

const lettersOf = (rows, side) =>
  rows.flatMap((row) => (row.side === side ? { passed: 'p', failed: 'F', invalid: 's' }[row.outcome] : [])).join('');

test('a right fix is proven by ten new failures without it, in as many runs on each side', async () => {
  const { verdict, reason, record } = await play({ base: ['', 'ppF'], fix: ['', 'p'] });

  expect([verdict, record.intermittent]).toEqual(['FIXED', true]);
  expect(lettersOf(record.runs, 'reverted')).toBe('ppF'.repeat(10));
  expect(lettersOf(record.runs, 'candidate')).toBe('p'.repeat(30));
  expect(reason).toMatch(/10 of 30 runs without the fix, and 0 of 30 with it.*p = 0\.00098/);
  // Fisher's test of the same counts agrees. With equal sides, its one-sided p is half the two-sided one.
  expect(
    fisherExact([
      [10, 20],
      [0, 30],
    ]) / 2,
  ).toBeLessThan(0.001);
});

test('one failure with the fix ends the count, and the next round takes over nothing from it', async () => {
  const scripts = { base: ['', 'pF'], fix: [`${'p'.repeat(15)}F`, 'p'] };
  expect(await play(scripts)).toMatchObject({ verdict: 'NOT_FIXED', reason: expect.stringContaining('run 16 did') });
  const { verdict, record } = await play(scripts, 2);
  expect([verdict, lettersOf(record.runs, 'reverted').match(/F/g).length]).toEqual(['FIXED', 10]);
});

test('a bug that is too rare is not reproduced, and one that becomes so ends within the budget', async () => {
  const rare = await play({ base: ['', `${'p'.repeat(4)}F${'p'.repeat(25)}`], fix: ['', 'p'] });
  expect(rare).toMatchObject({ verdict: 'NOT_REPRODUCED', reason: expect.stringMatching(/1 of 30.*Raise the odds/) });

  const gone = await play({ base: ['FpF'.repeat(4), 'p'], fix: ['', 'p'] });
  expect(gone).toMatchObject({ verdict: 'NOT_FIXED', reason: expect.stringContaining('needs 10 within 100') });
  expect(lettersOf(gone.record.runs, 'candidate').length).toBeLessThanOrEqual(100);
});

test.each([
  ['passed three times at first', 'ppp'],
  ['failed three times at first, and then passed with the fix taken away', 'FFFp'],
])('a right fix loses no round if the spec %s', async (_name, start) => {
  expect(await play({ base: [start, 'Fp'], fix: ['', 'p'] })).toMatchObject({
    verdict: 'FIXED',
    record: { intermittent: true },
  });
});

test('one stall in a count is made again and kept on record, and a second is a failure', async () => {
  const { verdict, record } = await play({ base: ['', 'pF'], fix: ['pps', 'p'] });
  expect([verdict, lettersOf(record.discarded, 'candidate')]).toEqual(['FIXED', 's']);
  expect((await play({ base: ['', 'pF'], fix: ['ppsps', 'p'] })).verdict).toBe('NOT_FIXED');
});

test('assertions that all timed out with the fix are settled by a quiet run', async () => {
  const { verdict, record } = await play({ base: ['', 'F'], fix: ['FFF', 'p'] });
  expect([verdict, record.intermittent]).toEqual(['FIXED', false]);
  expect([lettersOf(record.discarded, 'candidate'), lettersOf(record.runs, 'candidate')]).toEqual([
    'FFFp',
    'p'.repeat(10),
  ]);

  expect(await play({ base: ['', 'F'], fix: ['', 'F'] })).toMatchObject({
    verdict: 'NOT_FIXED',
    flaky: false,
    runs: 8,
  });
});

test('a stall with the fix taken away is made again, and is never held against the fix', async () => {
  const { verdict, flaky, record } = await play({ base: ['FFFss', 'F'], fix: ['', 'p'] });
  expect([verdict, flaky, lettersOf(record.discarded, 'reverted')]).toEqual(['FIXED', false, 'ss']);

  for (const fix of ['p', 's']) {
    expect(await play({ base: ['FFF', 's'], fix: ['', fix] })).toMatchObject({
      verdict: 'BLOCKED',
      isMachineBusy: true,
      flaky: false,
    });
  }
  expect((await play({ base: ['', 'F'], fix: ['', 's'] })).verdict).toBe('NOT_FIXED');
});

test('by chance, a right fix nearly always gets through, and one that does nothing hardly ever', async () => {
  expect((await simulate({ base: 0.3, fix: 0 }, 50)).proven).toBeGreaterThan(0.95);
  expect((await simulate({ base: 0.3, fix: 0.3 }, 300)).proven).toBeLessThan(0.02);
});
