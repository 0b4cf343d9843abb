import { Trouble, UsageError } from '../../adapters/errors.ts';
import { auditorId } from '../../events/audit.ts';
import { limits } from '../../events/limits.ts';
import { phases } from '../../machines/phases.ts';
import { renderPrompt } from '../agent/prompts.ts';
import type { AgentRequest } from '../agent/runner.ts';
import { OverBudget } from '../worker/job.ts';
import type { Desk, Task } from './desk.ts';

type Request<Result> = Pick<AgentRequest<Result>, 'schema' | 'inputs'> &
  Partial<Pick<AgentRequest<Result>, 'workplace' | 'tools' | 'timeoutMs'>>;

/** The runner, or why there is none. */
export const agentOf = (desk: Desk) =>
  desk.agent().catch((error) => {
    if (error instanceof UsageError) return new Trouble({ kind: 'permanent' }, `There is no model. ${error.message}`);
    throw error;
  });

/** One fresh agent, briefed by `prompts/audit/<name>.md`. No team's override reaches these prompts. */
export async function consult<Result>(desk: Desk, task: Task, name: string, request: Request<Result>) {
  const agent = await agentOf(desk);
  if (agent instanceof Trouble) throw agent;
  const { context, dossier, signal, budgetUsd, meter } = task;
  const checkout = request.workplace ? null : await desk.agentCheckout(signal);
  const running = agent.run({
    phase: `audit-${name}`,
    ticketKey: auditorId,
    round: name === 'implement' ? context.improvement.refusals + 1 : 1,
    prompt: renderPrompt(`audit/${name}`, {
      problem: context.complaint,
      charsMax: limits.auditProseCharsMax,
      proposalsMax: limits.auditProposalsMax,
    }),
    tools: phases.triage.tools,
    workplace: checkout?.launch ?? {},
    timeoutMs: limits.auditRunMs,
    ...request,
    budgetUsd,
    onCost: meter,
    signal,
  });
  const outcome = await running.finally(() => checkout?.dispose());
  const record = { 'prompt.md': Buffer.from(outcome.prompt), 'transcript.jsonl': Buffer.from(outcome.transcript) };
  await dossier.add(`runs/${context.step}-${name}`, record);
  if ('trouble' in outcome) throw outcome.overBudget ? new OverBudget(outcome.trouble.message) : outcome.trouble;
  return outcome.result;
}
