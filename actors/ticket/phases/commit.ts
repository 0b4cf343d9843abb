import { findMarkedBranch, freeBranch } from '../../../adapters/forges/branch-name.ts';
import type { Findings } from '../../../events/ticket.ts';
import type { Verdict } from '../../../machines/ticket/phases.ts';
import { describeSilenced } from '../../../proof/checks/run-checks.ts';
import { report } from '../../leader/intake.ts';
import { commitTree, rebuildCandidate } from '../candidate.ts';
import { definePhase } from '../define-phase.ts';
import type { PhaseDeps, TicketJob } from '../deps.ts';
import { commitMarker } from '../marker.ts';
import { checkOn, confirmOn, frozenSpec, validateOn } from '../proving.ts';
import { requireRoom } from '../pull-request-cap.ts';
import { fetchNewestBase, openRunContext } from '../run-context.ts';
import { renderNames } from '../writing/names.ts';
import { review, unexcused } from './review.ts';

interface Rebase {
  verdict: Verdict<'commit'>;
  reason?: string;
  found?: Partial<Pick<Findings, 'base' | 'flaky' | 'candidate' | 'proof'>>;
}

/** Carries the fix over to a base that has moved, and proves it there from the start. */
async function proveAgain(deps: PhaseDeps, job: TicketJob, base: string): Promise<Rebase> {
  const before = await rebuildCandidate(deps, job);
  const runContext = await openRunContext(deps, job, base);
  const { passesOnBase, verdict, reason, flaky } = await confirmOn(
    deps,
    job,
    runContext,
    await frozenSpec(job),
    job.context.flaky,
  );
  if (passesOnBase) {
    return {
      verdict: 'ALREADY_FIXED',
      reason: `The spec passes on the newest base (${base.slice(0, 7)}): someone has fixed the bug.`,
    };
  }
  if (verdict !== 'REPRODUCED') {
    // The spec no longer fits the app, so no further round could be proven either.
    return {
      verdict: 'SPEC_OUTDATED',
      reason: `The base has moved, and the spec no longer shows the bug there. ${reason}`,
    };
  }

  const moved = { base, flaky, proof: null };
  const tree = await deps.repository.rebase(before, base);
  if (!tree) return { verdict: 'CONFLICT', reason: 'The base has moved, and the fix conflicts with it.', found: moved };
  const candidate = await commitTree(deps, tree, base);
  await job.artifacts.add('fix', { 'candidate.patch': await deps.repository.diff(base, tree) });

  const refused = (why: string, found: Rebase['found']): Rebase => ({
    verdict: 'NOT_FIXED',
    reason: `The base has moved. On the new one: ${why}`,
    found,
  });
  const checks = await checkOn(deps, job, runContext, candidate);
  if (checks.verdict !== 'PASSED') return refused(checks.reason, moved);
  const silenced = unexcused(checks.silenced, await review.readResult(job.artifacts));
  if (silenced.length > 0) return refused(describeSilenced(silenced), moved);
  const validation = await validateOn(deps, job, runContext, candidate, flaky);
  const found = { ...moved, flaky: validation.flaky };
  if (validation.verdict !== 'FIXED') return refused(validation.reason, found);
  const proof = { spec: job.context.spec, base, tree };
  return {
    verdict: 'COMMITTED',
    reason: 'The base had moved, so the fix was rebased and proven again.',
    found: { ...found, candidate: tree, proof },
  };
}

/** The branch to which a `publish` that was broken off has pushed this fix. Rebased, it would be a second one. */
async function findPushed(deps: PhaseDeps, job: TicketJob) {
  const { branch: wanted, base } = job.context;
  if (!wanted || !base) return null;
  const branches = await deps.forge.listBranches(job.signal);
  return findMarkedBranch(deps, { wanted, branches, marker: commitMarker(job), since: base }, job.signal);
}

export const commit = definePhase({
  name: 'commit',
  summary: 'Name the branch; if the base has moved, rebase and prove once more',
  needs: ['app', 'tracker', 'pull request'],
  minutes: 150,
  finds: ['base', 'flaky', 'candidate', 'proof', 'branch'],
  verdicts: { COMMITTED: 'good', ALREADY_FIXED: 'plain', CONFLICT: 'bad', NOT_FIXED: 'bad', SPEC_OUTDATED: 'bad' },
  // A rebase that is left half way would leave the patch and the evidence of one base beside the proof of another.
  keepsArtifactsOnFailure: false,
  async run(deps, job) {
    const { context, signal } = job;
    // Waiting here, a ticket can still be cancelled, and is proven on the base as it is when its turn comes.
    await requireRoom(deps, job);
    const { app } = await openRunContext(deps, job);
    const existing = context.publication?.branch ?? (await findPushed(deps, job));
    // A follow-up stays on its pull request's base, and a person's confirmation cannot be repeated without them.
    const staysOnBase = existing || context.spec === null;
    const base = staysOnBase ? context.base : await fetchNewestBase(deps, app, signal);
    const result: Rebase = base && base !== context.base ? await proveAgain(deps, job, base) : { verdict: 'COMMITTED' };
    if (result.verdict !== 'COMMITTED') return result;

    // The last chance to learn that the ticket was closed, taken or rewritten since the last poll.
    await report(deps.runtime, job.id, await deps.trackerFor(context.ticket).look(context.ticket.id));
    const wanted = (await renderNames(deps.settings.rules, job)).branch;
    const branch = existing ?? freeBranch(wanted, await deps.forge.listBranches(signal));
    return { ...result, found: { ...result.found, branch } };
  },
});
