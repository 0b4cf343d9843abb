import { hasOwnData } from '../apps/services/launch.ts';
import { proofLimits } from './limits.ts';
import type { RunContext, SpecCommandOptions } from './prover.ts';
import type { ProofDeps } from './running-app.ts';
import { toWarmUpRoutes } from './spec/load.ts';
import type { Wish } from './warm-servers.ts';

/** What a run has shown of the runs that will follow it. */
export interface LastRun {
  commit: string;
  passed: boolean;
  routes: string[];
  changedServer: boolean;
}

/** What `count` runs of a proof will need: one server for all, or if they write to their data, one for each. */
function forProof(context: RunContext, commit: string, count: number, last: Omit<LastRun, 'commit' | 'passed'>): Wish {
  const isApart = last.changedServer && hasOwnData(context.app);
  const [servers, runners] = isApart ? [count, 1] : [1, last.changedServer ? 1 : count];
  return { commit, isShared: false, routes: last.routes, servers, runners };
}

/** While a model thinks, starts what its next `run-spec` will need, and then what the proof after its phase will. */
export function anticipateAgent({ servers }: ProofDeps, options: SpecCommandOptions, lastRun?: LastRun) {
  const { base, candidate, commitFor, experimentsOn } = options;
  const first = { commit: experimentsOn ?? candidate ?? base, passed: false, changedServer: false };
  const last = lastRun ?? { ...first, routes: toWarmUpRoutes([options.route]) };
  // Two runners, so that none has to start during a run unless the calls come with no pause.
  const wishes: Wish[] = [{ commit: last.commit, isShared: true, routes: last.routes, servers: 1, runners: 2 }];
  if (experimentsOn) return servers.anticipate(options, wishes);
  const { proofRuns } = proofLimits;
  if (commitFor) {
    if (last.passed && last.commit !== base) wishes.push(forProof(options, last.commit, proofRuns, last));
    wishes.push(forProof(options, base, 1, last));
  } else if (candidate) wishes.push(forProof(options, candidate, 1, last));
  else wishes.push(forProof(options, base, proofRuns, last));
  servers.anticipate(options, wishes);
}
