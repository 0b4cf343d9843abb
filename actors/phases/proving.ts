import { Trouble } from '../../adapters/errors.ts';
import { hashOf } from '../../events/artifacts.ts';
import { jsonFile } from '../../events/files.ts';
import type { ProofRecord } from '../../events/runs.ts';
import { runChecks } from '../checks/run-checks.ts';
import type { Finding } from '../proof/prover.ts';
import type { Job } from '../worker/job.ts';
import { candidateOf } from './candidate.ts';
import { type Kit, known, type Phase } from './kit.ts';
import { scrubbed } from './scrub.ts';
import { newestBase, requireHealthyBase, stageOf, type TicketStage, targetOf, unlessParked } from './stage.ts';

const specPath = 'reproduce/repro.spec.ts';

export async function frozenSpec({ dossier, context }: Pick<Job, 'dossier' | 'context'>) {
  const spec = await dossier.require(specPath);
  if (hashOf(spec) !== context.spec)
    throw new Trouble({ kind: 'permanent' }, 'The spec is not the one that was frozen.');
  return spec;
}

const file = (kit: Kit, { dossier }: Job, folder: string, { record, files }: Finding<string>) =>
  dossier.replace(folder, scrubbed(kit, { ...files, 'result.json': jsonFile(record) }));

export async function confirmOn(kit: Kit, job: Job, stage: TicketStage, spec: Buffer, flaky: boolean) {
  const confirmation = await unlessParked(kit, job, stage, await kit.prover.confirm({ ...stage, spec, flaky }));
  await file(kit, job, 'confirm', confirmation);
  return confirmation;
}

export async function validateOn(kit: Kit, job: Job, stage: TicketStage, candidate: string, flaky: boolean) {
  const spec = await frozenSpec(job);
  const confirmation = known(await job.dossier.result<ProofRecord>('confirm'), 'confirmation');
  const validation = await kit.prover.validate({ ...stage, candidate, spec, confirmation, flaky });
  await file(kit, job, 'validate', await unlessParked(kit, job, stage, validation));
  return validation;
}

export async function checkOn(kit: Kit, job: Job, stage: TicketStage, candidate: string) {
  const { verdict, reason, record } = await runChecks({ ...stage, candidate, checks: kit.settings.checks });
  await job.dossier.replace('check', scrubbed(kit, { 'result.json': jsonFile(record) }));
  return { verdict, reason };
}

export const prepare: Phase = async (kit, job) => {
  const base = await newestBase(kit, targetOf(kit, job), job.signal);
  await requireHealthyBase(kit, job, await stageOf(kit, job, base));
  return { verdict: 'READY', found: { base } };
};

export const confirm: Phase = async (kit, job) => {
  const spec = await job.dossier.require(specPath);
  const { verdict, reason, flaky } = await confirmOn(kit, job, await stageOf(kit, job), spec, job.context.flaky);
  return { verdict, reason, found: { flaky, spec: verdict === 'REPRODUCED' ? hashOf(spec) : null } };
};

export const check: Phase = async (kit, job) => checkOn(kit, job, await stageOf(kit, job), await candidateOf(kit, job));

export const validate: Phase = async (kit, job) => {
  const { spec, base, candidate, demonstration } = job.context;
  const proof = { spec, base: known(base, 'base'), tree: known(candidate, 'candidate') };
  if (spec === null) {
    const { dossier, verdict } = known(demonstration, "person's verdict");
    job.dossier.remove('validate');
    await job.dossier.merge(dossier);
    if (verdict === 'FIXED') return { verdict, reason: 'A person confirmed the fix.', found: { proof } };
    return { verdict: 'NOT_FIXED', reason: 'A person tried the fix, and still saw the bug.' };
  }
  const stage = await stageOf(kit, job);
  const { verdict, reason, flaky } = await validateOn(kit, job, stage, await candidateOf(kit, job), job.context.flaky);
  return { verdict, reason, found: { flaky, proof: verdict === 'FIXED' ? proof : null } };
};
