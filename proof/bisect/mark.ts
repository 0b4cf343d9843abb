import { passesOnWorkingPage } from '../advice.ts';
import { describeJudgement, firstLine, judgeRun, signatureOf } from '../judge/run.ts';
import { newPageErrors } from '../judge/series.ts';
import type { FailedAssertion, ProofRecord, SpecRun } from '../runs.ts';
import type { Mark } from './search.ts';

/** The expected and the received value, without what differs from run to run. */
const gistOf = ({ message }: FailedAssertion) =>
  message.replace(/\s*Call log:.*/s, '').replace(/(?<=\/\/[\w.-]+):\d+|(?<=timeout:? +(of )?)\d+ms/gi, '');

/** Whether a run fails just as the base did: with the same wrong value, and no further error on the page. */
export function failsJustAsConfirmed(run: SpecRun, { assertion, basePageErrors }: ProofRecord) {
  const judgement = judgeRun(run);
  if (judgement.outcome !== 'failed' || !assertion) return false;
  return gistOf(judgement.assertions[0]) === gistOf(assertion) && newPageErrors([run], basePageErrors).length === 0;
}

/**
 * A commit that was broken in some other way fails the spec too, and must not be blamed for this bug.
 * `failureVaries` says whether the base itself fails differently from run to run, as where the value is a time.
 */
export async function markRun(
  run: SpecRun,
  confirmation: ProofRecord,
  failureVaries: () => Promise<boolean>,
): Promise<{ outcome: Mark; detail: string }> {
  const judgement = judgeRun(run);
  const detail = firstLine(describeJudgement(judgement));
  if (judgement.outcome === 'invalid') return { outcome: 'skipped', detail };
  if (judgement.outcome === 'passed') {
    return passesOnWorkingPage(run)
      ? { outcome: 'good', detail }
      : { outcome: 'skipped', detail: 'The spec passes, but on a broken page.' };
  }
  const { assertion } = confirmation;
  const isSameAssertion =
    assertion !== null && signatureOf(judgement) === signatureOf({ outcome: 'failed', assertions: [assertion] });
  const isBad = isSameAssertion && (failsJustAsConfirmed(run, confirmation) || (await failureVaries()));
  return isBad ? { outcome: 'bad', detail } : { outcome: 'skipped', detail: `It fails in another way. ${detail}` };
}
