import type { Clock } from '../../actors/runtime/clock.ts';

interface Timer {
  due: number;
  callback(): void;
}

/** Heartbeats, leases and polls are shorter than this. Deadlines and long holds are not. */
export const nearMs = 30_000;

const settle = () => new Promise((resolve) => setImmediate(resolve));

/**
 * A virtual clock. Two weeks of heartbeats would take too long even so, so while nothing happens it can skip to the
 * next distant timer, and near timers move along as if all the beats between had been uneventful.
 */
export class VirtualTime implements Clock {
  /** Time that was lived through. */
  ticks = 0;
  #skipped: number;
  readonly #near: Timer[] = [];
  readonly #far: Timer[] = [];
  #stirredAt = 0;
  #pending = 0;

  constructor(start: number) {
    this.#skipped = start;
  }

  now() {
    return this.#skipped + this.ticks;
  }

  after(ms: number, callback: () => void) {
    const timers = ms <= nearMs ? this.#near : this.#far;
    const timer = { due: (ms <= nearMs ? this.ticks : this.now()) + Math.max(ms, 0), callback };
    timers.splice(timers.findLastIndex(({ due }) => due <= timer.due) + 1, 0, timer);
    return () => {
      const index = timers.indexOf(timer);
      if (index >= 0) timers.splice(index, 1);
    };
  }

  /** Something that takes time in the simulated world, which is not quiet meanwhile. */
  pass(ms: number) {
    const weight = ms <= nearMs ? 1 : 0;
    this.#pending += weight;
    return new Promise<void>((resolve) =>
      this.after(ms, () => {
        this.#pending -= weight;
        this.stir();
        resolve();
      }),
    );
  }

  stir() {
    this.#stirredAt = this.ticks;
  }

  /** Fires timers until nothing but heartbeats has happened for longer than any near timer lasts. */
  async runUntilQuiet() {
    this.stir();
    for (await settle(); ; await settle()) {
      const [near, far] = [this.#near[0]?.due ?? Infinity, (this.#far[0]?.due ?? Infinity) - this.#skipped];
      const due = Math.min(near, far);
      if (this.#pending === 0 && due > this.#stirredAt + nearMs + 1000) return;
      this.ticks = Math.max(this.ticks, due);
      if (far < near) this.stir();
      (far < near ? this.#far : this.#near).shift()?.callback();
    }
  }

  /** Skips to the next distant timer, or by `mostMs`. False if there is nothing to wait for. */
  skip(mostMs = Infinity) {
    const ms = Math.min((this.#far[0]?.due ?? Infinity) - this.now(), mostMs);
    if (ms !== Infinity) this.#skipped += Math.max(ms, 0);
    return ms !== Infinity;
  }
}
