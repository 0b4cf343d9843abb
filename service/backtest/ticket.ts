import { mkdir, realpath } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { agentRunner } from '../../actors/agent/runner.ts';
import { type Driving, driveTicket, type End } from '../../actors/backtest/drive.ts';
import { grade, unrunnable } from '../../actors/backtest/grade.ts';
import { isolatedIn } from '../../actors/backtest/isolate.ts';
import { admit } from '../../actors/leader/intake.ts';
import { clip } from '../../actors/runtime/failures.ts';
import { isPicture } from '../../actors/ticket/phases/collect.ts';
import { openAgents } from '../../adapters/agents/open.ts';
import type { ReadBeforeFix } from '../../adapters/trackers/archive.ts';
import { fileAsFiled } from '../../adapters/trackers/folder/archive.ts';
import { isWithin, removeTree } from '../../apps/sandbox/folders.ts';
import { ticketId } from '../../events/ticket.ts';
import { digest } from '../../lib/digest.ts';
import { isVideo } from '../../lib/files.ts';
import { withoutSecrets } from '../../lib/secrets.ts';
import type { FixedTicket, Grades } from '../../projections/backtest/record.ts';
import { openAppDeps, openOwnRepository, readSettingsAndSecrets } from '../deps.ts';
import type { Service } from '../service.ts';
import { openSlots } from '../slots.ts';
import type { Sources } from './find.ts';
import { configAt } from './setup.ts';
import { workFolder } from './store.ts';

/** A ticket file's own pictures and samples may have been committed after the fix. Code that it links to may not. */
const beforeFix =
  ({ project: { root }, history }: Sources, { base, files, ticket }: FixedTicket): ReadBeforeFix =>
  async (path) => {
    if (!isWithin(root, path)) return undefined;
    const name = relative(root, path);
    const folder = await realpath(dirname(ticket.location));
    const isTicketsOwn = (folder !== root && isWithin(folder, path)) || isPicture(name) || isVideo(name);
    return (await history.readFile(base, name)) ?? (isTicketsOwn && !files.includes(name) ? undefined : null);
  };

/**
 * Runs and grades one ticket. Its repository, installs and every other cache are in a folder that is new, and that no
 * other ticket uses. The real fix comes into it only when the last agent has gone.
 */
export async function backtestTicket(
  service: Service,
  sources: Sources,
  fixed: FixedTicket,
  driving: Driving,
): Promise<End | { kind: 'graded'; grades: Grades }> {
  const { history } = sources;
  const { ticket, base, fix } = fixed;
  const id = ticketId(ticket);
  const own = { ...service, home: join(workFolder(sources.project), digest(id).slice(0, 8)) };
  await removeTree(own.home);
  await mkdir(own.home, { recursive: true });
  await using _folder = { [Symbol.asyncDispose]: () => removeTree(own.home) };

  const config = await configAt(sources, base);
  const settings = { ...readSettingsAndSecrets(service, config), shadow: false };
  const repository = await openOwnRepository(own);
  const slots = await openSlots(own, config, { folder: join(own.home, 'workshop'), repository });
  await using _slots = { [Symbol.asyncDispose]: slots.close };
  const offline = { ...config, tracker: { kind: 'folder' as const, path: own.home }, forge: { kind: 'git' as const } };
  const { readAsFiled } =
    ticket.source === 'file' ? { readAsFiled: fileAsFiled(service.root) } : await sources.archive();
  const deps = {
    ...(await openAppDeps(service, offline, { settings, repository, slots })).deps,
    ...isolatedIn({
      fetchBase: (signal) => history.copyTo(repository, base, signal),
      readAsFiled: (signal) => readAsFiled(ticket, beforeFix(sources, fixed), signal),
    }),
    agent: agentRunner(await openAgents(config, slots.sandbox, process.env)),
  };

  await history.copyTo(repository, base, driving.stopping);
  if ((await service.runtime.load('issue', id)).state === 'new') await admit(service.runtime, ticket);
  const end = await driveTicket(deps, id, driving);
  if (end.kind === 'unrunnable')
    return { kind: 'graded', grades: unrunnable(clip(withoutSecrets(end.reason, settings.secrets))) };
  if (end.kind !== 'rested') return end;

  driving.say('Grading it against the real fix.');
  await slots.reset(0);
  await history.copyTo(repository, fix, driving.stopping);
  return { kind: 'graded', grades: await grade(deps, id, fixed, driving.stopping) };
}
