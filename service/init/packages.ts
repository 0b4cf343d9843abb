import { posix } from 'node:path';
import picomatch from 'picomatch';
import { shellWord } from '../../lib/text.ts';
import { inFolder } from './commands.ts';
import { type Files, isInside } from './files.ts';

interface Manifest {
  name: string;
  packageManager: string;
  scripts: Record<string, string>;
  workspaces: string[] | { packages?: string[] };
  dependencies: object;
  devDependencies: object;
  main: string;
  module: string;
  exports: unknown;
  prisma: { schema?: string; seed?: string };
}

type Manager = keyof typeof managers;
type FoundManifest = Partial<Manifest> & { folder: string };
export type Package = FoundManifest & { manager: Manager };

/** A folder in which dependencies are installed, with the packages that they are installed for. */
export interface Workspace {
  root: Package;
  members: Package[];
  /** Null where there is nothing to install. */
  install: string | null;
}

const managers = {
  pnpm: { lockfiles: ['pnpm-lock.yaml'], frozen: 'pnpm install --frozen-lockfile', exec: 'pnpm exec' },
  yarn: { lockfiles: ['yarn.lock'], frozen: 'yarn install --frozen-lockfile', exec: 'yarn' },
  bun: { lockfiles: ['bun.lock', 'bun.lockb'], frozen: 'bun install --frozen-lockfile', exec: 'bunx' },
  npm: { lockfiles: ['package-lock.json', 'npm-shrinkwrap.json'], frozen: 'npm ci', exec: 'npx' },
};
const managerNames = Object.keys(managers) as Manager[];

/** Folders that hold a part of the app, although no workspace lists them. */
const usualParts = /^(client|frontend|web|ui|server|backend|api)$/;

/** Only npm keeps a script's arguments for itself unless they follow `--`. */
export const runScript = ({ manager, folder }: Package, script: string, args = '') =>
  inFolder(folder, `${manager} run ${shellWord(script)}${args && manager === 'npm' ? ' --' : ''} ${args}`.trim());

export const runTool = ({ manager, folder }: Package, command: string) =>
  inFolder(folder, `${managers[manager].exec} ${command}`);

export const nameOf = ({ name, folder }: { name?: string; folder: string }) =>
  posix.basename(name || (folder === '.' ? 'app' : folder));

export const packagesOf = ({ root, members }: Workspace) => [root, ...members];

export const dependencyNames = ({ dependencies, devDependencies }: FoundManifest) =>
  Object.keys({ ...dependencies, ...devDependencies });

export const dependsOn = (member: Package, pattern: RegExp) =>
  dependencyNames(member).some((name) => pattern.test(name));

/** The innermost package that holds a path. */
export const ownerOf = (packages: Package[], path: string) =>
  packages.filter(({ folder }) => isInside(folder, path)).sort((a, b) => depthOf(b) - depthOf(a))[0];

const depthOf = ({ folder }: Package) => (folder === '.' ? 0 : folder.length);

/** Some packages and all of the repository's own that they depend on, each after its dependencies. */
export function withDependencies(packages: Package[], starts: Package[]) {
  const [seen, ordered] = [new Set<Package>(), [] as Package[]];
  function visit(member: Package) {
    if (seen.has(member)) return;
    seen.add(member);
    const names = dependencyNames(member);
    packages.filter(({ name }) => name && names.includes(name)).forEach(visit);
    ordered.push(member);
  }
  starts.forEach(visit);
  return ordered;
}

function memberFolders(files: Files, { folder, workspaces }: FoundManifest, folders: string[]) {
  const listed = files.yaml<{ packages: string[] }>(posix.join(folder, 'pnpm-workspace.yaml')).packages;
  const globs = listed ?? (Array.isArray(workspaces) ? workspaces : workspaces?.packages) ?? [];
  const absolute = (glob: string) => posix.join(folder, glob.replace(/^!/, '')).replace(/\/$/, '');
  const ignore = globs.filter((glob) => glob.startsWith('!')).map(absolute);
  const isMember = picomatch(globs.filter((glob) => !glob.startsWith('!')).map(absolute), { ignore });
  return folders.filter((each) => each !== folder && isMember(each));
}

function findInstaller(files: Files, root: FoundManifest, members: FoundManifest[]) {
  const has = (name: string) => files.has(posix.join(root.folder, name));
  const isLocked = (name: Manager) => managers[name].lockfiles.some(has);
  const manager =
    managerNames.find((name) => root.packageManager?.startsWith(`${name}@`)) ??
    managerNames.find(isLocked) ??
    (has('pnpm-workspace.yaml') ? 'pnpm' : 'npm');
  const needsAny = members.length > 0 || dependencyNames(root).length > 0;
  if (!isLocked(manager)) return { manager, install: needsAny ? `${manager} install` : null };
  const isNewYarn = manager === 'yarn' && files.text(posix.join(root.folder, 'yarn.lock')).includes('__metadata:');
  return { manager, install: isNewYarn ? 'yarn install --immutable' : managers[manager].frozen };
}

/** The outermost packages, and folders such as `client` that the root holds without listing them. */
export function findWorkspaces(files: Files): Workspace[] {
  const folders = files.paths.filter((path) => posix.basename(path) === 'package.json').map(posix.dirname);
  function read(folder: string): FoundManifest {
    const manifest = files.json<Manifest>(posix.join(folder, 'package.json'));
    // Some teams keep comments among their scripts, as lists.
    const scripts = Object.entries(manifest.scripts ?? {}).filter(([, command]) => typeof command === 'string');
    return { ...manifest, scripts: Object.fromEntries(scripts), folder };
  }
  function open(folder: string): Workspace {
    const root = read(folder);
    const members = memberFolders(files, root, folders).map(read);
    const { manager, install } = findInstaller(files, root, members);
    return { root: { ...root, manager }, members: members.map((each) => ({ ...each, manager })), install };
  }
  const isOutermost = (folder: string) => !folders.some((other) => other !== folder && isInside(other, folder));
  const outermost = folders.filter(isOutermost).map(open);
  const known = outermost.flatMap(packagesOf).map(({ folder }) => folder);
  return [...outermost, ...folders.filter((folder) => usualParts.test(folder) && !known.includes(folder)).map(open)];
}
