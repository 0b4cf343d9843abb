import { AppStartError } from '../../apps/workspace/slot.ts';
import type { Caps } from '../../events/limits.ts';
import { limits } from '../../events/limits.ts';
import { ClassifiedError } from '../../lib/errors.ts';
import { withoutSecrets } from '../../lib/secrets.ts';
import type { WorkState } from '../../machines/ticket/phases.ts';
import { collectBisect, withIntroducedBy } from './advice.ts';
import type { PhaseDeps, TicketJob } from './deps.ts';
import { newInstance } from './marker.ts';
import { isModelPhase, phases } from './phases.ts';
import { describeStartError, openRunContext, requireHealthyBase } from './run-context.ts';
import type { StepSettings } from './workflow.ts';

/** Where code cannot be set up or served, the base decides whose failure that is: the environment's, or the ticket's. */
async function runPhase(deps: PhaseDeps, name: WorkState, job: TicketJob) {
  const { run, keepsArtifactsOnFailure = true } = phases[name];
  try {
    await deps.background(job.slot).dropStale(job.context);
    await collectBisect(deps, job, name === 'publish' || name === 'announce');
    const result = await run(deps, job);
    return { ...result, found: await withIntroducedBy(job, result.found) };
  } catch (error) {
    if (!keepsArtifactsOnFailure) job.artifacts.revert();
    if (!(error instanceof AppStartError)) throw error;
    await requireHealthyBase(deps, job, await openRunContext(deps, job));
    throw new ClassifiedError({ kind: 'retryable' }, describeStartError(error));
  }
}

/** A ticket of 0.1.0 keeps that release's markers only while it holds a fix that may have been pushed with one. */
const getsInstance = (name: WorkState, { context }: TicketJob) =>
  context.instance === null && (context.proof === null || name === 'publish');

/** The real phases, with these dependencies. */
export const stepSettings = (deps: PhaseDeps, caps: Caps): StepSettings => ({
  caps,
  model: (phase) => deps.agent.modelFor(phase),
  allowedMs: (name) => deps.settings.budgetMs(name) + (isModelPhase(name) ? limits.phaseSlackMs : 0),
  isInstallingBase: (slot) => deps.slot(slot).isInstallingBase(),
  async perform(name, job) {
    // Reasons quote what programs printed, and go on into the log, comments and the chat.
    const scrub = (text: string) => withoutSecrets(text, deps.settings.secrets);
    try {
      const { verdict, reason, found } = await runPhase(deps, name, job);
      return {
        verdict,
        reason: reason && scrub(reason),
        found: getsInstance(name, job) ? { ...found, instance: newInstance() } : found,
      };
    } catch (error) {
      if (error instanceof Error && !job.signal.aborted) error.message = scrub(error.message);
      throw error;
    }
  },
});
