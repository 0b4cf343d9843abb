export interface Clock {
  now(): number;
  /** Calls back once. The result cancels it. */
  after(ms: number, callback: () => void): () => void;
}

const longestTimerMs = 2 ** 31 - 1;

export const systemClock: Clock = {
  now: Date.now,
  after(ms, callback) {
    const timer = setTimeout(callback, Math.min(ms, longestTimerMs));
    return () => clearTimeout(timer);
  },
};

/** What a loop sleeps on. A ring while the loop is awake ends its next sleep at once, so none is missed. */
export class Alarm {
  readonly #clock: Clock;
  #rung = false;
  #wake: (() => void) | null = null;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  readonly ring = () => {
    this.#rung = true;
    this.#wake?.();
  };

  /** Resolves on a ring, after `ms`, or when `signal` aborts. */
  async sleep(ms: number, signal: AbortSignal) {
    if (!this.#rung && !signal.aborted) {
      let cancel: (() => void) | undefined;
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
        signal.addEventListener('abort', this.ring);
        if (ms !== Infinity) cancel = this.#clock.after(ms, resolve);
      });
      cancel?.();
      signal.removeEventListener('abort', this.ring);
    }
    this.#rung = false;
  }
}

/** Gives `work` a while to end by itself once `signal` has aborted, and then goes on without it. */
export function unlessStuck<Result>(clock: Clock, graceMs: number, signal: AbortSignal, work: Promise<Result>) {
  let cancel: (() => void) | undefined;
  let countDown = () => {};
  const stuck = new Promise<never>((_, reject) => {
    countDown = () => {
      cancel = clock.after(graceMs, () => reject(signal.reason));
    };
  });
  if (signal.aborted) countDown();
  else signal.addEventListener('abort', countDown);
  return Promise.race([work, stuck]).finally(() => {
    cancel?.();
    signal.removeEventListener('abort', countDown);
  });
}

export const sleep = (clock: Clock, ms: number, signal: AbortSignal) => new Alarm(clock).sleep(ms, signal);
