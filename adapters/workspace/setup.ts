import { lstat, mkdir, rename, rmdir } from 'node:fs/promises';
import { basename, join, relative } from 'node:path';
import { execa } from 'execa';
import { limits } from '../../events/limits.ts';
import { removeTree } from '../sandbox/folders.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { minutesOf, runToEnd, shell } from './commands.ts';
import { Unservable } from './slot.ts';
import type { Tree } from './tree.ts';
import { compareLayer } from './untracked.ts';

export interface Setup {
  command: string;
  /** Reached besides the public registries. */
  hosts?: string[];
  env?: Record<string, string>;
  /** Variables that only `setup` gets, and only on the base. Everywhere else they are empty. */
  secrets?: Record<string, string>;
}

/** The public registries, and where packages and their install scripts commonly fetch from. */
export const registryHosts = [
  ...['registry.npmjs.org', 'registry.yarnpkg.com', 'repo.yarnpkg.com', 'npm.jsr.io', 'nodejs.org'],
  ...['github.com', 'codeload.github.com', 'objects.githubusercontent.com', 'release-assets.githubusercontent.com'],
  ...['pypi.org', 'files.pythonhosted.org'],
];

/** They hold results for one tree, and the layer serves many. Vite also renames its own, which a view cannot do. */
const caches = ['.turbo', '.nx', '.parcel-cache'];
const cachesInModules = ['.vite', '.vite-temp', '.cache'];

/** The two halves of a dependency layer. `files` appears last, and at once. */
export const partsOf = (layer: string) => ({
  files: join(layer, 'files'),
  tools: { hostPath: join(layer, 'tools'), name: 'tools' },
});

/** What every program that uses a layer is told. Package managers keep what they will need again in `tools`. */
export function layerVariables(sandbox: Sandbox, layer: string, setup: Setup) {
  const tools = sandbox.pathOf(partsOf(layer).tools);
  return {
    // Package managers refuse to start if their settings name a variable that is not set.
    ...Object.fromEntries(Object.keys(setup.secrets ?? {}).map((name) => [name, ''])),
    COREPACK_HOME: join(tools, 'corepack'),
    COREPACK_ENABLE_AUTO_PIN: '0',
    PNPM_HOME: join(tools, 'pnpm'),
    YARN_GLOBAL_FOLDER: join(tools, 'yarn'),
    npm_config_update_notifier: 'false',
  };
}

/** Leaves only what `setup` added. Its copy of a tracked file would come back in a commit that deletes the file. */
async function trim(made: string, tree: Tree) {
  const { own, covered, shared } = await compareLayer(made, tree.worktree);
  const stale = [...covered, ...own.filter((path) => caches.includes(basename(path)))];
  for (const modules of own.filter((path) => basename(path) === 'node_modules')) {
    const isFolder = (await lstat(join(made, modules))).isDirectory();
    if (isFolder) stale.push(...cachesInModules.map((cache) => join(modules, cache)));
  }
  await removeTree(...stale.map((path) => join(made, path)));
  for (const folder of shared) await rmdir(join(made, folder)).catch(() => {});
}

/** Removes the settings files in which `setup` put a secret, and refuses a layer that holds one anywhere else. */
async function removeSecrets(layer: string, secrets: string[]) {
  if (secrets.length === 0) return;
  const search = await execa('grep', ['-rlF', '-D', 'skip', '--null', '-f', '-', layer], {
    input: secrets.join('\n'),
    env: { LC_ALL: 'C' },
    reject: false,
  });
  if (search.failed && search.exitCode !== 1) {
    throw new Unservable("What `setup` made could not be searched for the registry's secret.", search.stderr);
  }
  const holders = search.stdout.split('\0').slice(0, -1);
  const others = holders.filter((path) => !/\/\.(npmrc|yarnrc|yarnrc\.yml|netrc)$/.test(path));
  if (others.length > 0) {
    const names = others.map((path) => relative(layer, path).replace(/^made\//, '')).join('\n');
    throw new Unservable("`setup` left the registry's secret in these files. Make it remove them.", names);
  }
  await removeTree(...holders);
}

/** Runs `setup` on `tree`, and keeps what it made in `layer`. Throws `Unservable`. */
export async function buildLayer(
  layer: string,
  { sandbox, setup, tree, isBase }: { sandbox: Sandbox; setup: Setup; tree: Tree; isBase: boolean },
  signal: AbortSignal,
) {
  const { files, tools } = partsOf(layer);
  const secrets = isBase ? (setup.secrets ?? {}) : {};
  const values = Object.values(secrets)
    .flatMap((secret) => secret.split('\n'))
    .filter(Boolean);
  await removeTree(layer);
  await mkdir(tools.hostPath, { recursive: true });
  // On disk, since download caches are too large for the sandbox's own home, which is memory.
  const home = { hostPath: await sandbox.scratch(), name: 'home', writable: true };
  const view = await sandbox.view([tree.localFiles, ...tree.source]);
  try {
    const launch = {
      command: shell(setup.command),
      view,
      mounts: [...tree.mounts, { ...tools, writable: true }, home],
      env: {
        CI: 'true',
        HOME: sandbox.pathOf(home),
        ...layerVariables(sandbox, layer, setup),
        ...setup.env,
        ...secrets,
      },
      network: { hosts: [...registryHosts, ...(setup.hosts ?? [])] },
    };
    const { exitCode, output } = await runToEnd(sandbox, launch, limits.setupMs, signal);
    if (exitCode !== 0) {
      const ending =
        exitCode === null ? `did not end within ${minutesOf(limits.setupMs)}` : `exited with status ${exitCode}`;
      const redacted = values.reduce((text, secret) => text.replaceAll(secret, '[secret]'), output);
      throw new Unservable(`The setup command \`${setup.command}\` ${ending}.`, redacted);
    }
    const made = join(layer, 'made');
    await view.keep(made);
    await trim(made, tree);
    await removeSecrets(layer, values);
    await rename(made, files);
  } catch (error) {
    await removeTree(layer);
    throw error;
  } finally {
    await Promise.all([view.dispose(), removeTree(home.hostPath)]);
  }
}
