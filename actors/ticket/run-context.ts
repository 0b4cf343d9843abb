import { z } from 'zod';
import { AppStartError } from '../../apps/workspace/slot.ts';
import { limits } from '../../events/limits.ts';
import { ClassifiedError } from '../../lib/errors.ts';
import { appHold } from '../../machines/breaker.ts';
import type { TicketContext } from '../../machines/ticket/context.ts';
import type { ProbeRequest } from '../../proof/probe.ts';
import type { RunContext } from '../../proof/prover.ts';
import type { ProofRecord } from '../../proof/runs.ts';
import { MustWait } from '../runtime/failures.ts';
import type { Target } from '../settings.ts';
import { isBrokenOnLoad } from './broken-on-load.ts';
import { type AppDeps, known, type Subject } from './deps.ts';
import { watchRuns } from './live.ts';

export type TicketRunContext = RunContext & { app: Target };

export function targetOf(
  { settings }: Pick<AppDeps, 'settings'>,
  { context: { app, environment } }: Pick<Subject, 'context'>,
) {
  const target = settings.targets.find((one) => one.name === app && one.environment === environment);
  if (!target) throw new ClassifiedError({ kind: 'permanent' }, `The app "${app}" is no longer in the configuration.`);
  return target;
}

/** One target for each of the other apps: in the ticket's environment, where they have it. */
export function otherAppsOf({ settings: { targets } }: Pick<AppDeps, 'settings'>, app: Target) {
  const names = new Set(targets.map(({ name }) => name).filter((name) => name !== app.name));
  return [...names].flatMap((name) => {
    const own = targets.filter((target) => target.name === name);
    return own.find(({ environment }) => environment === app.environment) ?? own.slice(0, 1);
  });
}

export const findBaseBranch = async ({ forge }: Pick<AppDeps, 'forge'>, target: Target) =>
  target.base ?? forge.defaultBranch();

export const fetchBase = async (deps: AppDeps, target: Target, signal: AbortSignal) =>
  deps.forge.fetch(await findBaseBranch(deps, target), signal);

/** Holds every ticket of one app's environment, and no other, until it has been tried again. */
export const parkEnvironment = (context: Pick<TicketContext, 'app' | 'environment'>, now: number, reason: string) =>
  new MustWait(appHold(context), now + limits.parkedProbeMs, reason);

export const describeMissingBase = async (deps: AppDeps, target: Target) =>
  `The app "${target.name}" has no branch "${await findBaseBranch(deps, target)}". Set \`base\` to one that exists.`;

export async function fetchNewestBase(deps: AppDeps, target: Target, signal: AbortSignal) {
  const head = await fetchBase(deps, target, signal);
  if (head) return head;
  const place = { app: target.name, environment: target.environment };
  throw parkEnvironment(place, deps.runtime.clock.now(), await describeMissingBase(deps, target));
}

/** Makes sure that we have a commit which another worker, or we before a clean-up, fetched from a branch. */
export async function ensureCommit(deps: AppDeps, commit: string, fetch: () => Promise<unknown>) {
  if (await deps.repository.has(commit)) return;
  await fetch();
  if (await deps.repository.has(commit)) return;
  throw new ClassifiedError({ kind: 'permanent' }, `The commit ${commit} is gone: its branch has been rewritten.`);
}

const routeSchema = z.object({ route: z.string().nullable() }).nullable();

/** The job's slot, on the ticket's base. */
export async function openRunContext(
  deps: AppDeps,
  job: Subject,
  base = known(job.context.base, 'base'),
): Promise<TicketRunContext> {
  const app = targetOf(deps, job);
  await ensureCommit(deps, base, () => fetchBase(deps, app, job.signal));
  const slot = deps.slot(job.slot);
  await slot.setBase(base);
  const route = routeSchema.parse(await job.artifacts.result('target'))?.route;
  const readAttachment = (name: string) => job.artifacts.read(`collect/attachments/${name}`);
  return { slot, app, base, route, readAttachment, signal: job.signal, ...watchRuns(deps, job) };
}

/**
 * Parks the app's environment if specs cannot work on the unmodified base, since that is no ticket's fault.
 * Otherwise it gives warnings. `routes` are pages that the ticket needs besides its own.
 */
export async function requireHealthyBase(
  deps: AppDeps,
  job: Subject,
  runContext: TicketRunContext,
  { routes, mayBeBrokenOnLoad }: { routes?: string[]; mayBeBrokenOnLoad?: boolean } = {},
) {
  const isTheBug = mayBeBrokenOnLoad || (await isBrokenOnLoad(job.artifacts));
  const tolerates: ProbeRequest['tolerates'] = isTheBug ? ['broken', 'empty'] : [];
  try {
    return await deps.prover.probe({ ...runContext, links: runContext.app.links, routes, tolerates });
  } catch (error) {
    if (!(error instanceof AppStartError)) throw error;
    const reason = `The app "${runContext.app.name}" does not run on its unmodified base. ${describeStartError(error)}`;
    throw parkEnvironment(job.context, deps.runtime.clock.now(), reason);
  }
}

export const describeStartError = ({ message, output }: AppStartError) =>
  output.trim() ? `${message} Its last output:\n${output.trim()}` : message;

/** A blocked proof, or a spec that failed to show the bug where we refused something, counts only on a healthy base. */
export async function unlessParked<Result extends { verdict?: string; record?: ProofRecord }>(
  deps: AppDeps,
  job: Subject,
  runContext: TicketRunContext,
  result: Result,
) {
  const { verdict, record } = result;
  const mayBeOurs = verdict === 'BLOCKED' || (verdict === 'NOT_REPRODUCED' && record?.refused.length);
  if (mayBeOurs) await requireHealthyBase(deps, job, runContext, { routes: record?.routes });
  return result;
}
