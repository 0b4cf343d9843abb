import { z } from 'zod';
import { messageOf } from '../../lib/errors.ts';
import { within } from '../../lib/signals.ts';
import { count, minutesOf } from '../../lib/text.ts';
import { type AdviceDeps, type AdviceRequest, type NotRun, openAdviceRuns } from '../advice.ts';
import { firstLine } from '../judge/run.ts';
import { runsNeeded } from '../judge/series.ts';
import { proofLimits } from '../limits.ts';
import type { SpecRun } from '../runs.ts';
import { failsJustAsConfirmed, markRun } from './mark.ts';
import { type Mark, marks, nextStep } from './search.ts';

export const bisectSchema = z.object({
  outcome: z.enum(['found', 'none', 'unfinished']),
  reason: z.string(),
  /** The commit that brought the bug. `parent` is the one before it, on which the spec passes. */
  commit: z.object({ hash: z.string(), parent: z.string(), subject: z.string(), author: z.string() }).nullable(),
  runs: z.array(z.object({ commit: z.string(), outcome: z.enum(marks), detail: z.string() })),
});
export type Bisection = z.infer<typeof bisectSchema>;

type Conclusion = Omit<Bisection, 'runs'>;

interface Boundary {
  bad: string;
  good: string;
}

const none = (reason: string): Conclusion => ({ outcome: 'none', reason, commit: null });

/** Tries commits, and adds a row to `rows` for each run. */
async function openHistory(deps: AdviceDeps, request: AdviceRequest, rows: Bisection['runs']) {
  const { base, confirmation, flaky } = request;
  const runs = await openAdviceRuns(deps, request, proofLimits.bisectInstallsMax);
  const known = new Map<string, Mark>([[base, 'bad']]);
  let varies: boolean | undefined;

  async function failureVaries() {
    if (varies === undefined) {
      const made = await runs.once(base);
      varies = Array.isArray(made) && !made.every((run) => failsJustAsConfirmed(run, confirmation));
      rows.push({
        commit: base,
        outcome: 'bad',
        detail: `Its failure ${varies ? 'varies' : 'is the same'} from run to run.`,
      });
    }
    return varies;
  }

  async function record(commit: string, made: SpecRun[] | NotRun) {
    const marked: { outcome: Mark; detail: string }[] = [];
    if ('problem' in made) marked.push({ outcome: 'skipped', detail: firstLine(made.problem) });
    else for (const run of made) marked.push(await markRun(run, confirmation, failureVaries));
    rows.push(...marked.map((row) => ({ commit, ...row })));
    return marked.map(({ outcome }) => outcome);
  }

  /** `line` is a bad commit and its first parents. */
  async function search(line: string[]): Promise<Boundary | null> {
    for (;;) {
      const step = nextStep(line.map((commit) => known.get(commit)));
      if (step && 'found' in step) return { bad: line[step.found] as string, good: line[step.found + 1] as string };
      if (!step || rows.length >= proofLimits.bisectRunsMax) return null;
      const commit = line[step.try] as string;
      const [mark = 'skipped'] = await record(commit, await runs.once(commit));
      known.set(commit, mark);
    }
  }

  /** Whether both sides give the same answer as often as a proof asks for. The base has done so already. */
  async function holds({ bad, good }: Boundary) {
    // The one that was tried last is still checked out.
    const sides = rows.at(-1)?.commit === bad ? [bad, good] : [good, bad];
    for (const commit of sides.filter((each) => each !== base)) {
      const outcomes = await record(commit, await runs.repeatedly(commit, runsNeeded(flaky) - 1));
      if (outcomes.some((outcome) => outcome !== known.get(commit))) return false;
    }
    return true;
  }

  return { search, holds };
}

/** Follows a merge into the branch that had the bug. It stays with the merge if no commit of a branch can be named. */
async function followMerges(
  request: AdviceRequest,
  search: (line: string[]) => Promise<Boundary | null>,
  boundary: Boundary,
): Promise<Boundary> {
  const { repository } = request;
  for (const parent of (await repository.describe(boundary.bad)).parents.slice(1)) {
    const own = await repository.firstParents(parent, { max: proofLimits.bisectCommitsMax, not: boundary.good });
    const start = own.length > 0 ? (await repository.describe(own.at(-1) as string)).parents.slice(0, 1) : [];
    const inner = await search([boundary.bad, ...own, ...start]);
    if (inner && inner.bad !== boundary.bad) return followMerges(request, search, inner);
  }
  return boundary;
}

async function findCommit(deps: AdviceDeps, request: AdviceRequest, rows: Bisection['runs']): Promise<Conclusion> {
  const { repository, base } = request;
  if (request.confirmation.intermittent) return none('The bug comes and goes, so a pass would say nothing.');
  const line = await repository.firstParents(base, { max: proofLimits.bisectCommitsMax });
  if (line.length < 2) return none('There is no earlier commit.');

  const { search, holds } = await openHistory(deps, request, rows);
  const onBaseBranch = await search(line);
  if (!onBaseBranch) {
    const hasGood = rows.some(({ outcome }) => outcome === 'good');
    return none(
      hasGood
        ? 'The spec could not judge the commits where the bug began.'
        : 'No commit that was tried passes the spec.',
    );
  }
  const boundary = await followMerges(request, search, onBaseBranch);
  if (!(await holds(boundary))) return none('Repeated runs on one commit disagreed.');
  const { message, authorName } = await repository.describe(boundary.bad);
  return {
    outcome: 'found',
    reason: `The spec failed on this commit and passed on its parent, ${count(runsNeeded(request.flaky), 'time')} each.`,
    commit: { hash: boundary.bad, parent: boundary.good, subject: firstLine(message), author: authorName },
  };
}

/** Finds the commit that brought the bug. It never rejects: after an abort or a failure, it gives the runs so far. */
export async function bisect(deps: AdviceDeps, request: AdviceRequest): Promise<Bisection> {
  const runs: Bisection['runs'] = [];
  const tooLong = `It was not done in ${minutesOf(proofLimits.bisectMs)}.`;
  const conclusion = await within(proofLimits.bisectMs, request.signal, (signal) =>
    findCommit(deps, { ...request, signal }, runs).catch((error) => none(signal.aborted ? tooLong : messageOf(error))),
  ).catch((): Conclusion => ({ outcome: 'unfinished', reason: 'The ticket did not wait for it.', commit: null }));
  return { ...conclusion, runs };
}
