import type { HoldKey } from '../../events/resources.ts';
import { appHold, type BreakerContext, isAgentHold } from '../../machines/breaker.ts';
import { owesWork } from '../../machines/ticket/phases.ts';
import type { TicketStatus } from '../../projections/ticket-status.ts';
import type { AgentHold } from '../steps/step.ts';
import type { Need } from './define-phase.ts';
import { isModelPhase, phases } from './phases.ts';

/** Where a ticket stands, as far as holds care. */
export type Position = Pick<TicketStatus, 'state' | 'app' | 'environment' | 'pullRequest'>;

/** The hold for a phase's agent. `makerOf` gives null for the maker of the usual agent. */
export function agentHoldOf(phase: string, makerOf: (phase: string) => string | null): AgentHold {
  const maker = makerOf(phase);
  const all = Object.keys(phases).filter(isModelPhase);
  const served = all.filter((other) => makerOf(other) === maker);
  return { key: maker ? `agent:${maker}` : 'agent', phases: served.length < all.length ? served : undefined };
}

function holdsFor(need: Need, position: Position, agentHolds: HoldKey[]): HoldKey[] {
  if (need === 'agent') return [...agentHolds, 'budget'];
  if (need === 'app' || need === 'server') return [appHold(position)];
  // A follow-up opens none.
  if (need === 'pull request') return position.pullRequest ? [] : ['reviews'];
  return need === 'write' || need === 'closing write' ? [] : [need];
}

/** The holds that keep a ticket's step from starting. Any step may have to read an artifact or fetch a commit. */
export function holdsOn(position: Position, { holds }: BreakerContext): HoldKey[] {
  if (!owesWork(position.state)) return [];
  const { needs, alsoWaitsFor = [] } = phases[position.state];
  // A new ticket waits for the first agent that every ticket meets.
  const phase = isModelPhase(position.state) ? position.state : 'triage';
  const agentHolds = (Object.keys(holds) as HoldKey[]).filter(
    (key) => isAgentHold(key) && (holds[key]?.phases?.includes(phase) ?? true),
  );
  return ['store', 'forge', ...[...needs, ...alsoWaitsFor].flatMap((need) => holdsFor(need, position, agentHolds))];
}

/** The holds that a step's success shows to be over. Having the app's files does not show that it runs. */
export const holdsClearedBy = (needs: Need[], position: Position, agentHold: HoldKey) =>
  needs.filter((need) => need !== 'app').flatMap((need) => holdsFor(need, position, [agentHold]));
