import { expect, test } from 'vitest';
import { makeFleet } from '../drills/fleet.ts';
import { hasNamespaces } from '../drills/network.ts';

test.skipIf(!hasNamespaces).for([1, 2, 3])("how soon a killed worker's ticket moves, run %i", async () => {
  const fleet = await makeFleet();
  const { serve, worker, bug } = await fleet.withBusyWorker();

  const killedAt = Date.now();
  worker.child.kill('SIGKILL');
  bug.release();

  const { history, owners } = await fleet.expectOneEnd(bug);
  expect(owners).toEqual([worker.name, serve.name]);
  const claimedAt = Date.parse(history.findLast(({ type }) => type === 'claimed').at);
  console.log(`Claimed on another host ${((claimedAt - killedAt) / 1000).toFixed(1)} s after the kill (target: 15 s)`);
});
