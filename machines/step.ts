import { type AnyStateMachine, type ContextFrom, type EventFromLogic, initialTransition, transition } from 'xstate';

/** All that there is to know of an actor. */
export interface State<Context> {
  state: string;
  context: Context;
}

export type StateOf<Machine extends AnyStateMachine> = State<ContextFrom<Machine>>;

export function initialState<Machine extends AnyStateMachine>(machine: Machine): StateOf<Machine> {
  const [{ value, context }] = initialTransition<AnyStateMachine>(machine);
  return { state: value, context };
}

/** The state that an event leads to, or null if the machine does not take it. */
export function step<Machine extends AnyStateMachine>(
  machine: Machine,
  { state, context }: StateOf<Machine>,
  event: EventFromLogic<Machine>,
): StateOf<Machine> | null {
  const before = machine.resolveState({ value: state, context });
  const [after] = transition<AnyStateMachine>(machine, before, event);
  return after === before ? null : { state: after.value, context: after.context };
}
