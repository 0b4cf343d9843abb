import type { Files } from '../lib/files.ts';
import type { Prover, RunContext } from './prover.ts';
import type { ProofRecord } from './runs.ts';

export interface Proof {
  verdict: 'FIXED' | 'NOT_REPRODUCED' | 'NOT_FIXED' | 'REGRESSION' | 'BLOCKED';
  reason: string;
  /** The spec passed soundly without the fix, so it is about something else. */
  passesOnBase: boolean;
  record: ProofRecord;
  /** The pictures and videos of both sides, with `before.txt` and `after.txt`. */
  files: Files;
}

const withReportAs = (name: string, { 'report.txt': report, ...files }: Files) => ({
  ...files,
  ...(report && { [name]: report }),
});

/** A whole proof in one go: the two steps that a ticket takes before and after its fix is written. */
export async function prove(
  prover: Prover,
  request: RunContext & { candidate: string; spec: Buffer; isSaidToFail?: boolean },
  onConfirmed: () => void,
): Promise<Proof> {
  const before = await prover.confirm({ ...request, flaky: false });
  const { passesOnBase, flaky, record: confirmation } = before;
  const files = withReportAs('before.txt', before.files);
  if (before.verdict !== 'REPRODUCED')
    return { verdict: before.verdict, reason: before.reason, passesOnBase, record: confirmation, files };

  onConfirmed();
  const { verdict, reason, record, ...after } = await prover.validate({ ...request, confirmation, flaky });
  return { verdict, reason, passesOnBase, record, files: { ...files, ...withReportAs('after.txt', after.files) } };
}
