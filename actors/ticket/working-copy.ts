import { applyPatch, commitTree, fetchFoundation, rebuildCandidate } from './candidate.ts';
import { cleanChange } from './change/clean.ts';
import { reportGlobs } from './change/read-change.ts';
import { known, type PhaseDeps, type TicketJob } from './deps.ts';
import type { AgentOptions } from './run-agent.ts';

type Options = Pick<AgentOptions<unknown>, 'commit' | 'patch' | 'runSpec'>;

/** A working copy that begins as `start`, and whose changes `run-spec` and `browser` serve. */
export async function servedWorkingCopy(deps: PhaseDeps, base: string, start: string): Promise<Options> {
  const { repository } = deps;
  async function commitFor(patch: Buffer) {
    const { tree } = await cleanChange(repository, start, await applyPatch(deps, base, patch), reportGlobs(deps));
    return commitTree(deps, tree, base);
  }
  return {
    // A slot holds the base and one other commit, and the commands need that one. So the start comes as a patch.
    commit: base,
    patch: start === base ? undefined : await repository.diff(base, start),
    runSpec: { commitFor },
  };
}

/** For a phase that only reads: the candidate, or else what a fix would build on. Its changes are thrown away. */
export async function forExperiments(deps: PhaseDeps, job: TicketJob) {
  const start = await (job.context.candidate ? rebuildCandidate : fetchFoundation)(deps, job);
  const options = await servedWorkingCopy(deps, known(job.context.base, 'base'), start);
  return { ...options, runSpec: { ...options.runSpec, experimentsOn: start } };
}
