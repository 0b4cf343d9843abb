import { expect, test } from 'vitest';
import { compare, describeComparison } from '../../../projections/backtest/compare.ts';
import { summarize } from '../../../projections/backtest/summary.ts';
import { mcNemarExact } from '../../../projections/stats/paired.ts';
import { renderBacktest } from '../../../web/report/backtest.ts';
import { backtestOf } from '../../support/backtests.ts';

test('rates leave out the tickets that did not run, and a proven fix bears the cost of the lost ones', () => {
  const summary = summarize(backtestOf('PPPLU?'));

  expect(summary).toMatchObject({ counted: 4, unrunnable: 1, unfinished: 1, costUsd: 10 });
  expect(summary.rates.proven).toMatchObject({ count: 3, of: 4, interval: { low: expect.closeTo(0.3006, 3) } });
  expect(summary.rates.realTestsPass).toMatchObject({ value: null, of: 0 });
  expect(summary.costPerProvenFix.value).toBeCloseTo(8 / 3);
  expect(summary.losses).toEqual([{ phase: 'validate', keys: ['WEB-4'] }]);
  expect(summarize(backtestOf('LL')).costPerProvenFix.value).toBe(null);
});

test.each([
  [0, 0, 1],
  [3, 3, 1],
  [5, 0, 2 / 32],
  [1, 9, 22 / 1024],
])("McNemar's test of %i against %i is that of as many tosses of a coin", (gained, lost, p) => {
  expect(mcNemarExact(gained, lost)).toBeCloseTo(p, 10);
});

test('a comparison pairs the tickets that both have counted, and calls better only what is no chance', () => {
  const after = (letters: string) => backtestOf(letters, { id: 2, setup: { agent: 'codex' } }, 3);
  const slight = compare(backtestOf('PLLUP'), after('LPPP?'));

  expect(slight.rates.proven).toMatchObject({
    of: 3,
    before: 1,
    after: 2,
    gained: ['WEB-2', 'WEB-3'],
    lost: ['WEB-1'],
  });
  expect(describeComparison(slight)).toMatch(/could be chance.*\$2\.00 to \$3\.00.*differ in: agent/);
  expect(describeComparison(compare(backtestOf('LLLLLL'), after('PPPPPP')))).toContain('is better');
  expect(describeComparison(compare(backtestOf('PPPPPP'), after('LLLLLL')))).toContain('is worse');
  expect(compare(backtestOf('U'), after('P'))).toBe(null);
});

test("people's text stays text in the report", () => {
  const attack = '</pre><script>alert(1)</script>';
  const backtest = backtestOf('L', { warnings: [attack], skipped: [{ key: attack, reason: attack }] });
  const [{ ticket, grades }] = backtest.tickets;
  const change = { files: [attack], patch: `diff --git a/x b/${attack}\n@@ -1 +1 @@\n+${attack}\n` };
  Object.assign(ticket, { key: attack, title: attack });
  Object.assign(grades, { reason: attack, ours: change, real: change });

  const page = renderBacktest(backtest, compare(backtest, backtest));

  expect(page).toContain('alert(1)');
  expect(page).not.toContain('<script');
});
