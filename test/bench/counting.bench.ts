import { test } from 'vitest';
import { simulate } from '../proof/simulated-tickets.ts';

const tickets = Number(process.env.SIMULATED_TICKETS ?? 5000);
const percent = (share: number) => `${(100 * share).toFixed(2)}%`;

test.each([0.1, 0.2, 0.3, 0.5, 0.7, 0.9, 1])('fixes of a bug that shows in %d of all runs', async (base) => {
  const nothing = await simulate({ base, fix: base }, tickets);
  const half = await simulate({ base, fix: base / 2 }, tickets);
  const right = await simulate({ base, fix: 0 }, tickets / 10);
  const share = ({ proven, counted }) => `${percent(proven)} (${percent(counted)} by counting)`;
  console.log(
    `Rate ${base}: does nothing ${share(nothing)}; halves it ${share(half)}; right ${share(right)} in ${right.runs.toFixed(0)} runs`,
  );
});
