import {
  type AnyActorScope,
  type AnyStateMachine,
  type ContextFrom,
  createActor,
  type EventFromLogic,
  initialTransition,
} from 'xstate';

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

const scopes = new WeakMap<AnyStateMachine, AnyActorScope>();

/** A scope that performs nothing. XState's own `transition()` makes one for every event, which doubles its cost. */
function inertScopeOf(machine: AnyStateMachine) {
  const known = scopes.get(machine);
  if (known) return known;
  const self = createActor(machine);
  const nothing = () => {};
  const effects = { defer: nothing, logger: nothing, emit: nothing, stopChild: nothing, actionExecutor: nothing };
  const scope = { self, system: self.system, id: '', sessionId: '', ...effects };
  scopes.set(machine, scope);
  return scope;
}

/** The state that an event leads to, or null if the machine does not take it. */
export function step<Machine extends AnyStateMachine>(
  machine: Machine,
  { state, context }: StateOf<Machine>,
  event: EventFromLogic<Machine>,
): StateOf<Machine> | null {
  const before = machine.resolveState({ value: state, context });
  const after = machine.transition(before, event, inertScopeOf(machine));
  return after === before ? null : { state: after.value, context: after.context };
}
