import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import pLimit, { type LimitFunction } from 'p-limit';
import { digest } from '../../lib/digest.ts';
import { untilAborted } from '../../lib/signals.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { type Build, buildLayer, SetupTimeoutError } from './build-layer.ts';
import { checksumLayer, type Layer, layerPaths } from './layer.ts';
import { addLayer, type LayerLease, leaseLayer, listLayers, removeUnusedLayers } from './layer-store.ts';
import { workspaceLimits } from './limits.ts';
import type { Setup } from './setup.ts';
import { fingerprint } from './setup-inputs.ts';
import { AppStartError } from './slot.ts';
import type { Tree } from './tree.ts';

/** The cache of what `setup` made, shared by all slots and by all processes on one state folder. */
export interface Layers {
  /** A layer that `setup` would make from `tree`, built if there is none. Throws `AppStartError`. */
  provide(tree: Tree, base: Tree | undefined, signal: AbortSignal): Promise<LayerLease>;
  /** Whether `provide` would find a layer for a tree that is not the base, and so build none. */
  has(tree: Tree): Promise<boolean>;
  /** Discards a layer whose files have changed since it was built, and says whether it did. */
  discardIfDamaged(layer: Layer): Promise<boolean>;
  /** Discards a layer that may be a bad install, unless that has been tried too often. Says whether it is gone. */
  discardSuspect(layer: Layer): Promise<boolean>;
  /** Whether this process is running `setup` on a base. */
  isBuilding(base: string): boolean;
  collectGarbage(): Promise<void>;
}

export const fits = ({ commit, inputs }: Layer, tree: Pick<Tree, 'commit' | 'entries'>) =>
  commit === tree.commit || (inputs !== null && fingerprint(inputs, tree.entries) === inputs.fingerprint);

const queueKey = (commit: string, isBase: boolean) => `${commit} ${isBase}`;

const discard = ({ folder }: Layer) => rm(layerPaths(folder).record, { force: true });

export function openLayers(folder: string, { sandbox, setup }: { sandbox: Sandbox; setup: Setup }): Layers {
  // Installed packages hold native code, and the paths at which they were installed.
  const machine = [process.version, process.arch, sandbox.pathOf(layerPaths(folder).tools)];
  const settings = [setup.command, setup.env, setup.hosts, Object.keys(setup.secrets ?? {})];
  const recipeFor = (tree: Tree) => digest(JSON.stringify([machine, settings, tree.outsideInputs]));
  /** By a layer's folder. */
  const verifiedAt = new Map<string, number>();
  /** By commit, so that a `setup` which hangs on one holds up no other. */
  const queues = new Map<string, { inTurn: LimitFunction; failure?: { error: unknown; sharedUntil: number } }>();
  /** The layers that were discarded on suspicion, and when. */
  const suspects: { layer: Layer; at: number }[] = [];

  async function discardIfDamaged(layer: Layer) {
    verifiedAt.set(layer.folder, Date.now());
    const isSound = (await checksumLayer(layer.folder).catch(() => null)) === layer.checksum;
    if (!isSound) await discard(layer);
    return !isSound;
  }

  async function isUsable(layer: Layer) {
    const { added, edited, tools } = layerPaths(layer.folder);
    if (![added, edited, tools.hostPath].every((path) => existsSync(path))) return false;
    const isVerified = Date.now() - (verifiedAt.get(layer.folder) ?? 0) < workspaceLimits.layerVerifiedMs;
    return isVerified || !(await discardIfDamaged(layer));
  }

  async function find(tree: Tree, isBase: boolean) {
    for (const layer of await listLayers(folder)) {
      if (layer.recipe !== recipeFor(tree) || (isBase && !layer.isBase) || !fits(layer, tree)) continue;
      const lease = await leaseLayer(layer);
      if (lease && (await isUsable(layer))) return lease;
      lease?.release();
    }
    return null;
  }

  async function build(request: Build, signal: AbortSignal) {
    const { tree, isBase } = request;
    await removeUnusedLayers(folder);
    const isRebuilt = suspects.some(({ layer }) => fits(layer, tree));
    const lease = await addLayer(folder, async (destination) => ({
      ...{ recipe: recipeFor(tree), commit: tree.commit, isBase, isRebuilt },
      ...(await buildLayer(destination, request, signal)),
    }));
    verifiedAt.set(lease.layer.folder, Date.now());
    return lease;
  }

  /** One build at a time for each commit. Those who waited for one share its result, be it a layer or a failure. */
  async function buildOnce(request: Build, signal: AbortSignal) {
    const { tree, isBase } = request;
    const key = queueKey(tree.commit, isBase);
    const queue = queues.get(key) ?? { inTurn: pLimit(1) };
    queues.set(key, queue);
    const askedAt = performance.now();

    async function findOrBuild() {
      signal.throwIfAborted();
      if (queue.failure && askedAt < queue.failure.sharedUntil) throw queue.failure.error;
      try {
        return (await find(tree, isBase)) ?? (await build(request, signal));
      } catch (error) {
        const lastingMs = error instanceof SetupTimeoutError ? workspaceLimits.setupTimeoutSharedMs : 0;
        if (error instanceof AppStartError) queue.failure = { error, sharedUntil: performance.now() + lastingMs };
        throw error;
      }
    }

    let own: Promise<LayerLease> | undefined;
    const turn = queue.inTurn(() => (own = findOrBuild()));
    // A caller that gives up leaves the queue at once, but waits for the end of a build that is its own.
    return untilAborted(turn, signal).catch((error) => own ?? Promise.reject(error));
  }

  async function provide(tree: Tree, base: Tree | undefined, signal: AbortSignal): Promise<LayerLease> {
    const isBase = tree === base;
    const found = await find(tree, isBase);
    if (found) return found;
    if (isBase || !base) return buildOnce({ sandbox, setup, tree, isBase }, signal);
    // The base's comes first, and most often serves the candidate too.
    const { layer: baseLayer, release } = await provide(base, base, signal);
    return buildOnce({ sandbox, setup, tree, isBase, baseLayer }, signal).finally(release);
  }

  async function discardSuspect(layer: Layer) {
    if (!existsSync(layerPaths(layer.folder).record)) return true;
    const since = Date.now() - workspaceLimits.reinstallWindowMs;
    const recent = suspects.filter((each) => each.at > since && each.layer.commit === layer.commit);
    if (recent.length >= workspaceLimits.reinstallsMax) return false;
    suspects.push({ layer, at: Date.now() });
    await discard(layer);
    return true;
  }

  return {
    provide,
    async has(tree) {
      const lease = await find(tree, false);
      lease?.release();
      return lease !== null;
    },
    discardIfDamaged,
    discardSuspect,
    isBuilding: (base) => Boolean(queues.get(queueKey(base, true))?.inTurn.activeCount),
    collectGarbage: () => removeUnusedLayers(folder),
  };
}
