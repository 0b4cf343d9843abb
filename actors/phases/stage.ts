import { Trouble } from '../../adapters/errors.ts';
import { Unservable } from '../../adapters/workspace/slot.ts';
import { limits } from '../../events/limits.ts';
import { appHold } from '../../machines/gate.ts';
import type { Stage } from '../proof/prover.ts';
import { Held } from '../runtime/trouble.ts';
import type { Target } from '../settings.ts';
import { known, type Premises, type Subject } from './kit.ts';

export type TicketStage = Stage & { app: Target };

export function targetOf(
  { settings }: Pick<Premises, 'settings'>,
  { context: { app, environment } }: Pick<Subject, 'context'>,
) {
  const target = settings.targets.find((one) => one.name === app && one.environment === environment);
  if (!target) throw new Trouble({ kind: 'permanent' }, `The app "${app}" is no longer in the configuration.`);
  return target;
}

/** One target for each of the other apps: in the ticket's environment, where they have it. */
export function otherAppsOf({ settings: { targets } }: Pick<Premises, 'settings'>, app: Target) {
  const names = new Set(targets.map(({ name }) => name).filter((name) => name !== app.name));
  return [...names].flatMap((name) => {
    const own = targets.filter((target) => target.name === name);
    return own.find(({ environment }) => environment === app.environment) ?? own.slice(0, 1);
  });
}

export const baseBranchOf = async ({ forge }: Pick<Premises, 'forge'>, target: Target) =>
  target.base ?? forge.defaultBranch();

export async function newestBase(kit: Premises, target: Target, signal: AbortSignal) {
  const branch = await baseBranchOf(kit, target);
  const head = await kit.forge.fetch(branch, signal);
  if (!head) throw new Trouble({ kind: 'fatal' }, `There is no branch "${branch}". Set \`base\` to one that exists.`);
  return head;
}

/** Makes sure that we have a commit which another worker, or we before a clean-up, fetched from a branch. */
export async function ensureCommit(kit: Premises, commit: string, fetch: () => Promise<unknown>) {
  if (await kit.repository.has(commit)) return;
  await fetch();
  if (await kit.repository.has(commit)) return;
  throw new Trouble({ kind: 'permanent' }, `The commit ${commit} is gone: its branch has been rewritten.`);
}

/** The job's slot, on the ticket's base. */
export async function stageOf(
  kit: Premises,
  job: Subject,
  base = known(job.context.base, 'base'),
): Promise<TicketStage> {
  const app = targetOf(kit, job);
  await ensureCommit(kit, base, () => newestBase(kit, app, job.signal));
  const slot = kit.slot(job.slot);
  await slot.setBase(base);
  return { slot, app, base, signal: job.signal };
}

/** Parks the app's environment if the unmodified base cannot be served, since that is no ticket's fault. */
export async function requireHealthyBase(kit: Premises, job: Subject, stage: Stage) {
  try {
    await kit.prover.probe(stage);
  } catch (error) {
    if (!(error instanceof Unservable)) throw error;
    const reason = `The app "${stage.app.name}" does not run on its unmodified base. ${describeUnservable(error)}`;
    throw new Held(appHold(job.context), kit.runtime.clock.now() + limits.parkedProbeMs, reason);
  }
}

export const describeUnservable = ({ message, output }: Unservable) =>
  output.trim() ? `${message} Its last output:\n${output.trim()}` : message;

/** A BLOCKED verdict is held against the ticket only if the base is healthy. */
export async function unlessParked<Result extends { verdict?: string }>(
  kit: Premises,
  job: Subject,
  stage: Stage,
  result: Result,
) {
  if (result.verdict === 'BLOCKED') await requireHealthyBase(kit, job, stage);
  return result;
}
