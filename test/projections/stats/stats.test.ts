import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  benjaminiHochberg,
  betaPosterior,
  bootstrap,
  fisherExact,
  quantile,
  requiredSampleSize,
  requiredSecondSample,
  wilson,
} from '../../../projections/stats/index.ts';
import reference from '../../fixtures/stats-reference.json' with { type: 'json' };

const near = (value: number) => expect.closeTo(value, 10);
const mean = (values: number[]) => values.reduce((sum, value) => sum + value, 0) / values.length;

test('Wilson intervals match statsmodels', () => {
  for (const { successes, trials, low, high } of reference.wilson) {
    expect(wilson(successes, trials)).toEqual({ low: near(low), high: near(high) });
  }
});

test('beta posteriors match SciPy', () => {
  for (const { successes, trials, mean, low, high } of reference.betaPosterior) {
    expect(betaPosterior(successes, trials)).toEqual({ mean: near(mean), low: near(low), high: near(high) });
  }
});

test("Fisher's test matches SciPy in its digits, however small p is", () => {
  for (const { table, p } of reference.fisherExact) expect(fisherExact(table) / p).toBeCloseTo(1, 9);
});

test('adjusted p-values match statsmodels', () => {
  for (const { p, adjusted } of reference.benjaminiHochberg) expect(benjaminiHochberg(p)).toEqual(adjusted.map(near));
});

test("Fisher's test equals a sum of exact fractions", () => {
  const choose = (n: number, k: number) =>
    k < 0 || k > n ? 0n : k === 0 ? 1n : (choose(n - 1, k - 1) * BigInt(n)) / BigInt(k);
  const count = fc.nat(60);
  const property = fc.property(count, count, count, count, (a, b, c, d) => {
    const ways = Array.from({ length: a + b + 1 }, (_, k) => choose(a + b, k) * choose(c + d, a + c - k));
    const asRare = ways.filter((one) => one <= ways[a]).reduce((sum, one) => sum + one);
    expect(
      fisherExact([
        [a, b],
        [c, d],
      ]),
    ).toBeCloseTo(Number(asRare) / Number(choose(a + b + c + d, a + c)), 12);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('counts in the millions agree with the normal distribution', () => {
  // A difference of 1.96 standard errors.
  expect(
    fisherExact([
      [50_006_930, 49_993_070],
      [49_993_070, 50_006_930],
    ]),
  ).toBeCloseTo(0.05, 3);
  expect(betaPosterior(3e6, 1e7).low).toBeCloseTo(wilson(3e6, 1e7).low, 8);
  expect(betaPosterior(0, 1e7).high).toBeCloseTo(1 - 0.025 ** (1 / (1e7 + 1)), 13);
});

test('no trials say nothing, and impossible input is refused', () => {
  expect(wilson(0, 0)).toEqual({ low: 0, high: 1 });
  expect(betaPosterior(0, 0)).toEqual({ mean: 0.5, low: near(0.025), high: near(0.975) });
  expect(benjaminiHochberg([])).toEqual([]);
  expect(() => wilson(3, 2)).toThrow('3 successes in 2 trials');
  expect(() => betaPosterior(Number.NaN, 2)).toThrow(RangeError);
  expect(() =>
    fisherExact([
      [1.5, 1],
      [1, 1],
    ]),
  ).toThrow('not a table of counts');
  expect(() => benjaminiHochberg([0.1, 2])).toThrow('2 is not a p-value');
});

test('a bootstrap repeats with its seed, and is as wide as the standard error says', () => {
  const values = Array.from({ length: 400 }, (_, index) => index % 20);
  const interval = bootstrap(values, mean, { seed: 7 });
  expect(bootstrap(values, mean, { seed: 7 })).toEqual(interval);
  expect(bootstrap(values, mean, { seed: 8 })).not.toEqual(interval);
  const reach = (1.96 * Math.sqrt((20 ** 2 - 1) / 12)) / 20;
  expect(interval).toEqual({ low: expect.closeTo(9.5 - reach, 0.7), high: expect.closeTo(9.5 + reach, 0.7) });
  expect(bootstrap([], mean)).toBeNull();
});

test("a quantile's interval is the textbook's ranks, and there is none for a handful of values", () => {
  const values = Array.from({ length: 100 }, (_, index) => index + 1);
  expect(quantile(values, 0.5)).toEqual({ value: 50.5, interval: { low: 40, high: 61 } });
  expect(quantile([1, 2, 3], 0.5)).toEqual({ value: 2, interval: null });
  expect(quantile([], 0.5)).toEqual({ value: null, interval: null });
});

test('a sample size follows the normal approximation, and a larger first group spares the second', () => {
  expect(requiredSampleSize(0.5, 0.75, { power: 0.9 })).toBe(77);
  expect(requiredSampleSize(0.5, 0.5)).toBe(Infinity);
  expect([100, 200, 50].map((first) => requiredSecondSample(100, first))).toEqual([100, 67, Infinity]);
});
