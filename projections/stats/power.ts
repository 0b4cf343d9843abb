import { normalQuantile } from './special.ts';

/** Trials in each of two groups for a two-sided test to tell two rates apart, by the normal approximation. */
export function requiredSampleSize(before: number, after: number, { alpha = 0.05, power = 0.8 } = {}) {
  if (![before, after].every((rate) => rate >= 0 && rate <= 1)) {
    throw new RangeError(`${before} and ${after} are not both rates from 0 to 1.`);
  }
  if (before === after) return Infinity;
  const pooled = (before + after) / 2;
  const ifSame = normalQuantile(1 - alpha / 2) * Math.sqrt(2 * pooled * (1 - pooled));
  const ifDifferent = normalQuantile(power) * Math.sqrt(before * (1 - before) + after * (1 - after));
  return Math.ceil(((ifSame + ifDifferent) / (after - before)) ** 2);
}

/** The second group's size for the power of two groups of `each`, once the first is fixed. Infinite if none will do. */
export const requiredSecondSample = (each: number, first: number) =>
  2 * first > each ? Math.ceil((each * first) / (2 * first - each)) : Infinity;
