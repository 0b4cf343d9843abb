type Row = readonly [number, number];

const negligible = 1e-305;
/** Equally likely tables must count alike, whichever way rounding took each. */
const tie = 1 + 1e-10;

/**
 * Two-sided. Each table's chance is taken relative to its neighbour's, outward from the likeliest, which keeps full
 * precision at counts where a difference of log-factorials would lose it.
 */
export function fisherExact([[a, b], [c, d]]: readonly [Row, Row]) {
  if (![a, b, c, d].every((count) => Number.isSafeInteger(count) && count >= 0)) {
    throw new RangeError(`[[${a}, ${b}], [${c}, ${d}]] is not a table of counts.`);
  }
  const [row, column] = [a + b, a + c];
  const rise = (from: number) => ((row - from) * (column - from)) / ((from + 1) * (d - a + from + 1));
  const mode = Math.floor(((row + 1) * (column + 1)) / (a + b + c + d + 2));

  const weights = new Map<number, number>();
  for (let at = mode, weight = 1; weight > negligible; weight *= rise(at++)) weights.set(at, weight);
  for (let at = mode, weight = 1; weight > negligible; weight /= rise(--at)) weights.set(at, weight);

  const observed = (weights.get(a) ?? 0) * tie;
  let [all, asRare] = [0, 0];
  for (const weight of weights.values()) {
    all += weight;
    if (weight <= observed) asRare += weight;
  }
  return asRare / all;
}

/** Adjusted for the false discovery rate, in the order given. */
export function benjaminiHochberg(ps: readonly number[]) {
  const wrong = ps.findIndex((p) => !(p >= 0 && p <= 1));
  if (wrong >= 0) throw new RangeError(`${ps[wrong]} is not a p-value.`);
  const adjusted = [...ps];
  let least = 1;
  for (const [larger, [index, p]] of [...ps.entries()].sort((one, other) => other[1] - one[1]).entries()) {
    least = Math.min(least, (p * ps.length) / (ps.length - larger));
    adjusted[index] = least;
  }
  return adjusted;
}
