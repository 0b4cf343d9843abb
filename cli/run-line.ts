import type { RunEvent, Side } from '../proof/runs.ts';
import { duration } from './terminal.ts';

const sides: Record<Side, string> = {
  base: 'without the fix',
  candidate: 'with the fix',
  reverted: 'with the fix taken away',
};

/** Such as `run 2 of 3 with the fix passed in 1.4s`. */
export function describeRunEvent({ side, number, count, result }: RunEvent) {
  const run = `run ${number} of ${count} ${sides[side]}`;
  if (!result) return run;
  return `${run} ${result.outcome === 'invalid' ? 'showed nothing' : result.outcome} in ${duration(result.durationMs)}`;
}
