import { availableParallelism } from 'node:os';
import pLimit from 'p-limit';
import { proofLimits } from '../limits.ts';

/** Shares the cores among all of a process's runs, in the order in which they ask. */
export function createScheduler(cores = availableParallelism()) {
  const starting = pLimit(cores);
  const running = pLimit(cores * proofLimits.runsPerCoreMax);
  let everything: Promise<unknown> = Promise.resolve();
  let lastAlone = everything;
  const unfinished = new Set<Promise<unknown>>();

  function after<T>(turn: Promise<unknown>, work: () => Promise<T>) {
    const result = turn.then(work);
    const ended: Promise<unknown> = Promise.allSettled([result]).then(() => unfinished.delete(ended));
    unfinished.add(ended);
    everything = Promise.allSettled([everything, result]).then(() => {});
    return result;
  }

  return {
    /** Loading Playwright and a browser keeps one core busy. */
    start: <T>(work: () => Promise<T>) => after(lastAlone, () => starting(work)),
    /** A test mostly waits. */
    run: <T>(work: () => Promise<T>) => after(lastAlone, () => running(work)),
    /** Resolves once most cores are free, for work that nobody is waiting for. */
    async waitForRoom() {
      while (unfinished.size >= cores / 2) await Promise.race(unfinished);
    },
    /** Nothing else starts or runs meanwhile. */
    runAlone<T>(work: () => Promise<T>) {
      const result = after(everything, work);
      lastAlone = everything;
      return result;
    },
  };
}
