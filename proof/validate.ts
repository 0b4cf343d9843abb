import { digest } from '../lib/digest.ts';
import { inventedBy, mergeRefusals, showsBug } from './confirm.ts';
import { evidenceFiles } from './evidence.ts';
import { didNotPass, judgeByRuns, rowsOf } from './fix-runs.ts';
import { findRemovedErrors } from './judge/failures.ts';
import type { Prover, Validation } from './prover.ts';
import { blockedBy, describeDifference, describeRows, describeRun, toReportFiles } from './report.ts';
import type { ProofDeps } from './running-app.ts';
import type { ProofRecord } from './runs.ts';
import { runsOf } from './series.ts';
import { loadSpec } from './spec/load.ts';

export async function validate(deps: ProofDeps, request: Parameters<Prover['validate']>[0]): Promise<Validation> {
  const { confirmation } = request;
  const { assertion } = confirmation;
  if (confirmation.specSha256 !== digest(request.spec) || !assertion) {
    throw new Error('A fix can be validated only with the spec that was confirmed, byte for byte.');
  }
  const unproven = { flaky: request.flaky, record: confirmation };
  try {
    const loaded = await loadSpec(request, request.spec, confirmation.routes);
    if ('refusal' in loaded) {
      const reason = loaded.refusal;
      return { ...unproven, verdict: 'NOT_FIXED', reason, files: toReportFiles([`NOT_FIXED: ${reason}`]) };
    }

    const judged = await judgeByRuns(deps, { ...request, loaded, confirmation: { ...confirmation, assertion } });
    const { verdict, reason, flaky, isMachineBusy, confirmed, after, before } = judged;
    const all = runsOf([...after, ...before]);
    const record: ProofRecord = {
      ...confirmed,
      ...inventedBy(confirmed, all),
      refused: mergeRefusals(confirmed, ...all),
      runs: [...confirmed.runs.filter(({ side }) => side === 'base'), ...rowsOf(request, judged)],
      isolation: judged.isolation,
      discarded: [...confirmed.discarded.filter(({ side }) => side === 'base'), ...judged.discarded],
      removedErrors: verdict === 'FIXED' ? findRemovedErrors(confirmed.baseErrors, runsOf(after)) : [],
    };
    const was = before.find(showsBug) ?? before[0];
    const is = after.find(({ run }) => didNotPass(run)) ?? after[0];
    const details =
      was && is ? [describeDifference(was.run, is.run), '# With the fix', ...describeRun(is.run, reason)] : [];
    const files = toReportFiles([`${verdict}: ${reason}`, ...describeRows(record, reason), ...details], {
      ...evidenceFiles('after', is),
      'side-by-side.png': was?.picture && is?.picture && (await deps.runner.sideBySide([was.picture, is.picture])),
    });
    return { verdict, reason, flaky, isMachineBusy, record, files };
  } catch (error) {
    return { ...unproven, ...blockedBy(error) };
  }
}
