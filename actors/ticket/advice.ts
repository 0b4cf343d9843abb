// The bisect and the reach of the proof run in the slot's spare, beside the phases in which a model thinks.
import type { ArtifactTree } from '../../events/artifact-tree.ts';
import type { PhaseResult } from '../../events/ticket.ts';
import { jsonFile } from '../../lib/files.ts';
import { shorten } from '../../lib/text.ts';
import type { AdviceRequest } from '../../proof/advice.ts';
import { type Bisection, bisectSchema } from '../../proof/bisect/bisect.ts';
import { runsNeeded } from '../../proof/judge/series.ts';
import { reachSchema } from '../../proof/reach/reach.ts';
import { proofRecordSchema } from '../../proof/record.ts';
import { mayKeepServers } from '../../proof/warm-servers.ts';
import { rebuildCandidate } from './candidate.ts';
import { known, type PhaseDeps, type TicketJob } from './deps.ts';
import { ticketLimits } from './limits.ts';
import { frozenSpec, readConfirmation } from './proving.ts';
import { openRunContext, targetOf } from './run-context.ts';
import { scrubbed } from './scrub.ts';

const readBisection = async (artifacts: ArtifactTree) =>
  bisectSchema.nullable().parse(await artifacts.result('bisect'));

/** The commit that brought the bug, and how that is known. Too few runs were made of a spec that has since proved flaky. */
export async function readIntroduction({ artifacts, context }: Pick<TicketJob, 'artifacts' | 'context'>) {
  const bisection = context.spec === null ? null : await readBisection(artifacts);
  if (!bisection?.commit) return null;
  const { commit, runs, reason } = bisection;
  const passes = runs.filter((run) => run.commit === commit.parent).length;
  const comesAndGoes = proofRecordSchema.nullable().parse(await artifacts.result('validate'))?.intermittent;
  return passes >= runsNeeded(context.flaky) && !comesAndGoes ? { ...commit, reason } : null;
}

export const readReach = async (artifacts: ArtifactTree) =>
  reachSchema.nullable().parse(await artifacts.result('reach'));

async function adviceRequest(deps: PhaseDeps, job: TicketJob): Promise<AdviceRequest> {
  return {
    ...(await openRunContext(deps, job)),
    slot: deps.background(job.slot).spareSlot,
    repository: deps.repository,
    spec: await frozenSpec(job),
    confirmation: known(await readConfirmation(job), 'confirmation'),
    flaky: job.context.flaky,
  };
}

/** Runs take turns with a backend that is reset, so there every run of ours would hold up one of the agent's. */
const mayRunBesideAgent = (deps: PhaseDeps, job: TicketJob) => mayKeepServers({ app: targetOf(deps, job) });

async function fileBisection(deps: PhaseDeps, job: TicketJob, bisection: Bisection) {
  const { commit, outcome, reason, runs } = bisection;
  const patch = commit && String(await deps.repository.diff(commit.parent, commit.hash));
  const files = {
    'result.json': jsonFile(bisection),
    ...(patch !== null && { 'commit.patch': Buffer.from(shorten(patch, ticketLimits.bisectPatchCharsMax)) }),
  };
  await job.artifacts.replace('bisect', scrubbed(deps, files));
  job.logger.debug({ outcome, commit: commit?.hash, runs: runs.length }, `Bisect: ${reason}`);
}

export async function startBisect(deps: PhaseDeps, job: TicketJob) {
  const request = await adviceRequest(deps, job);
  deps.background(job.slot).bisect.start(job.context, (signal) => deps.prover.bisect({ ...request, signal }));
}

/** Files the bisect's result if it has one by now. With `isLastChance`, one that is still running is ended. */
export async function collectBisect(deps: PhaseDeps, job: TicketJob, isLastChance = false) {
  const { bisect } = deps.background(job.slot);
  // Until the first round begins, the spec may still be refused.
  const bisection = job.context.round > 0 && (bisect.hasEnded || isLastChance) && (await bisect.take());
  if (bisection) await fileBisection(deps, job, bisection);
}

/** A bisect may end during any phase, so any phase may be the one that records its commit. */
export async function withIntroducedBy({ artifacts, context }: TicketJob, found: PhaseResult['found']) {
  const introducedBy = (await readIntroduction({ artifacts, context }))?.hash ?? null;
  return introducedBy === context.introducedBy ? found : { ...found, introducedBy };
}

/** A ticket waits for its bisect once. What is not done by then goes on, so that it can still reach the description. */
export async function awaitBisect(deps: PhaseDeps, job: TicketJob) {
  if (job.context.spec === null || job.context.publication) return;
  const filed = await readBisection(job.artifacts);
  const goesOn = mayRunBesideAgent(deps, job);
  if (!filed || (filed.outcome === 'unfinished' && goesOn)) await startBisect(deps, job);
  if (filed) return;
  await deps.background(job.slot).bisect.wait(job.signal, ticketLimits.bisectWaitMs);
  await fileBisection(deps, job, {
    outcome: 'unfinished',
    reason: 'The ticket went on without it.',
    commit: null,
    runs: [],
  });
  await collectBisect(deps, job, !goesOn);
}

async function startReach(deps: PhaseDeps, job: TicketJob) {
  const request = {
    ...(await adviceRequest(deps, job)),
    // It has the later word on whether the bug comes and goes.
    confirmation: proofRecordSchema.parse(await job.artifacts.result('validate')),
    candidate: await rebuildCandidate(deps, job),
  };
  deps.background(job.slot).reach.start(job.context, (signal) => deps.prover.reach({ ...request, signal }));
}

export async function startReachEarly(deps: PhaseDeps, job: TicketJob) {
  if (job.context.spec !== null && mayRunBesideAgent(deps, job)) await startReach(deps, job);
}

/** Files which parts of the fix the spec needs, as far as that is known after a short wait. */
export async function awaitReach(deps: PhaseDeps, job: TicketJob) {
  if (job.context.spec === null || (await readReach(job.artifacts))) return;
  const { reach } = deps.background(job.slot);
  await startReach(deps, job);
  await reach.wait(job.signal, ticketLimits.reachWaitMs);
  const result = await reach.take();
  if (result?.problem) job.logger.warn(`Not every part of the fix could be tried. ${result.problem}`);
  if (result?.parts.length) await job.artifacts.replace('reach', scrubbed(deps, { 'result.json': jsonFile(result) }));
}
