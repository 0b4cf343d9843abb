import { betaQuantile, normalQuantile } from './special.ts';

/** Every interval is 95%, with equal tails. */
export interface Interval {
  low: number;
  high: number;
}

export const tail = 0.025;
const z = normalQuantile(1 - tail);

function checkCounts(successes: number, trials: number) {
  if (!(successes >= 0 && successes <= trials && Number.isFinite(trials))) {
    throw new RangeError(`${successes} successes in ${trials} trials is not possible.`);
  }
}

/** With no trials, the rate could be anything. */
export function wilson(successes: number, trials: number): Interval {
  checkCounts(successes, trials);
  if (trials === 0) return { low: 0, high: 1 };
  const centre = (successes + z ** 2 / 2) / (trials + z ** 2);
  const reach = (z * Math.sqrt((successes * (trials - successes)) / trials + z ** 2 / 4)) / (trials + z ** 2);
  return { low: successes === 0 ? 0 : centre - reach, high: successes === trials ? 1 : centre + reach };
}

export const normalInterval = (value: number, error: number): Interval => ({
  low: value - z * error,
  high: value + z * error,
});

/** From a uniform prior. */
export function betaPosterior(successes: number, trials: number): Interval & { mean: number } {
  checkCounts(successes, trials);
  const [a, b] = [successes + 1, trials - successes + 1];
  return { mean: a / (a + b), low: betaQuantile(a, b, tail), high: betaQuantile(a, b, 1 - tail) };
}

/** Interpolates between neighbours. The interval is two of the values, by rank, and null where they are too few. */
export function quantile(sorted: number[], share: number) {
  const position = (sorted.length - 1) * share;
  const [below, above] = [sorted[Math.floor(position)], sorted[Math.ceil(position)]];
  if (below === undefined || above === undefined) return { value: null, interval: null };
  const rank = sorted.length * share;
  const reach = z * Math.sqrt(rank * (1 - share));
  const [low, high] = [sorted[Math.floor(rank - reach) - 1], sorted[Math.ceil(rank + reach)]];
  return {
    value: below + (above - below) * (position % 1),
    interval: low === undefined || high === undefined ? null : { low, high },
  };
}
