import type { Runner } from '../../adapters/browser/runner.ts';
import { describeJudgement, judgeRun } from '../../machines/proof-run.ts';
import { inventedBy, readSpecFor } from './confirm.ts';
import type { Stage } from './prover.ts';
import { blockedBy, describeRun, section } from './report.ts';
import { atVenue, type Take } from './venue.ts';

const headlines = {
  passed: 'PASSED.',
  failed: 'FAILED in "expected", as a reproduction must on the unfixed code.',
  invalid: 'INVALID. This run counts neither as a pass nor as a reproduction.',
};

export interface Trial {
  passed: boolean;
  parts: string[];
  pictures: Take['saved'];
}

/** One run, made and judged as in the proof, and told to the model that asked for it. */
export async function trial(runner: Runner, stage: Stage, commit: string, bytes: Buffer): Promise<Trial> {
  const spec = readSpecFor(stage, bytes);
  if ('refusal' in spec) return { passed: false, parts: [`REFUSED, and not run.\n${spec.refusal}`], pictures: [] };
  try {
    return await atVenue(runner, stage, commit, async (venue) => {
      const { run, picture, saved } = await venue.run(spec.code);
      const judgement = judgeRun(run);
      const parts = [
        `${headlines[judgement.outcome]}\n${describeJudgement(judgement)}`,
        ...describeRun({ ...run, invented: inventedBy(spec, [run]).invented }),
        judgement.outcome === 'invalid' ? section('Server output', [venue.output()]) : '',
      ];
      const pictures: Take['saved'] = picture ? [['last.png', picture], ...saved] : saved;
      return { passed: judgement.outcome === 'passed', parts, pictures };
    });
  } catch (error) {
    return { passed: false, parts: [`BLOCKED. ${blockedBy(error).reason}`], pictures: [] };
  }
}
