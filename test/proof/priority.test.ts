import { once } from 'node:events';
import { setImmediate as settle } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { createPriority } from '../../proof/priority.ts';

const { signal } = new AbortController();

test('a proof breaks advice off, which begins anew once the last proof has ended', async () => {
  const { first, whenIdle } = createPriority();
  let starts = 0;
  const advice = whenIdle({}, signal, async (own) =>
    ++starts === 1 ? once(own, 'abort').then(() => 'spoiled') : 'whole',
  );
  await settle();

  await first(async () => {
    await first(settle);
    await settle();
    expect(starts).toBe(1);
  });

  expect([await advice, starts]).toEqual(['whole', 2]);
});

test('advice takes turns in a slot, and whoever gives up does not wait for its turn', async () => {
  const { whenIdle } = createPriority();
  const [slot, holder, waiter, started] = [{}, new AbortController(), new AbortController(), []];
  const holding = whenIdle(slot, holder.signal, (own) => once(own, 'abort'));
  const waiting = whenIdle(slot, waiter.signal, async () => started.push('same slot'));
  await whenIdle({}, signal, async () => started.push('other slot'));

  waiter.abort(new Error('Enough.'));

  await expect(waiting).rejects.toThrow('Enough.');
  holder.abort();
  await holding;
  await settle();
  expect(started).toEqual(['other slot']);
});
