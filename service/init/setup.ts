import { posix } from 'node:path';
import { registryHosts } from '../../apps/workspace/setup.ts';
import { chain, inFolder } from './commands.ts';
import { postgresParts } from './connections.ts';
import type { Repository } from './needs.ts';
import { readSchema } from './node-data.ts';
import { packagesOf, type Workspace } from './packages.ts';
import { composerHosts, composerInstall } from './php.ts';
import { expandScript } from './scripts.ts';

export interface FoundSetup {
  command: string;
  hosts: string[];
  secrets: string[];
  env?: Record<string, string>;
}

/** `setup` has no database, so a script that migrates one as packages are installed must not run. */
function installCommand(workspace: Workspace) {
  const { root, install } = workspace;
  if (!install) return [];
  const migrates = packagesOf(workspace)
    .flatMap((member) => expandScript([], member, 'postinstall'))
    .some(({ command }) => /\b(prisma (migrate|db push)|drizzle-kit (migrate|push))\b/.test(command));
  const skip = install.endsWith('--immutable') ? '--mode=skip-build' : '--ignore-scripts';
  return inFolder(root.folder, migrates ? `${install} ${skip}` : install);
}

/** Prisma's settings file refuses to load without the database's address, even to generate a client. */
const generatorVariables = ({ files, workspaces }: Repository) => {
  const packages = workspaces.flatMap(packagesOf);
  return packages
    .filter(({ folder }) => files.find(folder, /^prisma\.config\.\w+$/).length > 0)
    .flatMap((member) => readSchema(files, packages, member)?.variables ?? [])
    .filter((name) => /UR[LI]/.test(name))
    .map((name) => [name, postgresParts.URL]);
};

export function findSetup(repository: Repository, before: string[], after: string[]): FoundSetup | null {
  const { files, workspaces } = repository;
  const command = chain([...before, ...workspaces.flatMap(installCommand), ...after]);
  if (!command) return null;
  const settings = workspaces
    .flatMap(({ root }) => ['.npmrc', '.yarnrc.yml'].map((name) => posix.join(root.folder, name)))
    .map((path) => files.text(path).replace(/^\s*[#;].*/gm, ''))
    .join('\n');
  const all = (pattern: RegExp) => [...new Set([...settings.matchAll(pattern)].map(([, found = '']) => found))];
  const variables = generatorVariables(repository);
  return {
    command,
    hosts: [
      ...all(/registry(?:Server)?\s*[=:]\s*["']?https?:\/\/(?:[^/\s]*@)?([\w.:-]+)/gi),
      ...(after.includes(composerInstall) ? composerHosts : []),
    ].filter((host) => !registryHosts.includes(host)),
    secrets: all(/\$\{(\w+)\}/g),
    env: variables.length > 0 ? Object.fromEntries(variables) : undefined,
  };
}
