import { EventEmitter, once } from 'node:events';
import pLimit, { type LimitFunction } from 'p-limit';
import type { Slot } from '../apps/workspace/slot.ts';

/** Lets proofs go before the runs that only give advice, among all of a process's tickets. */
export function createPriority() {
  const events = new EventEmitter().setMaxListeners(0);
  const turns = new WeakMap<Slot, LimitFunction>();
  let proofs = 0;
  let interruption = new AbortController();

  async function untilUndisturbed<T>(signal: AbortSignal, work: (signal: AbortSignal) => Promise<T>) {
    for (;;) {
      while (proofs > 0) await once(events, 'idle', { signal });
      signal.throwIfAborted();
      const interrupted = interruption.signal;
      const result = work(AbortSignal.any([signal, interrupted]));
      await result.catch(() => {});
      if (!interrupted.aborted) return result;
    }
  }

  return {
    /** Breaks off the advice that is under way, and lets none start until `work` has ended. */
    async first<T>(work: () => Promise<T>) {
      proofs++;
      interruption.abort();
      try {
        return await work();
      } finally {
        if (--proofs === 0) {
          interruption = new AbortController();
          events.emit('idle');
        }
      }
    },

    /** Does `work` while no proof runs and no other advice has the slot. It begins anew if a proof breaks it off. */
    whenIdle<T>(slot: Slot, signal: AbortSignal, work: (signal: AbortSignal) => Promise<T>) {
      const inTurn = turns.get(slot) ?? pLimit(1);
      turns.set(slot, inTurn);
      return new Promise<T>((resolve, reject) => {
        // Whoever gives up while another has the slot need not wait for that.
        const leave = () => reject(signal.reason);
        signal.throwIfAborted();
        signal.addEventListener('abort', leave);
        inTurn(() => {
          signal.removeEventListener('abort', leave);
          return untilUndisturbed(signal, work);
        }).then(resolve, reject);
      });
    },
  };
}

export type Priority = ReturnType<typeof createPriority>;
