import type { Caps } from '../../events/limits.ts';
import type { PhaseResult } from '../../events/ticket.ts';
import { appHold } from '../../machines/breaker.ts';
import type { State } from '../../machines/state.ts';
import type { TicketContext } from '../../machines/ticket/context.ts';
import { attemptId } from '../../machines/ticket/context.ts';
import type { WorkState } from '../../machines/ticket/phases.ts';
import { owesWork } from '../../machines/ticket/phases.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { Step, Workflow } from '../steps/step.ts';
import type { Need } from './define-phase.ts';
import type { TicketJob } from './deps.ts';
import type { Position } from './holds.ts';
import { agentHoldOf, holdsClearedBy, holdsOn } from './holds.ts';
import { isModelPhase, phases } from './phases.ts';

/** The configuration, as far as running a ticket's step goes. */
export interface StepSettings extends Pick<Step<TicketContext>, 'mayWrite'> {
  caps: Caps;
  /** The pinned model of a phase that has an agent. */
  model(name: WorkState): string | null;
  /** Whose models a phase's agent asks, or null if that is the usual agent's maker. */
  maker?(name: string): string | null;
  /** How long a step may take, all told. */
  allowedMs(name: WorkState): number;
  isInstallingBase?(slot: number): boolean;
  perform(name: WorkState, job: TicketJob): Promise<PhaseResult>;
}

/** One worker's hold on one ticket. */
interface Claim {
  id: string;
  worker: string;
  lease: number;
  slot: number;
}

const positionOf = ({ state, context: { app, environment, publication } }: State<TicketContext>): Position => ({
  state,
  app,
  environment,
  pullRequest: publication?.pullRequest?.url ?? null,
});

const allowanceFor = (needs: Need[]) =>
  needs.includes('agent') ? 'run' : (needs.find((need) => need === 'write' || need === 'closing write') ?? null);

export function ticketWorkflow(
  { runtime, currentSettings }: { runtime: Runtime; currentSettings(): Promise<StepSettings> },
  { id, worker, lease, slot }: Claim,
): Workflow<TicketContext> {
  return {
    id,
    noun: 'ticket',
    load: () => runtime.load('issue', id),
    send: (event) => runtime.send('issue', id, event),
    owns: ({ owner }) => owner?.worker === worker && owner.lease === lease,
    attempt: (context) => ({
      generation: context.generation,
      attempt: attemptId(context),
      attemptsMax: context.bounds.attemptsMax,
    }),
    waitsFor: (state, breaker) => holdsOn(positionOf(state), breaker),
    logFields: ({ ticket }) => ({ ticket: ticket.key }),
    async stepFor(ticket, { holds }) {
      const { state, context } = ticket;
      if (!owesWork(state)) throw new Error(`A ticket that is ${state} owes no work.`);
      // Whether a parked environment has recovered is for code to find out, before any agent is paid to.
      const isProbe = isModelPhase(state) && phases[state].needs.includes('app') && appHold(context) in holds;
      const { name, needs, timeoutError } = isProbe ? phases.prepare : phases[state];
      const settings = await currentSettings();
      const agentHold = agentHoldOf(name, (phase) => settings.maker?.(phase) ?? null);
      return {
        isProbe,
        agentHold,
        mayWrite: settings.mayWrite,
        allowance: allowanceFor(needs),
        caps: settings.caps,
        model: isModelPhase(name) ? settings.model(name) : null,
        allowedMs: settings.allowedMs(name),
        clears: holdsClearedBy(needs, positionOf(ticket), agentHold.key),
        // Any phase may have to install its base, on another worker or after the base has moved.
        timeoutError: () =>
          (settings.isInstallingBase?.(slot) ? phases.prepare.timeoutError : timeoutError)?.(
            context,
            runtime.clock.now(),
          ),
        perform: (job) => settings.perform(name, { ...job, slot }),
      };
    },
  };
}
