import { availableParallelism } from 'node:os';
import { loadSpec } from '../../proof/spec/load.ts';
import type { PhaseDeps, TicketJob } from './deps.ts';
import { ticketLimits } from './limits.ts';
import { checkOn, frozenSpec, validationRequest } from './proving.ts';
import type { TicketRunContext } from './run-context.ts';

/** Whether the checks and the proof's runs can go on at once without disturbing each other. */
async function mayOverlap(deps: PhaseDeps, job: TicketJob, runContext: TicketRunContext) {
  const { spec, flaky } = job.context;
  if (spec === null || deps.settings.checks.length === 0) return false;
  if (availableParallelism() < ticketLimits.besideChecksCoresMin) return false;
  // The checks may write to the app's backend too.
  if (flaky || runContext.app.backend?.hosts.length) return false;
  const loaded = await loadSpec(runContext, await frozenSpec(job));
  return 'timed' in loaded && !loaded.timed;
}

/** Runs the checks. Where cores allow, the runs that `validate` will ask for start beside them. */
export async function checkBesideValidation(
  deps: PhaseDeps,
  job: TicketJob,
  runContext: TicketRunContext,
  candidate: string,
) {
  if (!(await mayOverlap(deps, job, runContext))) return checkOn(deps, job, runContext, candidate);
  const { validation, spareSlot } = deps.background(job.slot);
  const request = await validationRequest(job, runContext, candidate, job.context.flaky);
  // The checks may need a third commit, which in the proof's slot would end the candidate's servers.
  return deps.prover.withPriority(async () => {
    validation.start(job.context, (signal) => deps.prover.validate({ ...request, signal }));
    await spareSlot.setBase(runContext.base);
    return checkOn(deps, job, { ...runContext, slot: spareSlot }, candidate);
  });
}
