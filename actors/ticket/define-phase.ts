import { z } from 'zod';
import type { ArtifactTree } from '../../events/artifact-tree.ts';
import type { Findings, PhaseResult } from '../../events/ticket.ts';
import type { TicketContext } from '../../machines/ticket/context.ts';
import type { PhaseName, Verdict, WorkState } from '../../machines/ticket/phases.ts';
import type { PhaseDeps, TicketJob } from './deps.ts';
import type { AgentAnswer, AgentOptions } from './run-agent.ts';
import { runAgent } from './run-agent.ts';

/**
 * What a phase needs. It does not start while any of it is unavailable.
 * - `agent`, `tracker`, `forge`: that service.
 * - `app`: an installed checkout of the app. `server`: it starts the app as well.
 * - `write`, `closing write`: one of the ticket's outside writes. A closing one is allowed a little past the cap.
 * - `pull request`: room under the team's cap on open pull requests.
 * - `disk`: free disk space for a whole ticket.
 */
export type Need =
  'agent' | 'tracker' | 'forge' | 'app' | 'server' | 'write' | 'closing write' | 'pull request' | 'disk';

/** A folder of the ticket's artifacts: a phase's own, the earlier rounds, what reviewers have asked for, or advice from the spec. */
export type Folder = PhaseName | 'rounds' | 'feedback' | 'bisect' | 'reach';

export type Tone = 'good' | 'bad' | 'warn' | 'plain';

/** A phase whose route is `DONE` gives no verdict. */
type Routed<Name extends WorkState> = Exclude<Verdict<Name>, 'DONE'>;

/** Makes the compiler's message name the verdict and its remedy. */
type Unrouted<Verdicts extends string> = { [Each in Verdicts]: { needsARouteIn: 'machines/ticket/routes.ts' } };

interface Definition<
  Name extends WorkState,
  Result,
  File extends string,
  Found extends keyof Findings,
  Returned extends string,
> {
  /** Its state in `machines/ticket/routes.ts`, its folder of artifacts and, with an agent, its file in `prompts/`. */
  name: Name;
  /** One line for the manual and the dashboard. */
  summary: string;
  needs: Need[];
  /** What it does not use, but should not start without. */
  alsoWaitsFor?: Need[];
  /** Its time budget, unless the `minutes` setting gives another. */
  minutes: number;
  /** The folders that its agent is given. */
  reads?: Folder[];
  /** The schema of its `result.json`. An agent is given this as JSON Schema, with the descriptions. */
  result?: z.ZodType<Result>;
  /** The other files in its folder that code reads. */
  files?: File[];
  /** The facts about the ticket that it may set. */
  finds?: Found[];
  /** Every verdict that has a route, with the colour that it is shown in. */
  verdicts: Record<Routed<Name>, Tone> & NoInfer<Unrouted<Exclude<Returned, Routed<Name>>>>;
  /** False drops what a run that fails has written. */
  keepsArtifactsOnFailure?: boolean;
  /** Whose failure it is if the time runs out, where that is not the ticket's. */
  timeoutError?(context: TicketContext, now: number): Error;
  /** `runAgent` starts a fresh agent on this phase's prompt and inputs, and files what it wrote. */
  run(
    deps: PhaseDeps,
    job: TicketJob,
    runAgent: (options?: AgentOptions<NoInfer<Result>>) => Promise<AgentAnswer<NoInfer<Result>>>,
  ): Promise<{ verdict?: Returned; reason?: string; found?: Partial<Pick<Findings, NoInfer<Found>>> }>;
}

/** For the `reason` in an agent's result. */
export const reasonSchema = z.string().describe('Why, in one to three plain sentences that people will read.');

export function definePhase<
  Name extends WorkState,
  Result = never,
  File extends string = never,
  Found extends keyof Findings = never,
  const Returned extends string = never,
>({ run, ...definition }: Definition<Name, Result, File, Found, Returned>) {
  const { name, needs, reads = [], result: schema = z.never() } = definition;
  const agentPhase = { name, reads, schema, installed: needs.includes('app') };
  return {
    ...definition,
    reads,
    schema,
    run: (deps: PhaseDeps, job: TicketJob): Promise<PhaseResult> =>
      run(deps, job, (options) => runAgent(deps, job, agentPhase, options)),
    /** Where one of its files is among the ticket's artifacts. */
    path: (file: File) => `${name}/${file}`,
    /** Null if the phase has not run. */
    readResult: async (artifacts: ArtifactTree): Promise<Result | null> =>
      schema.nullable().parse(await artifacts.result(name)),
  };
}
