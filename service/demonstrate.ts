import { join } from 'node:path';
import { rebuildCandidate } from '../actors/ticket/candidate.ts';
import { target } from '../actors/ticket/phases/target.ts';
import { describeStartError, openRunContext } from '../actors/ticket/run-context.ts';
import { AppStartError } from '../apps/workspace/slot.ts';
import { ArtifactTree } from '../events/artifact-tree.ts';
import type { Demonstration } from '../events/ticket.ts';
import { jsonFile } from '../lib/files.ts';
import type { TicketContext } from '../machines/ticket/context.ts';
import { findWindowedBrowser } from '../proof/browser/browser.ts';
import { videoFiles } from '../proof/browser/video.ts';
import { recordDemonstration } from '../proof/demonstrate.ts';
import { proofLimits } from '../proof/limits.ts';
import { backendLock } from './backend-lock.ts';
import { openAppDeps, openOwnRepository, readSettingsAndSecrets } from './deps.ts';
import type { Service } from './service.ts';
import { openSlots } from './slots.ts';

interface Person {
  say(text: string): void;
  askVerdict(signal: AbortSignal): Promise<Demonstration['verdict']>;
  signal: AbortSignal;
}

/** Opens the app in a window, on the base or on the fix, and keeps what the person does there. */
export async function demonstrateTicket(
  service: Service,
  id: string,
  context: TicketContext,
  { say, askVerdict, signal }: Person,
): Promise<Demonstration> {
  const isOfFix = context.ending?.awaits === 'verdict';
  const config = service.config.current;
  const browser = await findWindowedBrowser(config.browser);
  const [settings, repository] = [readSettingsAndSecrets(service, config), await openOwnRepository(service)];
  // A slot of its own, so that a running service keeps all of its slots.
  const slots = await openSlots(service, config, { folder: join(service.home, 'demonstration'), repository });
  try {
    const { deps } = await openAppDeps(service, config, { settings, repository, slots });
    const { artifactStore } = deps;
    const job = { context, artifacts: await ArtifactTree.open(artifactStore, id, context.artifacts), slot: 0, signal };
    say(`Starting ${context.app} ${isOfFix ? 'with' : 'without'} the fix.`);
    const stage = await openRunContext(deps, job);
    const { inputs, video } = await recordDemonstration({ ...deps, browser, lock: backendLock(service) }, stage, {
      commit: isOfFix ? await rebuildCandidate(deps, job) : stage.base,
      route: (await target.readResult(job.artifacts))?.route ?? '/',
      onOpen: () =>
        say(
          `${isOfFix ? 'Try to make the bug happen' : 'Show the bug once'}, then close the window. Your clicks, keys and the page are recorded, for up to ${proofLimits.demonstrationMs / 60_000} minutes.`,
        ),
    });
    const verdict = isOfFix ? await askVerdict(signal) : null;
    const recording = await ArtifactTree.open(artifactStore, id, null);
    // A demonstration of the bug is cut into frames for the model, so one format will do.
    const files = isOfFix ? videoFiles('confirmation', video) : videoFiles('demonstration', { webm: video.webm });
    await recording.add(isOfFix ? 'validate' : 'demonstrate', {
      ...files,
      'result.json': jsonFile({ inputs, verdict }),
    });
    return { artifacts: String(await recording.save()), tree: isOfFix ? context.candidate : null, verdict };
  } catch (error) {
    throw error instanceof AppStartError ? new Error(describeStartError(error)) : error;
  } finally {
    await slots.close();
  }
}
