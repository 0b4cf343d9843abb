import type { z } from 'zod';
import { Trouble } from '../../adapters/errors.ts';
import { tailOf } from '../../adapters/sandbox/output.ts';
import type { Checkout } from '../../adapters/workspace/slot.ts';
import { isVideo } from '../../events/files.ts';
import { type ModelPhaseName, type ModelResult, resultSchemas } from '../../events/results.ts';
import { phaseNames, phases } from '../../machines/phases.ts';
import { renderPrompt, type TicketValues } from '../agent/prompts.ts';
import { inFull } from '../checks/run-checks.ts';
import type { SpecCommandOptions } from '../proof/prover.ts';
import { type Job, OverBudget } from '../worker/job.ts';
import { candidateOf, foundationOf } from './candidate.ts';
import { secretIn } from './candidate-rules.ts';
import type { Kit } from './kit.ts';
import { scrubbed } from './scrub.ts';
import { otherAppsOf, stageOf, type TicketStage } from './stage.ts';

interface Options<Name extends ModelPhaseName> {
  /** The commit that the agent works in. By default, what the fix builds on. */
  commit?: string;
  /** The agent works in the candidate, unless `commit` names another. */
  withFix?: boolean;
  /** Applied to the working copy first. */
  patch?: Buffer;
  /** What its `run-spec` runs on, if not the base. */
  specsRunOn?: Pick<SpecCommandOptions, 'candidate' | 'commitFor' | 'otherApps'>;
  requiredFiles?(result: ModelResult<Name>): string[];
  /** For a phase that may write the tree: called with the working copy after a complete run, before it is thrown away. */
  harvest?(checkout: Checkout, stage: TicketStage): Promise<void>;
}

/** No model can watch video, and an earlier phase's conversation is not its business. */
const isForModels = (path: string) => !isVideo(path) && !/\/(prompt\.md|transcript\.jsonl)$/.test(path);

/** What an agent leaves in its output folder must not pass for our own evidence. */
const isKept = (name: string) => name === 'result.json' || name.endsWith('.spec.ts');

async function valuesFor(kit: Kit, { context, dossier }: Job, { base, app }: TicketStage): Promise<TicketValues> {
  const { repository, settings } = kit;
  const [agents, claude] = await Promise.all(['AGENTS.md', 'CLAUDE.md'].map((path) => repository.readFile(base, path)));
  // One is often only a pointer to the other.
  const guidance = [...new Set([agents, claude].filter(Boolean).map(String))].join('\n\n');
  return {
    ticket: (await dossier.require('collect/ticket.md')).toString(),
    problem: [context.feedback, context.complaint].filter(Boolean).join('\n\n') || null,
    round: Math.max(context.round, 1),
    hasSpec: context.spec !== null,
    guidance: guidance || null,
    otherApps:
      otherAppsOf(kit, app)
        .map(({ name }) => name)
        .join(', ') || null,
    checks: settings.checks.map((check) => inFull(check).run),
  };
}

async function patchWorkingCopy({ sandbox }: Kit, { launch }: Checkout, patch: Buffer, signal: AbortSignal) {
  const git = await sandbox.start({
    ...launch,
    command: ['git', 'apply', '--whitespace=nowarn'],
    stdin: patch,
    signal,
  });
  const output = tailOf(git);
  if ((await git.exited) !== 0) throw new Error(`The pull request's changes could not be applied: ${output.text()}`);
}

async function ask<Name extends ModelPhaseName>(
  kit: Kit,
  job: Job,
  name: Name,
  stage: TicketStage,
  checkout: Checkout,
  options: Options<Name>,
) {
  const { dossier, context, signal } = job;
  const { inputs, tools, runsSpecs } = phases[name];
  const [values, files] = await Promise.all([
    valuesFor(kit, job, stage),
    dossier.files(inputs.flatMap((folder) => dossier.paths(folder)).filter(isForModels)),
  ]);
  const commands = runsSpecs ? await kit.prover.offerSpecCommand({ ...stage, ...options.specsRunOn }) : undefined;
  try {
    return await kit.agent.run({
      phase: name,
      ticketKey: context.ticket.key,
      round: values.round,
      prompt: renderPrompt(name, values, kit.settings.prompts),
      inputs: files,
      schema: resultSchemas[name] as unknown as z.ZodType<ModelResult<Name>>,
      requiredFiles: options.requiredFiles,
      tools,
      workplace: checkout.launch,
      commands,
      timeoutMs: kit.settings.budgetMs(name),
      budgetUsd: job.budgetUsd,
      onCost: job.meter,
      signal,
    });
  } finally {
    await commands?.dispose();
  }
}

/** One model phase: a fresh agent with its prompt, the inputs that `phases.json` names, and a throwaway checkout. */
export async function consult<Name extends ModelPhaseName>(
  kit: Kit,
  job: Job,
  name: Name,
  options: Options<Name> = {},
) {
  const stage = await stageOf(kit, job);
  const commit = options.commit ?? (await (options.withFix ? candidateOf(kit, job) : foundationOf(kit, job)));
  // Until `prepare` it is not known that the app can be set up, or that the ticket is worth it.
  const installed = phaseNames.indexOf(name) > phaseNames.indexOf('prepare');
  const checkout = await stage.slot.checkout(commit, { installed, signal: job.signal });
  try {
    if (options.patch?.length) await patchWorkingCopy(kit, checkout, options.patch, job.signal);
    const outcome = await ask(kit, job, name, stage, checkout, options);
    job.meter(outcome.costUsd);

    const record = scrubbed(kit, {
      'prompt.md': Buffer.from(outcome.prompt),
      'transcript.jsonl': Buffer.from(outcome.transcript),
    });
    if ('trouble' in outcome) {
      await job.dossier.replace('failure', record);
      throw outcome.overBudget ? new OverBudget(outcome.trouble.message) : outcome.trouble;
    }
    const kept = Object.entries(outcome.files).filter(([file]) => isKept(file));
    for (const [file, content] of kept) {
      // A spec is published as it is, and would no longer run with a secret cut out of it.
      const secret = file !== 'result.json' && secretIn(String(content), kit.settings.secrets);
      if (secret) throw new Trouble({ kind: 'retryable' }, `${file} contains ${secret}.`);
    }
    if (phases[name].writesTree) await options.harvest?.(checkout, stage);
    const files = scrubbed(kit, Object.fromEntries(kept));
    await job.dossier.replace(name, { ...files, ...record });
    return { result: outcome.result, files, stage };
  } finally {
    await checkout.dispose();
  }
}
