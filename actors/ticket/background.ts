import type { Slot } from '../../apps/workspace/slot.ts';
import { untilAborted, within } from '../../lib/signals.ts';
import type { TicketContext } from '../../machines/ticket/context.ts';
import type { Bisection } from '../../proof/bisect/bisect.ts';
import type { Validation } from '../../proof/prover.ts';
import type { Reach } from '../../proof/reach/reach.ts';

/** Work that one step starts and a later one collects. It lives in this process, so whoever finds none starts it anew. */
class Task<Result> {
  readonly #subjectOf: (context: TicketContext) => string;
  #current?: { subject: string; controller: AbortController; result: Promise<Result>; hasEnded: boolean };

  /** `subjectOf` names all that the result depends on. */
  constructor(subjectOf: (context: TicketContext) => string) {
    this.#subjectOf = subjectOf;
  }

  get hasEnded() {
    return this.#current?.hasEnded ?? false;
  }

  /** Does nothing if it has been started already. */
  start(context: TicketContext, work: (signal: AbortSignal) => Promise<Result>) {
    if (this.#current) return;
    const controller = new AbortController();
    const current = { subject: this.#subjectOf(context), controller, result: work(controller.signal), hasEnded: false };
    const noteEnd = () => Object.assign(current, { hasEnded: true });
    current.result.then(noteEnd, noteEnd);
    this.#current = current;
  }

  /** Resolves when it has ended, or after `patienceMs`. It goes on even if `signal` aborts. */
  wait(signal: AbortSignal, patienceMs?: number) {
    const ended = Promise.allSettled([this.#current?.result]);
    if (patienceMs === undefined) return untilAborted(ended, signal);
    return within(patienceMs, signal, (limited) => untilAborted(ended, limited).catch(() => {}));
  }

  /** Aborts it if it has not ended, and gives its result once its processes are gone. It can then be started again. */
  async take() {
    const current = this.#current;
    this.#current = undefined;
    if (!current?.hasEnded) current?.controller.abort();
    return current?.result;
  }

  /** Forgets it, unless it is about the ticket as that now stands. */
  async dropIfStale(context?: TicketContext) {
    if (!context || this.#current?.subject !== this.#subjectOf(context)) await this.take().catch(() => {});
  }
}

const fixOf = ({ spec, base, candidate }: TicketContext) => `${spec} ${base} ${candidate}`;

/** What goes on beside the steps of the ticket that has a slot. */
export function openBackground(spareSlot: Slot) {
  const tasks = {
    bisect: new Task<Bisection>(({ spec }) => `${spec}`),
    reach: new Task<Reach>(fixOf),
    validation: new Task<Validation>(fixOf),
  };
  const dropStale = async (context?: TicketContext) =>
    void (await Promise.all(Object.values(tasks).map((task) => task.dropIfStale(context))));
  return {
    ...tasks,
    spareSlot,
    dropStale,
    /** For when the ticket leaves the slot. */
    end: () => dropStale().then(() => spareSlot.reset()),
  };
}

export type Background = ReturnType<typeof openBackground>;
