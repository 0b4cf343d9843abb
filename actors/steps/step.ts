import type { Logger } from 'pino';
import type { ArtifactTree } from '../../events/artifact-tree.ts';
import type { Caps } from '../../events/limits.ts';
import type { Allowance, HoldKey, Reservation } from '../../events/resources.ts';
import type { StepEvent } from '../../events/step.ts';
import type { BreakerContext } from '../../machines/breaker.ts';
import type { State } from '../../machines/state.ts';
import type { LiveReport } from './live.ts';

/** What a step's function is given for one run. */
export interface Job<Context> {
  /** The workflow's id in the ledger and the artifact store. */
  id: string;
  context: Context;
  /** Changes to it are kept, even if the step fails. */
  artifacts: ArtifactTree;
  /** Aborts when the workflow moves on, the deadline passes or the process stops. */
  signal: AbortSignal;
  logger: Logger;
  /** For a step with an agent: what that may spend, and where to report the cost so far. */
  budgetUsd: number;
  meter(usd: number): void;
  /** Shows its progress, where anyone can watch. */
  live?: LiveReport;
  /** Runs an outside write, unless this process has lost the step. */
  write<Result>(act: () => Promise<Result>): Promise<Result>;
}

/** What is held when a step's agent meets an outage or a limit. Without `phases`, that is every agent's step. */
export interface AgentHold {
  key: HoldKey;
  phases?: string[];
}

/** The piece of work that a workflow's present state owes. */
export interface Step<Context> {
  /** What the ledger must grant first. `run` is an agent's. */
  allowance: Allowance | null;
  caps: Caps;
  /** The pinned model, for the record. */
  model: string | null;
  agentHold?: AgentHold;
  allowedMs: number;
  /** The holds that its success shows to be over. */
  clears: HoldKey[];
  /** It only finds out whether the real step can run, so its result is not recorded. */
  isProbe?: boolean;
  /** Whose failure it is if the time runs out, where that is not the workflow's own. */
  timeoutError?(): Error | undefined;
  /** Asked before each outside write. On a no, the step ends at no cost and is run anew, as after a restart. */
  mayWrite?(): Promise<boolean>;
  /** Gives the fields of its `phase.completed`. Any error but `ClassifiedError` and `MustWait` is a retryable failure. */
  perform(job: Job<Context>): Promise<object & { verdict?: string; reason?: string }>;
}

/** One actor whose states owe steps, as the step runner sees it: a ticket, or the auditor. */
export interface Workflow<Context extends { step: number; artifacts: string | null }> {
  id: string;
  /** What messages call it, after "the". */
  noun: string;
  load(): Promise<State<Context>>;
  send(event: StepEvent): Promise<State<Context>>;
  /** Whether the present step is this process's to run. */
  owns(context: Context): boolean;
  /** The attempt that the ledger charges. Each generation has fresh allowances. */
  attempt(context: Context): Pick<Reservation, 'generation' | 'attempt'> & { attemptsMax: number };
  /** The holds that keep its step from starting. */
  waitsFor(state: State<Context>, breaker: BreakerContext): HoldKey[];
  stepFor(state: State<Context>, breaker: BreakerContext): Promise<Step<Context>>;
  /** What each log line about it carries. */
  logFields(context: Context): object;
}

/** The agent's dollar budget ended its run. */
export class OverBudget extends Error {}
