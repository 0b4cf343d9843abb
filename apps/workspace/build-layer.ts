import { existsSync } from 'node:fs';
import { mkdir, readlink } from 'node:fs/promises';
import { join } from 'node:path';
import { hide } from '../../lib/secrets.ts';
import { endingOf } from '../../lib/text.ts';
import { copyLayers, removeTree } from '../sandbox/folders.ts';
import type { Launch, Sandbox, View } from '../sandbox/sandbox.ts';
import { captureOutput, runToEnd, shell } from './commands.ts';
import { checksumLayer, type Layer, type LayerRecord, layerPaths } from './layer.ts';
import { removeSecrets } from './layer-secrets.ts';
import { workspaceLimits } from './limits.ts';
import { requirePrograms } from './missing-program.ts';
import { layerVariables, type Setup, setupNetwork } from './setup.ts';
import { fingerprint, toSetupInputs } from './setup-inputs.ts';
import { AppStartError } from './slot.ts';
import { type Original, splitLayer } from './split-layer.ts';
import { type Accesses, canTrace, readTrace, traced } from './trace.ts';
import type { Tree } from './tree.ts';
import { walk } from './walk.ts';

export interface Build {
  sandbox: Sandbox;
  setup: Setup;
  tree: Tree;
  isBase: boolean;
  /** For a candidate, the layer of its base. */
  baseLayer?: Layer;
}

/** `setup` ran out of time. */
export class SetupTimeoutError extends AppStartError {}

const secretValues = ({ setup, isBase }: Build) =>
  Object.values(isBase ? (setup.secrets ?? {}) : {})
    .flatMap((secret) => secret.split('\n'))
    .filter(Boolean);

/** Gives what `setup` looked at, if it is a base's and could be traced. */
async function runSetup(folder: string, view: View, build: Build, signal: AbortSignal) {
  const { sandbox, setup, tree, isBase, baseLayer } = build;
  const { tools, home: homePath } = layerPaths(folder);
  // On disk, since download caches are too large for the sandbox's own home, which is memory.
  const home = { hostPath: homePath, name: 'home', writable: true };
  // A candidate gets no secret, so it installs private packages from what its base downloaded.
  const downloads = baseLayer && layerPaths(baseLayer.folder);
  const hasDownloads = downloads !== undefined && existsSync(downloads.home);
  await mkdir(folder, { recursive: true });
  await copyLayers(hasDownloads ? [downloads.home] : [], home.hostPath);
  await copyLayers(hasDownloads ? [downloads.tools.hostPath] : [], tools.hostPath);

  const isTraced = isBase && (await canTrace(sandbox, signal));
  const trace = { hostPath: await sandbox.scratch(), name: 'trace', writable: true };
  const launch: Launch = {
    command: isTraced ? traced(setup.command, join(sandbox.pathOf(trace), 'calls')) : shell(setup.command),
    view,
    mounts: [...tree.mounts, { ...tools, writable: true }, home, trace],
    env: {
      CI: 'true',
      HOME: sandbox.pathOf(home),
      ...layerVariables(sandbox, folder, setup),
      ...(hasDownloads && { npm_config_prefer_offline: 'true' }),
      ...setup.env,
      ...(isBase && setup.secrets),
    },
    network: setupNetwork(setup, isBase),
  };
  try {
    const { exitCode, output, exceeded } = await runToEnd(sandbox, launch, workspaceLimits.setupMs, signal);
    if (exitCode === 0) return isTraced ? await readTrace(join(trace.hostPath, 'calls'), view.path) : null;
    if (exceeded) {
      const message = `The setup command \`${setup.command}\` did not finish. ${exceeded}`;
      throw new AppStartError(message, hide(output, secretValues(build)));
    }
    requirePrograms({ exitCode, output });
    const limit = hasDownloads ? ' On a fix it gets no secret, so it has only the private packages of the base.' : '';
    throw new (exitCode === null ? SetupTimeoutError : AppStartError)(
      `The setup command \`${setup.command}\` ${endingOf(exitCode, workspaceLimits.setupMs)}.${limit}`,
      hide(output, secretValues(build)),
    );
  } finally {
    await removeTree(trace.hostPath);
  }
}

async function listOriginals(layers: string[]) {
  const originals = new Map<string, Original>();
  for (const layer of layers) {
    for (const [path, stats] of await walk(layer)) originals.set(path, { hostPath: join(layer, path), stats });
  }
  return originals;
}

/** Asked of the view, since an overlay and a copy keep deletions in different ways. */
async function findDeleted(sandbox: Sandbox, view: View, paths: string[], signal: AbortSignal) {
  const script = String.raw`for path; do [ -e "$path" ] || [ -L "$path" ] || printf '%s\0' "$path"; done`;
  const launch = { view, command: ['xargs', '-0', ...shell(script)], stdin: ['.', ...paths].join('\0') };
  const limit = { what: 'The list of the files that `setup` deleted', bytes: workspaceLimits.checkoutReadMaxBytes };
  return (await captureOutput(sandbox, launch, limit, signal)).toString().split('\0').slice(0, -1);
}

/** The target of each symbolic link in `layers`. Later layers hide earlier ones. */
async function readLinks(layers: string[]) {
  const links = new Map<string, string>();
  for (const [path, { hostPath, stats }] of await listOriginals(layers)) {
    if (stats.isSymbolicLink()) links.set(path, await readlink(hostPath));
  }
  return links;
}

async function recordInputs(accesses: Accesses, root: string, { entries }: Tree, layers: string[]) {
  const inputs = toSetupInputs(accesses, { root, entries, links: await readLinks(layers) });
  return inputs && { ...inputs, fingerprint: fingerprint(inputs, entries) };
}

/** Runs `setup` on a commit, and keeps what it made in `folder`. Throws `AppStartError`. */
export async function buildLayer(
  folder: string,
  build: Build,
  signal: AbortSignal,
): Promise<Pick<LayerRecord, 'inputs' | 'deleted' | 'checksum'>> {
  const { sandbox, tree } = build;
  const { added, edited, home } = layerPaths(folder);
  const sources = [tree.localFiles, ...tree.source, tree.largeFiles];
  const view = await sandbox.view(sources);
  try {
    const accesses = await runSetup(folder, view, build, signal);
    const originals = await listOriginals(sources);
    const deleted = await findDeleted(sandbox, view, [...originals.keys()], signal);
    await view.keep(added);
    await splitLayer(folder, originals);
    const secrets = secretValues(build);
    await (secrets.length > 0 ? removeSecrets(folder, secrets) : removeTree(home));
    const inputs = accesses && (await recordInputs(accesses, view.path, tree, [added, ...sources, edited]));
    return { inputs, deleted, checksum: await checksumLayer(folder) };
  } finally {
    await view.dispose();
  }
}
