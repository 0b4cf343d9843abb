import type { Forge } from '../../adapters/forges/forge.ts';
import type { Tracker } from '../../adapters/trackers/tracker.ts';
import type { Sandbox } from '../../apps/sandbox/sandbox.ts';
import type { Slot } from '../../apps/workspace/slot.ts';
import type { ArtifactStore } from '../../events/artifacts.ts';
import type { Ticket } from '../../events/ticket.ts';
import type { Repository } from '../../lib/git/repository.ts';
import type { TicketContext } from '../../machines/ticket/context.ts';
import type { Board } from '../../projections/board.ts';
import type { Prover } from '../../proof/prover.ts';
import type { AgentRunner } from '../agent/runner.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { Settings } from '../settings.ts';
import type { Job } from '../steps/step.ts';
import type { Background } from './background.ts';

export type TrackerClient = Pick<Tracker, 'look' | 'checkAccess' | 'read' | 'mark' | 'comment'>;

/** Everything that phases work with. */
export interface PhaseDeps {
  runtime: Runtime;
  artifactStore: ArtifactStore;
  settings: Settings;
  trackerFor(ticket: Ticket): TrackerClient;
  forge: Forge;
  repository: Repository;
  sandbox: Sandbox;
  slot(index: number): Slot;
  background(slot: number): Background;
  prover: Prover;
  agent: AgentRunner;
  board(): Promise<Board>;
  /** Puts a ticket's evidence where people on this machine can open it. */
  showEvidence(job: Pick<TicketJob, 'context' | 'artifacts'>): Promise<unknown>;
}

/** What it takes to run the app, with no model. */
export type AppDeps = Omit<PhaseDeps, 'agent'>;

export type TicketJob = Job<TicketContext> & { slot: number };

/** What it takes to know which code a job is about. */
export type Subject = Pick<TicketJob, 'context' | 'artifacts' | 'slot' | 'signal' | 'live'>;

/** What the machine's routing guarantees to be there by now. */
export function known<Value>(value: Value | null | undefined, what: string): Value {
  if (value === null || value === undefined) throw new Error(`The ticket has no ${what} yet.`);
  return value;
}
