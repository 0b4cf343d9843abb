import { expect, test } from 'vitest';
import { untilIdle } from '../../../actors/leader/idle.ts';
import { hour, second } from '../../simulation/scenario.ts';
import { outcomesOf, quirky, worldWith } from '../../simulation/story.ts';

test('a limit that ends after the time allowed is not waited out', async () => {
  const world = worldWith({});
  const start = world.time.now();
  world.outside.failures.set('agent', { kind: 'limit', until: start + 2 * hour });
  const whenIdle = new Promise<number>((resolve) => {
    world.time.after(1, async () => {
      const { signal } = new AbortController();
      await untilIdle(world.runtime, { board: world.board, takes: () => true, signal, by: start + hour });
      resolve(world.time.now());
    });
  });
  await world.play();
  expect(await whenIdle).toBeLessThan(start + hour);
});

test.each([
  ['a question', 'nothing', 'limit', 'NEEDS_INFO', 'waiting'],
  ['a limit with a known end', 'agent', 'limit', 'BUG', 'published'],
  ['an outage', 'forge', 'outage', 'BUG', 'published'],
  ['a parked environment', 'app:shop', 'outage', 'BUG', null],
  ['an open breaker', 'agent', 'fatal', 'BUG', null],
] as const)('%s is waited out only if it needs no person', async (_, what, kind, verdict, outcome) => {
  const world = worldWith({ tickets: [{ phaseMs: 3 * second, ...quirky('triage', verdict) }] });
  world.outside.failures.set(what, { kind, until: world.time.now() + hour });
  const whenIdle = new Promise((resolve) => {
    world.time.after(1, async () => {
      await untilIdle(world.runtime, { board: world.board, takes: () => true, signal: new AbortController().signal });
      resolve(outcomesOf(world));
    });
  });
  await world.play();
  expect(await whenIdle).toEqual([outcome]);
});
