import { Trouble } from '../../adapters/errors.ts';
import { chooseBranch } from '../../adapters/forge/branch-name.ts';
import type { PhaseResult } from '../../events/issue.ts';
import { report } from '../leader/bridge.ts';
import type { Job } from '../worker/job.ts';
import { namesFor } from '../writing/names.ts';
import { candidateOf, commitTree } from './candidate.ts';
import type { Kit, Phase } from './kit.ts';
import { commitMarker } from './marker.ts';
import { checkOn, confirmOn, frozenSpec, validateOn } from './proving.ts';
import { requireRoom } from './room.ts';
import { newestBase, stageOf } from './stage.ts';

/** Carries the fix over to a base that has moved, and proves it there from the start. */
async function proveAgain(kit: Kit, job: Job, base: string): Promise<PhaseResult> {
  const before = await candidateOf(kit, job);
  const stage = await stageOf(kit, job, base);
  const { passesOnBase, verdict, reason, flaky } = await confirmOn(
    kit,
    job,
    stage,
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
    throw new Trouble(
      { kind: 'permanent' },
      `The base has moved, and the spec no longer shows the bug there. ${reason}`,
    );
  }

  const moved = { base, flaky, proof: null };
  const tree = await kit.repository.rebase(before, base);
  if (!tree) return { verdict: 'CONFLICT', reason: 'The base has moved, and the fix conflicts with it.', found: moved };
  const candidate = await commitTree(kit, tree, base);
  await job.dossier.add('fix', { 'candidate.patch': await kit.repository.diff(base, tree) });

  const refused = (why: string, found: object) => ({
    verdict: 'NOT_FIXED',
    reason: `The base has moved. On the new one: ${why}`,
    found,
  });
  const checks = await checkOn(kit, job, stage, candidate);
  if (checks.verdict !== 'PASSED') return refused(checks.reason, moved);
  const validation = await validateOn(kit, job, stage, candidate, flaky);
  const found = { ...moved, flaky: validation.flaky };
  if (validation.verdict !== 'FIXED') return refused(validation.reason, found);
  const proof = { spec: job.context.spec, base, tree };
  return {
    verdict: 'COMMITTED',
    reason: 'The base had moved, so the fix was rebased and proven again.',
    found: { ...found, candidate: tree, proof },
  };
}

export const commit: Phase = async (kit, job) => {
  const { context, signal } = job;
  // Waiting here, a ticket can still be cancelled, and is proven on the base as it is when its turn comes.
  await requireRoom(kit, job);
  const { app } = await stageOf(kit, job);
  // A follow-up stays on its pull request's base, and a person's confirmation cannot be repeated without them.
  const base = context.publication || context.spec === null ? context.base : await newestBase(kit, app, signal);
  const result = base && base !== context.base ? await proveAgain(kit, job, base) : { verdict: 'COMMITTED' };
  if (result.verdict !== 'COMMITTED') return result;

  // The last chance to learn that the ticket was closed, taken or rewritten since the last poll.
  await report(kit.runtime, job.id, await kit.deskOf(context.ticket).look(context.ticket.id));
  const wanted = (await namesFor(kit.settings.rules, job)).branch;
  const branch =
    context.publication?.branch ?? (await chooseBranch(kit, { wanted, marker: commitMarker(job) }, signal));
  return { ...result, found: { ...result.found, branch } };
};
