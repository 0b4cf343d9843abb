import { expect, test, vi } from 'vitest';
import { Alarm, systemClock } from '../../../actors/runtime/clock.ts';
import { loop } from '../../../actors/runtime/loop.ts';
import { Runtime } from '../../../actors/runtime/runtime.ts';
import { MemoryLog } from '../../simulation/memory.ts';
import { loggerInto } from '../../simulation/process.ts';
import { VirtualTime } from '../../simulation/time.ts';

const on = (log: MemoryLog) => new Runtime(log, systemClock, loggerInto([]));

test('of processes that race for one actor, each is judged by what the others did', async () => {
  const log = new MemoryLog();
  await on(log).send('slots', 'one', { type: 'opened', size: 2 });
  const results = await Promise.all(
    [...'abcd'].map((ticket) => on(log).send('slots', 'one', { type: 'leased', ticket })),
  );
  expect(results.filter(({ taken }) => taken)).toHaveLength(2);
  expect(log.entries).toHaveLength(3);
});

test('an event is never refused on the strength of a remembered state', async () => {
  const log = new MemoryLog();
  const [ours, theirs] = [on(log), on(log)];
  await ours.send('breaker', 'shared', { type: 'paused' });
  await theirs.send('breaker', 'shared', { type: 'resumed' });
  expect((await ours.send('breaker', 'shared', { type: 'paused' })).taken).toBe(true);
});

test('a send that fails does not hold up the next', async () => {
  const log = new MemoryLog();
  vi.spyOn(log, 'append').mockRejectedValueOnce(new Error('Lost.'));
  const runtime = on(log);
  const sends = [1, 2].map(() => runtime.send('breaker', 'shared', { type: 'paused' }));
  expect(await Promise.allSettled(sends)).toMatchObject([{ status: 'rejected' }, { value: { taken: true } }]);
});

test('a ring while nobody sleeps ends the next sleep, and only that', async () => {
  const time = new VirtualTime(0);
  const [alarm, { signal }] = [new Alarm(time), new AbortController()];
  const sleeping = async () => [
    await alarm.sleep(500, signal).then(() => time.now()),
    await alarm.sleep(500, signal).then(() => time.now()),
  ];
  alarm.ring();
  expect((await Promise.all([sleeping(), time.runUntilQuiet()]))[0]).toEqual([0, 500]);
});

test('a loop that keeps failing waits twice as long each time', async () => {
  const [clock, errors, times] = [new VirtualTime(0), [] as string[], [] as number[]];
  void loop({ clock, logger: loggerInto(errors) }, { name: 'poll', signal: new AbortController().signal }, async () => {
    times.push(clock.now());
    throw new Error('No luck.');
  });
  await clock.runUntilQuiet();
  expect(times.slice(0, 5)).toEqual([0, 1000, 3000, 7000, 15_000]);
  expect(errors[0]).toBe('The poll will try again: No luck.');
});
