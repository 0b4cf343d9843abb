import { Trouble } from '../../adapters/errors.ts';
import { withoutSecrets } from '../../adapters/secrets.ts';
import { Unservable } from '../../adapters/workspace/slot.ts';
import { type ModelPhaseName, resultSchemas } from '../../events/results.ts';
import type { Job, Performers, StepName } from '../worker/job.ts';
import { announce } from './announce.ts';
import { demonstrate, reopen, rollback } from './bookkeeping.ts';
import { collect } from './collect.ts';
import { commit } from './commit.ts';
import { fix } from './fix.ts';
import { history } from './history.ts';
import { analyze, challenge, plainJudgement, plan, reproduce, review, triage, watch } from './judgements.ts';
import { keyframes } from './keyframes.ts';
import type { Kit, Phase } from './kit.ts';
import { check, confirm, prepare, validate } from './proving.ts';
import { publish } from './publish.ts';
import { describeUnservable, requireHealthyBase, stageOf } from './stage.ts';
import { target } from './target.ts';

const plainJudgements = Object.fromEntries(Object.keys(resultSchemas).map((name) => [name, plainJudgement]));

const phases: Record<StepName, Phase> = {
  ...(plainJudgements as Record<ModelPhaseName, Phase>),
  ...{ collect, target, history, keyframes, watch, triage },
  ...{ prepare, reproduce, demonstrate, confirm },
  ...{ analyze, plan, fix },
  ...{ check, validate, challenge, review },
  ...{ commit, publish, announce },
  ...{ rollback, reopen },
};

/** Where code cannot be set up or served, the base decides whose trouble that is: the environment's, or the ticket's. */
async function perform(kit: Kit, phase: Phase, job: Job) {
  try {
    return await phase(kit, job);
  } catch (error) {
    if (!(error instanceof Unservable)) throw error;
    await requireHealthyBase(kit, job, await stageOf(kit, job));
    throw new Trouble({ kind: 'retryable' }, describeUnservable(error));
  }
}

/** Reasons quote what programs printed, and go on into the log, comments and Slack. */
const performer = (kit: Kit, phase: Phase) => async (job: Job) => {
  const scrub = (text: string) => withoutSecrets(text, kit.settings.secrets);
  try {
    const { verdict, reason, found } = await perform(kit, phase, job);
    return { verdict, reason: reason && scrub(reason), found };
  } catch (error) {
    if (error instanceof Error && !job.signal.aborted) error.message = scrub(error.message);
    throw error;
  }
};

export const performersWith = (kit: Kit) =>
  Object.fromEntries(Object.entries(phases).map(([name, phase]) => [name, performer(kit, phase)])) as Performers;
