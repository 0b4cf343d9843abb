import { writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import pLimit from 'p-limit';
import { needsSeed, runBesideDatabases, runSeed, type Seeded, withCopyOfData } from '../services/seed.ts';
import { type Additions, openCheckout } from './checkout.ts';
import { networkOf, runToEnd, shell } from './commands.ts';
import { findCompilerCache, keepCompilerCache } from './compiler-cache.ts';
import { layerPaths } from './layer.ts';
import { fits, type Layers } from './layers.ts';
import { listLeftOut } from './left-out.ts';
import { liveEdits } from './live-edits.ts';
import { startServer } from './server.ts';
import { layerVariables, type Setup } from './setup.ts';
import { addUser, createSide, endUsers, keepLease, keepSeed, releaseLeases, type Side } from './side.ts';
import { type App, AppStartError, type Checkout, type CheckoutOptions, type Server, type Slot } from './slot.ts';
import { checkOutTree, type Tree, type TreeSources } from './tree.ts';

export interface SlotParts extends TreeSources {
  installer?: { setup: Setup; layers: Layers };
  onRebuild(reason: string): void;
}

interface ServerFiles {
  seeded?: Seeded;
  /** The app whose compiler's cache it starts with. */
  cachedFor?: App;
}

export function openSlot(folder: string, parts: SlotParts): Slot & { releaseLayers(): void } {
  const { sandbox, installer } = parts;
  const [base, other] = [createSide(join(folder, 'base')), createSide(join(folder, 'other'))];
  const inTurn = pLimit(1);
  let baseCommit: string | undefined;
  let awaitsLayer = false;
  let stay = new AbortController();

  async function switchTo(side: Side, commit: string) {
    if (side.isChecked && side.tree?.commit === commit && side.tree.isIntact()) return side.tree;
    side.isChecked = false;
    await endUsers(side);
    const { tree, damage } = await checkOutTree(side.folder, commit, parts, side.tree !== undefined);
    if (damage) parts.onRebuild(damage);
    if (side.tree?.commit !== commit) releaseLeases(side);
    Object.assign(side, { tree, isChecked: true, leftOutLists: new Set() });
    return tree;
  }

  async function prepareAdditions(side: Side, tree: Tree, { installed, forEditing, signal }: CheckoutOptions) {
    const added = installed ? [tree.localFiles] : [];
    const edited = installed && !forEditing ? [tree.largeFiles] : [];
    const additions: Additions = {
      added,
      edited,
      deleted: [],
      mounts: [],
      env: {},
      leftOut: `left-out-${installed}`,
    };
    if (installed && installer) {
      const baseTree = baseCommit === undefined ? undefined : await switchTo(base, baseCommit);
      if (baseTree?.problem) throw baseTree.problem;
      awaitsLayer = true;
      const lease = await installer.layers.provide(tree, baseTree, signal).finally(() => {
        awaitsLayer = false;
      });
      keepLease(side, lease);
      const { folder: layer, deleted } = lease.layer;
      const paths = layerPaths(layer);
      added.unshift(paths.added);
      Object.assign(additions, {
        ...(!forEditing && { edited: [...edited, paths.edited], deleted }),
        mounts: [paths.tools],
        env: layerVariables(sandbox, layer, installer.setup),
        leftOut: `left-out-${basename(layer)}`,
      } satisfies Partial<Additions>);
    }
    if (!side.leftOutLists.has(additions.leftOut)) {
      await writeFile(join(tree.extras.hostPath, additions.leftOut), await listLeftOut(added, tree.worktree));
      side.leftOutLists.add(additions.leftOut);
    }
    return additions;
  }

  const checkOut = (commit: string, options: CheckoutOptions, { seeded, cachedFor }: ServerFiles = {}) =>
    inTurn(async () => {
      const { installed, signal } = options;
      signal.throwIfAborted();
      const side = commit === baseCommit ? base : other;
      // Whoever was told of a problem may have mended it.
      for (const each of [base, side]) if (installed && each.tree?.problem) each.isChecked = false;
      const tree = await switchTo(side, commit);
      if (installed && tree.problem) throw tree.problem;
      const additions = await prepareAdditions(side, tree, options);
      if (seeded) additions.edited.push(seeded.written);
      const layer = side.leases.at(-1)?.layer;
      if (layer && cachedFor)
        additions.cache = await findCompilerCache({ layer, app: cachedFor, tree, base: base.tree });
      const opened = await openCheckout(sandbox, tree, additions, signal);
      const checkout: Checkout = { ...opened, dispose: addUser(side, opened.dispose) };
      return { side, tree, checkout, layer, isCached: additions.cache !== undefined, tenure: side.tenure.signal };
    });

  type Opened = Awaited<ReturnType<typeof checkOut>>;

  /** Runs an app's seed once for all its servers on one commit and install. It uses the checkout up. */
  async function seedOnce({ side, checkout, layer }: Opened, app: App, signal: AbortSignal) {
    const key = JSON.stringify([layer?.folder, app]);
    const known = side.seeds.get(key);
    if (known) await checkout.dispose();
    return known ?? keepSeed(side, key, runSeed(sandbox, checkout, app, signal));
  }

  async function start({ side, tree, checkout, layer }: Opened, app: App, signal: AbortSignal, seeded?: Seeded) {
    const server = await startServer(sandbox, checkout, { app, seeded }, signal);
    const { isEdited, ...edits } = liveEdits({ repository: parts.repository, app, tree, layer }, server);
    const end = addUser(side, server.stop);
    async function stop() {
      if (layer && !isEdited()) await keepCompilerCache(sandbox, { layer, app, tree }, checkout.launch.view);
      await end();
    }
    return { ...server, ...edits, stop };
  }

  async function serve(commit: string, app: App, given: AbortSignal, isRetry = false): Promise<Server> {
    const cachedFor = isRetry ? undefined : app;
    let opened = await checkOut(commit, { installed: true, signal: given }, needsSeed(app) ? {} : { cachedFor });
    const { layer } = opened;
    const signal = AbortSignal.any([given, opened.tenure]);
    try {
      const seeded = needsSeed(app) ? await seedOnce(opened, app, signal) : undefined;
      if (seeded) opened = await checkOut(commit, { installed: true, signal }, { seeded, cachedFor });
      return await start(opened, app, given, seeded);
    } catch (error) {
      signal.throwIfAborted();
      if (isRetry || !(error instanceof AppStartError) || !installer || !layer) throw error;
      // A base's install is put in doubt by its health check. A candidate's own has no such check to speak for it.
      const isCandidatesFirst = !layer.isBase && !layer.isRebuilt;
      const { discardSuspect, discardIfDamaged } = installer.layers;
      if (!(await (isCandidatesFirst ? discardSuspect(layer) : discardIfDamaged(layer))) && !opened.isCached)
        throw error;
      return serve(commit, app, given, true);
    }
  }

  return {
    setBase: (commit) =>
      inTurn(async () => {
        baseCommit = commit;
        await switchTo(base, commit);
      }),

    async checkout(commit, options) {
      const { seededFor: app, signal } = options;
      const first = await checkOut(commit, options);
      if (!app || !needsSeed(app)) return first.checkout;
      const seeded = await seedOnce(first, app, signal);
      return withCopyOfData(sandbox, (await checkOut(commit, options, { seeded })).checkout, seeded);
    },

    isInstalled: (commit, signal) =>
      inTurn(async () => {
        signal.throwIfAborted();
        // Checking the commit out would end the servers of the one that it replaces.
        const layer = other.leases.at(-1)?.layer ?? base.leases.at(-1)?.layer;
        if (layer && fits(layer, { commit, entries: await parts.repository.listEntries(commit) })) return true;
        return installer?.layers.has(await switchTo(commit === baseCommit ? base : other, commit)) ?? true;
      }),

    run({ launch, data }, command, { timeoutMs, signal, app }) {
      if (app && data) return runBesideDatabases(sandbox, { launch, data }, command, { timeoutMs, signal, app });
      const env = { ...launch.env, CI: 'true', ...app?.env };
      return runToEnd(sandbox, { ...launch, command: shell(command), env, network: networkOf(app) }, timeoutMs, signal);
    },

    serve: (commit, app, signal) => serve(commit, app, signal),

    async discardInstall({ once } = { once: false }) {
      const layer = base.leases.at(-1)?.layer;
      if (!installer || !layer || (once && layer.isRebuilt)) return false;
      return installer.layers.discardSuspect(layer);
    },

    listFiles: (commit) => parts.repository.listEntries(commit),
    isInstallingBase: () =>
      awaitsLayer && baseCommit !== undefined && installer?.layers.isBuilding(baseCommit) === true,

    releaseLayers: () => [base, other].forEach(releaseLeases),

    untilReset: () => stay.signal,

    reset() {
      stay.abort();
      stay = new AbortController();
      return inTurn(async () => {
        for (const side of [base, other]) side.isChecked = false;
        await Promise.all([base, other].map(endUsers));
      });
    },
  };
}
