import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { agentRunner } from '../actors/agent/runner.ts';
import type { Settings } from '../actors/settings.ts';
import type { AppDeps, PhaseDeps } from '../actors/ticket/deps.ts';
import { findBaseBranch } from '../actors/ticket/run-context.ts';
import { writeEvidence } from '../actors/ticket/writing/evidence.ts';
import { openAgents } from '../adapters/agents/open.ts';
import { isLocalForge } from '../adapters/forges/kinds.ts';
import { openArtifacts } from '../events/artifacts.ts';
import { UsageError } from '../lib/errors.ts';
import { openRepository } from '../lib/git/open.ts';
import type { Repository } from '../lib/git/repository.ts';
import { cachePaths } from './caches.ts';
import type { Config } from './config/schema.ts';
import { secretsOf } from './config/secrets.ts';
import { readSettings } from './config/settings.ts';
import { openForge } from './forge.ts';
import { requireSameCheckout } from './live-workers.ts';
import { type Service, verify } from './service.ts';
import { openSlots, type Slots, slotSettings } from './slots.ts';
import { openTracker, type TicketSource, verifyTracker } from './tracker.ts';

/** A worker's parts, as one version of the configuration has them. */
export interface Wiring {
  config: Config;
  source: TicketSource;
  slots: Slots;
  deps: PhaseDeps;
}

export const differIn = (a: Config, b: Config, keys: readonly (keyof Config)[]) =>
  keys.some((key) => !isDeepStrictEqual(a[key], b[key]));

export const readSettingsAndSecrets = (service: Service, config: Config) =>
  readSettings(service, config, secretsOf(service.root, config, service.nats.url));

export const openOwnRepository = (service: Service) => openRepository(cachePaths(service).repository);

/** What it takes to run a ticket's app, with no model. */
export async function openAppDeps(
  service: Service,
  config: Config,
  { settings, repository, slots }: { settings: Settings; repository: Repository; slots: Slots },
) {
  const { runtime, board, home, nats } = service;
  const source = await openTracker(service, config);
  const deps: AppDeps = {
    ...{ runtime, board, settings, repository },
    ...{ sandbox: slots.sandbox, slot: slots.slot, background: slots.background, prover: slots.prover },
    artifactStore: await openArtifacts(nats.connection),
    forge: await openForge(service, config, repository),
    trackerFor: source.trackerFor,
    showEvidence: (job) => writeEvidence(join(home, 'evidence'), job),
  };
  return { source, deps };
}

/** A missing branch parks its own environment. Only if none is left is there nothing to start for. */
async function requireSomeBase({ forge, settings, runtime }: AppDeps) {
  const { signal } = new AbortController();
  const branches = await forge.listBranches(signal);
  const bases = new Set(await Promise.all(settings.targets.map((target) => findBaseBranch({ forge }, target))));
  const missing: string[] = [];
  for (const base of bases) if (!branches.includes(base) && !(await forge.fetch(base, signal))) missing.push(base);
  if (missing.length === 0) return;
  const problem = `There is no branch "${missing.join('" or "')}". Set \`base\` to one of: ${branches.slice(0, 10).join(', ')}.`;
  if (missing.length === bases.size) throw new UsageError(problem);
  runtime.logger.warn(`${problem} Until then, the tickets of that environment wait.`);
}

/**
 * Opens every part that phases work with, and keeps those of `previous` whose settings are the same.
 * Throws `UsageError`, before any work, if one of them cannot be had.
 */
export async function wireWorker(
  service: Service,
  { name, takesTicketsIn }: { name: string; takesTicketsIn: boolean },
  config: Config,
  previous?: Wiring,
): Promise<Wiring> {
  const { runtime, home } = service;
  const isNew = (...keys: (keyof Config)[]) => !previous || differIn(config, previous.config, keys);
  if (isNew('tracker', 'forge')) {
    if (config.tracker.kind === 'folder') await requireSameCheckout(service, 'ticket files');
    else if (isLocalForge(config.forge)) await requireSameCheckout(service, 'local branches');
  }

  // Shadow mode can be laid over the very settings that are in force, while the files that they name are broken.
  const isSameReading = previous?.config.prompts === config.prompts;
  const settings = isSameReading
    ? { ...previous.deps.settings, shadow: config.shadow }
    : readSettingsAndSecrets(service, config);
  const repository = previous?.deps.repository ?? (await openOwnRepository(service));
  function onRebuild(slot: number, reason: string) {
    runtime.logger.warn(`Slot ${slot} was rebuilt: ${reason}`);
    runtime.send('slots', name, { type: 'rebuilt', slot, reason }).catch(() => {});
  }
  const slots =
    previous && !isNew(...slotSettings)
      ? previous.slots
      : await openSlots(service, config, { folder: join(home, 'workshop'), repository, onRebuild });

  try {
    const { source, deps } = await openAppDeps(service, config, { settings, repository, slots });
    const agent =
      previous?.slots === slots && !isNew('agent', 'agentFor')
        ? previous.deps.agent
        : agentRunner(await openAgents(config, slots.sandbox, process.env));

    // At a change, a dead credential is a reason to keep what works, and not to stop.
    const check = (act: () => Promise<void>) => (previous ? act() : verify(service, act));
    const beginsToWrite = previous?.config.shadow && !config.shadow;
    await check(async () => {
      if (isNew('forge') || beginsToWrite) await deps.forge.verify();
      if (isNew('forge', 'base', 'apps')) await requireSomeBase(deps);
    });
    if (takesTicketsIn && (isNew('tracker') || beginsToWrite))
      await check(() => verifyTracker(source, service.runtime.logger));
    return { config, source, slots, deps: { ...deps, agent } };
  } catch (error) {
    if (slots !== previous?.slots) await slots.close();
    throw error;
  }
}
