import { hashOf } from '../../events/artifacts.ts';
import { ClassifiedError } from '../../lib/errors.ts';
import { jsonFile } from '../../lib/files.ts';
import { runChecks } from '../../proof/checks/run-checks.ts';
import type { ProofResult, Validation } from '../../proof/prover.ts';
import { proofRecordSchema } from '../../proof/record.ts';
import type { TicketJob } from './deps.ts';
import { known, type PhaseDeps } from './deps.ts';
import { type TicketRunContext, unlessParked } from './run-context.ts';
import { scrubbed } from './scrub.ts';
import { specPath } from './shared-artifacts.ts';

export async function frozenSpec({ artifacts, context }: Pick<TicketJob, 'artifacts' | 'context'>) {
  const spec = await artifacts.require(specPath);
  if (hashOf(spec) !== context.spec)
    throw new ClassifiedError({ kind: 'permanent' }, 'The spec is not the one that was frozen.');
  return spec;
}

export const readConfirmation = async ({ artifacts }: TicketJob) =>
  proofRecordSchema.nullable().parse(await artifacts.result('confirm'));

const file = (deps: PhaseDeps, { artifacts }: TicketJob, folder: string, { record, files }: ProofResult<string>) =>
  artifacts.replace(folder, scrubbed(deps, { ...files, 'result.json': jsonFile(record) }));

export async function confirmOn(
  deps: PhaseDeps,
  job: TicketJob,
  runContext: TicketRunContext,
  spec: Buffer,
  flaky: boolean,
) {
  // After the base has moved, a pass is compared with the page on which this spec showed the bug.
  const confirmed = (job.context.spec === hashOf(spec) && (await readConfirmation(job))) || undefined;
  const confirmation = await unlessParked(
    deps,
    job,
    runContext,
    await deps.prover.confirm({ ...runContext, spec, flaky, confirmed, isSaidToFail: !confirmed }),
  );
  await file(deps, job, 'confirm', confirmation);
  return confirmation;
}

export const validationRequest = async (
  job: TicketJob,
  runContext: TicketRunContext,
  candidate: string,
  flaky: boolean,
) => ({
  ...{ ...runContext, candidate, flaky },
  spec: await frozenSpec(job),
  confirmation: known(await readConfirmation(job), 'confirmation'),
});

/** `made` is the validation of this very candidate, if that has been made beside the checks. */
export async function validateOn(
  deps: PhaseDeps,
  job: TicketJob,
  runContext: TicketRunContext,
  candidate: string,
  flaky: boolean,
  made?: Validation,
) {
  const validation = made ?? (await deps.prover.validate(await validationRequest(job, runContext, candidate, flaky)));
  await file(deps, job, 'validate', await unlessParked(deps, job, runContext, validation));
  // A verdict would cost the fix its round.
  if (validation.isMachineBusy) throw new ClassifiedError({ kind: 'retryable' }, validation.reason);
  return validation;
}

export async function checkOn(deps: PhaseDeps, job: TicketJob, runContext: TicketRunContext, candidate: string) {
  const request = { ...runContext, repository: deps.repository, candidate, checks: deps.settings.checks };
  const { verdict, reason, record, silenced } = await runChecks(request);
  const files = { 'result.json': jsonFile(record), 'silenced-tests.json': jsonFile(silenced) };
  await job.artifacts.replace('check', scrubbed(deps, files));
  return { verdict, reason, silenced };
}
