import { join } from 'node:path';
import type { Network, Sandbox } from '../sandbox/sandbox.ts';
import { layerPaths } from './layer.ts';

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
  ...['pypi.org', 'files.pythonhosted.org', 'rubygems.org', 'index.rubygems.org', 'binaries.prisma.sh'],
];

/** A fix chooses its own install scripts, so on a fix they may only download: they could publish the source otherwise. */
export function setupNetwork({ hosts = [] }: Setup, isBase: boolean): Network {
  const hostsSetting = '`setup.hosts`';
  if (isBase) return { hosts: [...registryHosts, ...hosts], hostsSetting };
  const posts = ['https://github.com/*/*/git-upload-pack', '/-/npm/v1/security/**'];
  return { hosts, readOnlyHosts: registryHosts, posts, hostsSetting };
}

/** What every program that uses a layer is told. Package managers keep what they will need again in `tools`. */
export function layerVariables(sandbox: Sandbox, layer: string, setup: Setup) {
  const tools = sandbox.pathOf(layerPaths(layer).tools);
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
