import { isDeepStrictEqual } from 'node:util';
import type { AnyStateMachine } from 'xstate';
import { type Entry, eventOf } from '../events/entry.ts';
import { machines } from '../machines/machines.ts';
import { whyUnreadable } from '../machines/readable.ts';
import { initialState, type State, step } from '../machines/step.ts';
import { Board } from './board.ts';

export interface Divergence {
  entry: Entry;
  difference: string;
}

const show = (value: unknown) => JSON.stringify(value) ?? 'nothing';

function differenceOf(recorded: State<unknown>, decided: State<unknown> | null) {
  if (!decided) return `the log took it and went to "${recorded.state}", and today's machine refuses it`;
  if (decided.state !== recorded.state) {
    return `the log went to "${recorded.state}", and today's machine goes to "${decided.state}"`;
  }
  const json = JSON.stringify(decided.context);
  if (json === JSON.stringify(recorded.context)) return null;
  // Only what the log recorded is compared, so a later release may remember more.
  const today: Record<string, unknown> = JSON.parse(json);
  const changed = Object.entries(recorded.context as object).find(
    ([name, was]) => !isDeepStrictEqual(was, today[name]),
  );
  return changed
    ? `the log has ${changed[0]} = ${show(changed[1])}, and today's machine ${show(today[changed[0]])}`
    : null;
}

/** Folds a log through today's machines, with no effects, and notes where they first decide otherwise than it says. */
export class Replay {
  readonly board = new Board();
  divergence: Divergence | null = null;
  readonly #states = new Map<string, State<unknown>>();

  readonly apply = (entry: Entry) => {
    try {
      this.board.apply(entry);
      const difference =
        this.divergence || entry.actor === 'stray' ? null : (whyUnreadable(entry) ?? this.#decide(entry));
      if (difference) this.divergence = { entry, difference };
    } catch (error) {
      this.divergence ??= { entry, difference: `this release fails on it (${error})` };
    }
  };

  #decide(entry: Entry) {
    const machine: AnyStateMachine = machines[entry.actor as keyof typeof machines];
    const key = `${entry.actor}/${entry.id}`;
    const decided = step(machine, this.#states.get(key) ?? initialState(machine), eventOf(entry));
    if (decided) this.#states.set(key, decided);
    return differenceOf(entry, decided);
  }
}
