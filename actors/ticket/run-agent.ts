import type { z } from 'zod';
import { collectOutput } from '../../apps/sandbox/output.ts';
import type { Checkout } from '../../apps/workspace/slot.ts';
import { ClassifiedError } from '../../lib/errors.ts';
import type { Files } from '../../lib/files.ts';
import { isTrace, isVideo } from '../../lib/files.ts';
import { findSecret } from '../../lib/secret-scan.ts';
import type { WorkState } from '../../machines/ticket/phases.ts';
import type { SpecCommandOptions } from '../../proof/prover.ts';
import { renderPrompt } from '../agent/prompts.ts';
import { OverBudget } from '../steps/step.ts';
import { fetchFoundation, rebuildCandidate } from './candidate.ts';
import type { PhaseDeps, TicketJob } from './deps.ts';
import { watchAgent } from './live.ts';
import { promptValues } from './prompt-values.ts';
import { openRunContext, type TicketRunContext } from './run-context.ts';
import { scrubbed } from './scrub.ts';

interface AgentPhase<Result> {
  name: WorkState;
  reads: string[];
  schema: z.ZodType<Result>;
  /** Whether its checkout has what `setup` makes. */
  installed: boolean;
}

export interface AgentAnswer<Result> {
  result: Result;
  /** Its `result.json` and its specs. */
  files: Files;
  runContext: TicketRunContext;
}

export interface AgentOptions<Result> {
  /** The commit that the agent works in. By default the candidate or, before there is one, what the fix builds on. */
  commit?: string;
  /** Whether it may edit files, and not only write new ones. */
  edits?: boolean;
  /** Applied to the working copy first. */
  patch?: Buffer;
  /** Gives it `run-spec` and `browser`, which serve the base unless this names something else. */
  runSpec?: Pick<SpecCommandOptions, 'candidate' | 'commitFor' | 'experimentsOn' | 'otherApps'>;
  requiredFiles?(result: Result): string[];
  /** Called with the working copy after a complete run, before it is thrown away. */
  readChanges?(checkout: Checkout, runContext: TicketRunContext): Promise<void>;
}

/** No model can watch video or a trace, and an earlier phase's conversation is not its business. */
const isForModels = (path: string) =>
  !isVideo(path) && !isTrace(path) && !/\/(prompt\.md|transcript\.jsonl)$/.test(path);

/** What an agent leaves in its output folder must not pass for our own evidence. */
const isKept = (name: string) => name === 'result.json' || name.endsWith('.spec.ts');

async function patchWorkingCopy({ sandbox }: PhaseDeps, { launch }: Checkout, patch: Buffer, signal: AbortSignal) {
  const git = await sandbox.start({
    ...launch,
    command: ['git', 'apply', '--whitespace=nowarn'],
    stdin: patch,
    signal,
  });
  const output = collectOutput(git);
  if ((await git.exited) !== 0) throw new Error(`The changes so far could not be applied: ${output.text()}`);
}

async function ask<Result>(
  deps: PhaseDeps,
  job: TicketJob,
  { name, reads, schema }: AgentPhase<Result>,
  runContext: TicketRunContext,
  checkout: Checkout,
  options: AgentOptions<Result>,
) {
  const { artifacts, context, signal } = job;
  const files = await artifacts.files(reads.flatMap((folder) => artifacts.paths(folder)).filter(isForModels));
  const values = await promptValues(deps, job, runContext, { phase: name, inputs: Object.keys(files) });
  const commands = options.runSpec && (await deps.prover.offerSpecCommand({ ...runContext, ...options.runSpec }));
  try {
    return await deps.agent.run({
      phase: name,
      ticketKey: context.ticket.key,
      round: values.round,
      prompt: renderPrompt(name, values, deps.settings.prompts),
      inputs: files,
      schema,
      requiredFiles: options.requiredFiles,
      edits: options.edits ?? false,
      workplace: checkout.launch,
      commands,
      timeoutMs: deps.settings.budgetMs(name),
      budgetUsd: job.budgetUsd,
      onCost: job.meter,
      ...watchAgent(deps, job),
      signal,
    });
  } finally {
    await commands?.dispose();
  }
}

/** A fresh agent with its phase's prompt, the folders that the phase reads, and a throwaway checkout. */
export async function runAgent<Result>(
  deps: PhaseDeps,
  job: TicketJob,
  phase: AgentPhase<Result>,
  options: AgentOptions<Result> = {},
): Promise<AgentAnswer<Result>> {
  const runContext = await openRunContext(deps, job);
  const commit = options.commit ?? (await (job.context.candidate ? rebuildCandidate : fetchFoundation)(deps, job));
  const checkout = await runContext.slot.checkout(commit, {
    installed: phase.installed,
    forEditing: true,
    signal: job.signal,
  });
  try {
    if (options.patch?.length) await patchWorkingCopy(deps, checkout, options.patch, job.signal);
    const outcome = await ask(deps, job, phase, runContext, checkout, options);
    job.meter(outcome.costUsd);

    const record = scrubbed(deps, {
      'prompt.md': Buffer.from(outcome.prompt),
      'transcript.jsonl': Buffer.from(outcome.transcript),
    });
    if ('failure' in outcome) {
      const invalid = outcome.invalidResult && scrubbed(deps, { 'invalid-result.json': outcome.invalidResult });
      await job.artifacts.replace('failure', { ...record, ...invalid });
      throw outcome.overBudget ? new OverBudget(outcome.failure.message) : outcome.failure;
    }
    const kept = Object.entries(outcome.files).filter(([file]) => isKept(file));
    for (const [file, content] of kept) {
      // A spec is published as it is, and would no longer run with a secret cut out of it.
      const secret = file !== 'result.json' && (await findSecret(String(content), deps.settings.secrets));
      if (secret) throw new ClassifiedError({ kind: 'retryable' }, `${file} contains ${secret}.`);
    }
    await options.readChanges?.(checkout, runContext);
    const files = scrubbed(deps, Object.fromEntries(kept));
    await job.artifacts.replace(phase.name, { ...files, ...record });
    return { result: outcome.result, files, runContext };
  } finally {
    await checkout.dispose();
  }
}
