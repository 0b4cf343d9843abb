import { digest } from '../lib/digest.ts';
import { confirm, inventedBy, lingerAfter, mergeRefusals } from './confirm.ts';
import { evidenceFiles, fullRecording } from './evidence.ts';
import { judgeRun } from './judge/run.ts';
import { judgeFix, runsNeeded, toRows } from './judge/series.ts';
import type { Prover, Validation } from './prover.ts';
import { blockedBy, describeDifference, describeRows, describeRun, toReportFiles } from './report.ts';
import type { ProofDeps } from './running-app.ts';
import type { SpecRun } from './runs.ts';
import { runSeries, runsOf } from './series.ts';
import { loadSpec } from './spec/load.ts';

type Request = Parameters<Prover['validate']>[0];

const didNotPass = (run: SpecRun) => judgeRun(run).outcome !== 'passed';

/** Whether the record shows enough failures on this very base. */
const stillHolds = ({ confirmation, base }: Request, flaky: boolean) =>
  confirmation.runs.filter(({ side, commit }) => side === 'base' && commit === base).length >= runsNeeded(flaky);

export async function validate(deps: ProofDeps, request: Request): Promise<Validation> {
  const { base, candidate } = request;
  const { confirmation } = request;
  if (confirmation.specSha256 !== digest(request.spec) || !confirmation.assertion) {
    throw new Error('A fix can be validated only with the spec that was confirmed, byte for byte.');
  }
  const pictureAt = `${confirmation.assertion.line}:${confirmation.assertion.column}`;
  const refuse = (reason: string): Validation => {
    const files = toReportFiles([`NOT_FIXED: ${reason}`]);
    return { verdict: 'NOT_FIXED', reason, flaky: request.flaky, record: confirmation, files };
  };
  try {
    const spec = await loadSpec(request, request.spec, confirmation.routes);
    if ('refusal' in spec) return refuse(spec.refusal);

    const { sides, isolation, flaky, discarded } = await runSeries(deps, request, {
      spec,
      flaky: request.flaky,
      isolation: confirmation.isolation,
      plan: (isFlaky) => [
        {
          side: 'candidate',
          commit: candidate,
          count: runsNeeded(isFlaky),
          first: { records: fullRecording, pictureAt, lingerMs: lingerAfter(confirmation) },
          isSettled: (runs) => runs.some(didNotPass),
        },
        { side: 'reverted', commit: base, count: 1, first: { records: ['picture'] } },
      ],
    });
    const [after = [], before = []] = sides;
    const runs = { candidate: runsOf(after), reverted: runsOf(before) };

    let confirmed = confirmation;
    if (!runs.candidate.some(didNotPass) && !stillHolds(request, flaky)) {
      const again = await confirm(deps, { ...request, flaky });
      if (again.verdict !== 'REPRODUCED' || (again.flaky && !flaky)) {
        const verdict = again.verdict === 'BLOCKED' ? 'BLOCKED' : 'NOT_FIXED';
        return {
          ...refuse(`The base was run again, and the proof does not hold. ${again.reason}`),
          verdict,
          flaky: again.flaky,
        };
      }
      confirmed = again.record;
    }

    const judgement = judgeFix(runs, { ...confirmed, assertion: confirmed.assertion ?? confirmation.assertion }, flaky);
    const rows = [
      ...confirmed.runs.filter(({ side }) => side === 'base'),
      ...toRows('candidate', candidate, runs.candidate),
      ...toRows('reverted', base, runs.reverted),
    ];
    const record = {
      ...confirmed,
      ...inventedBy(confirmed, runsOf(sides.flat())),
      refused: mergeRefusals(confirmed, ...runsOf(sides.flat())),
      runs: rows,
      isolation,
      discarded: [...confirmed.discarded.filter(({ side }) => side === 'base'), ...discarded],
    };
    const [was] = before;
    const is = after.find(({ run }) => didNotPass(run)) ?? after[0];
    const details =
      was && is
        ? [describeDifference(was.run, is.run), '# With the fix', ...describeRun(is.run, judgement.reason)]
        : [];
    const files = toReportFiles(
      [`${judgement.verdict}: ${judgement.reason}`, ...describeRows(record, judgement.reason), ...details],
      {
        ...evidenceFiles('after', is),
        'side-by-side.png': was?.picture && is?.picture && (await deps.runner.sideBySide([was.picture, is.picture])),
      },
    );
    return { ...judgement, record, files };
  } catch (error) {
    return { ...blockedBy(error), flaky: request.flaky, record: confirmation };
  }
}
