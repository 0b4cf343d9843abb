import type { LastRun } from './anticipate.ts';
import type { Recording } from './browser/protocol.ts';
import { inventedBy } from './confirm.ts';
import { picturedSteps, type RunResult } from './evidence.ts';
import { findBreakage } from './judge/page.ts';
import { describeJudgement, type Judgement, judgeRun } from './judge/run.ts';
import { contextForSpec } from './other-app.ts';
import type { RunContext } from './prover.ts';
import { blockedBy, describeRun, functionParts } from './report.ts';
import { type ProofDeps, withRunningApp } from './running-app.ts';
import { loadSpec, toWarmUpRoutes } from './spec/load.ts';

const headlines = {
  passed: 'PASSED.',
  failed: 'FAILED in "expected", at an assertion. This run counts as a failure.',
  invalid: 'INVALID. This run counts neither as a pass nor as a reproduction.',
};

export interface RunAccount {
  passed: boolean;
  parts: string[];
  pictures: RunResult['saved'];
  /** Set if the spec was run. */
  lastRun?: LastRun;
}

const refused = ({ refusal }: { refusal: string }) => ({
  passed: false,
  parts: [`REFUSED, and not run.\n${refusal}`],
  pictures: [],
});

function listPictures(result: RunResult): RunResult['saved'] {
  const { picture, lastPicture, saved } = result;
  const named = [
    ...picturedSteps(result).map((each) => [`step-${each.step.title}.png`, each.picture] as const),
    ['assertion.png', picture && lastPicture?.equals(picture) ? undefined : picture] as const,
    ['last.png', lastPicture] as const,
  ];
  return [...named.flatMap(([name, each]): RunResult['saved'] => (each ? [[name, each]] : [])), ...saved];
}

/** One run, made and judged as in the proof, and told to the model that asked for it. */
export async function runOnce(
  deps: ProofDeps,
  usual: RunContext,
  commit: string,
  bytes: Buffer,
  listsFunctions = false,
): Promise<RunAccount> {
  const context = contextForSpec(usual, bytes);
  if ('refusal' in context) return refused(context);
  try {
    const spec = await loadSpec(context, bytes);
    if ('refusal' in spec) return refused(spec);
    return await withRunningApp(deps, { ...context, mayReuseServer: true }, commit, async (runningApp) => {
      const records: Recording[] = ['picture', 'steps', ...(listsFunctions ? ['functions' as const] : [])];
      const result = await runningApp.start(spec).run({ records, alone: spec.timed });
      const { run } = result;
      const judged = judgeRun(run);
      const broken = judged.outcome === 'passed' && findBreakage([run]);
      const reason = `The assertions pass, but they would on any broken page, and this is one. ${broken}`;
      const judgement: Judgement = broken ? { outcome: 'invalid', reason, stalled: false } : judged;
      const serverLog = judgement.outcome === 'invalid' ? runningApp.output() : run.serverLog;
      const verdict = `${headlines[judgement.outcome]}\n${describeJudgement(judgement)}`;
      const parts = [
        verdict,
        ...describeRun({ ...run, serverLog, invented: inventedBy(spec, [run]).invented }, verdict),
        ...functionParts(run),
      ];
      const passed = judgement.outcome === 'passed';
      const routes = toWarmUpRoutes([...spec.routes, ...run.addresses]);
      const lastRun = { commit, passed, routes, changedServer: run.wrote.server || spec.writes };
      return { passed, parts, pictures: listPictures(result), lastRun };
    });
  } catch (error) {
    return { passed: false, parts: [`BLOCKED. ${blockedBy(error).reason}`], pictures: [] };
  }
}
