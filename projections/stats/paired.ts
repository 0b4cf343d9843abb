/** McNemar's exact test, two-sided: the chance of so uneven a split of the pairs that differ, if neither side is better. */
export function mcNemarExact(gained: number, lost: number) {
  const pairs = gained + lost;
  // In logarithms, since 2 ** -pairs is zero for a thousand of them.
  let [logChance, tail] = [-pairs * Math.LN2, 0];
  for (let fewer = 0; fewer <= Math.min(gained, lost); fewer++) {
    tail += Math.exp(logChance);
    logChance += Math.log((pairs - fewer) / (fewer + 1));
  }
  return Math.min(1, 2 * tail);
}
