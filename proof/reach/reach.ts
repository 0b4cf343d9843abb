import { z } from 'zod';
import { messageOf } from '../../lib/errors.ts';
import { within } from '../../lib/signals.ts';
import { type AdviceDeps, type AdviceRequest, openAdviceRuns, passesOnWorkingPage } from '../advice.ts';
import { newPageErrors } from '../judge/series.ts';
import { proofLimits } from '../limits.ts';
import type { SpecRun } from '../runs.ts';
import { commitWithout, listParts } from './parts.ts';

export const reachSchema = z.object({
  parts: z.array(
    z.object({
      path: z.string(),
      lines: z.string().nullable(),
      /** `unneeded`: the spec passes without it. No browser runs a `test`, and the budget did not reach an `untried`. */
      outcome: z.enum(['needed', 'unneeded', 'test', 'untried']),
    }),
  ),
  /** What kept it from going on, if that was no budget. */
  problem: z.string().optional(),
});
export type Reach = z.infer<typeof reachSchema>;

export type ReachRequest = AdviceRequest & { candidate: string };

async function tryParts(deps: AdviceDeps, request: ReachRequest, results: Reach['parts']) {
  const { repository, base, candidate, confirmation } = request;
  const parts = await listParts(repository, base, candidate);
  // Without its only part, a fix is the base, where the spec is known to fail.
  if (parts.filter(({ isTest }) => !isTest).length < 2) return;
  // Of a bug that comes and goes, one pass says nothing.
  if (confirmation.intermittent) return;
  const rows = parts.map((part) => {
    const result: Reach['parts'][number] = {
      path: part.path,
      lines: part.lines,
      outcome: part.isTest ? 'test' : 'untried',
    };
    return { part, result };
  });
  results.push(...rows.map(({ result }) => result));

  const runs = await openAdviceRuns(deps, request, proofLimits.reachInstallsMax);
  const wouldProve = (run: SpecRun) =>
    passesOnWorkingPage(run) && newPageErrors([run], confirmation.basePageErrors).length === 0;
  for (const { part, result } of rows.filter(({ part }) => !part.isTest).slice(0, proofLimits.reachPartsMax)) {
    const made = await runs.once(await commitWithout(repository, base, candidate, part), { mayReuseServer: true });
    if ('problem' in made) result.outcome = made.isOverBudget ? 'untried' : 'needed';
    else result.outcome = made.every(wouldProve) ? 'unneeded' : 'needed';
  }
}

/**
 * Takes each part of a proven fix away in turn, and runs the spec. It gives no parts where there is nothing to learn.
 * It never rejects: after an abort or a failure, it gives what it has.
 */
export async function reach(deps: AdviceDeps, request: ReachRequest): Promise<Reach> {
  const parts: Reach['parts'] = [];
  const problem = await within(proofLimits.reachMs, request.signal, (signal) =>
    tryParts(deps, { ...request, signal }, parts).catch((error) => (signal.aborted ? undefined : messageOf(error))),
  ).catch(() => undefined);
  return { parts, problem: problem ?? undefined };
}
