import { posix } from 'node:path';
import { shellWord } from '../../lib/text.ts';
import { type Files, isInside } from './files.ts';
import { nameOf, type Package, packagesOf, runScript, runTool, type Workspace } from './packages.ts';
import { expandScript } from './scripts.ts';
import type { Server } from './server.ts';

const port = '--port $PORT';

/** How each dev server is started, how it is told its port, and which port it takes otherwise. */
const devServers: [framework: string, command: RegExp, args: string, usualPort: number][] = [
  ['Vite', /^vite(?! (build|preview|optimize)\b)( |$)/, `${port} --strictPort`, 5173],
  ['Next.js', /^next( dev\b| -|$)/, port, 3000],
  ['Angular', /^ng serve\b/, port, 4200],
  ['Nuxt', /^nux[ti] dev\b/, port, 3000],
  ['Astro', /^astro dev\b/, port, 4321],
  ['React Router', /^react-router dev\b/, port, 5173],
  ['Remix', /^remix vite:dev\b/, `${port} --strictPort`, 5173],
  ['Gatsby', /^gatsby develop\b/, port, 8000],
  ['Rsbuild', /^rsbuild( dev\b| -|$)/, port, 3000],
  ['Parcel', /^parcel(?! (build|watch)\b)( |$)/, port, 1234],
  ['Ember', /^ember (serve|server|s)\b/, port, 4200],
  ['Vue CLI', /^vue-cli-service serve\b/, port, 8080],
  ['webpack', /^webpack( serve|-dev-server)\b/, port, 8080],
  ['Create React App', /^(react-scripts|craco) start\b/, '', 3000],
];

const storybookCommand = /^(storybook dev|start-storybook|sb dev|ng run \S+:storybook)\b/;

export const serveScripts = ['dev', 'start', 'serve'];

const prefixes = /^(cross-env |npx |(pnpm|npm) exec |dotenv (.*? )?-- |(pnpm|yarn) with-env |\w+=("[^"]*"|\S*) )+/;

/** Arguments that are added to a script go to its last command. */
const lastCommand = (script: string) => (script.split('&&').at(-1) ?? '').trim().replace(prefixes, '');

const findDevServer = (script: string) => devServers.find(([, command]) => command.test(lastCommand(script)));

export const startsDevServer = (script: string) => findDevServer(script) !== undefined;

function namedPort(files: Files, folder: string, script: string) {
  const inSettings = /\bserver:\s*\{[^{}]*\bport:\s*(\d+)/.exec(files.textOf(folder, /^vite\.config\.\w+$/));
  return Number((/(?:--port[ =]|-p |\bPORT=)(\d+)/.exec(script) ?? inSettings)?.[1]);
}

function findOrigin(files: Files, folder: string, script: string) {
  const isSecure =
    /(--ssl|--https|\bHTTPS=true)( |$)|--experimental-https-cert\b/.test(script) ||
    /[[,]\s*basicSsl\(|^\s*https:\s*\{/m.test(files.textOf(folder, /^vite\.config\.\w+$/));
  return isSecure ? 'https://localhost:$PORT' : undefined;
}

/** A script such as `dev` may only start others, of which one is the dev server. */
function scriptedApp(files: Files, member: Package): Server[] {
  const { folder } = member;
  for (const { name, command } of serveScripts.flatMap((script) => expandScript([], member, script))) {
    const found = findDevServer(command);
    if (!found) continue;
    const [framework, , args, defaultPort] = found;
    const serve = runScript(member, name, args);
    const usualPort = namedPort(files, folder, command) || defaultPort;
    return [{ name: nameOf(member), folder, serve, framework, usualPort, origin: findOrigin(files, folder, command) }];
  }
  return [];
}

function angularApps(files: Files, member: Package): Server[] {
  type Project = { architect?: { serve?: object }; targets?: { serve?: object } };
  const { folder } = member;
  const { projects = {} } = files.json<{ projects: Record<string, Project> }>(posix.join(folder, 'angular.json'));
  return Object.entries(projects)
    .filter(([, { architect, targets }]) => (architect ?? targets)?.serve)
    .map(([name]) => {
      const serve = runTool(member, `ng serve ${shellWord(name)} ${port}`);
      return { name, folder, serve, framework: 'Angular', usualPort: 4200 };
    });
}

export const isNx = (files: Files, { root }: Workspace) => files.has(posix.join(root.folder, 'nx.json'));

/** Nx infers most targets from a bundler's configuration, so they are in no project file. */
export function nxServers(files: Files, workspace: Workspace): (Server & { hasPages: boolean })[] {
  type Project = { name: string; targets: { serve?: { executor?: string } } };
  if (!isNx(files, workspace)) return [];
  const projectFiles = files.paths.filter((path) => /(^|\/)(project|package)\.json$/.test(path));
  const folders = [...new Set(projectFiles.map(posix.dirname))].filter((each) => isInside(workspace.root.folder, each));
  return folders.flatMap((folder) => {
    const has = (pattern: RegExp) => files.find(folder, pattern).length > 0;
    const isNext = has(/^next\.config\.\w+$/);
    const hasPages = isNext || has(/^(src\/)?index\.html$/);
    const manifest = files.json<{ name: string; nx: Partial<Project> }>(posix.join(folder, 'package.json'));
    const project = { name: manifest.name, ...manifest.nx, ...files.json<Project>(posix.join(folder, 'project.json')) };
    const { name = posix.basename(folder), targets } = project;
    if (!isNext && !targets?.serve && !(hasPages && has(/^(vite|webpack|rspack)\.config\.\w+$/))) return [];
    const command = `nx ${isNext && !targets?.serve ? 'dev' : 'serve'} ${shellWord(name)}`;
    const serve = runTool(workspace.root, hasPages ? `${command} ${port}` : command);
    const [usualPort, env] = [hasPages && !isNext ? 4200 : 3000, { NX_DAEMON: 'false' }];
    return [{ name: posix.basename(name), folder, serve, framework: 'Nx', usualPort, env, hasPages }];
  });
}

/** The dev servers that serve a workspace's pages. */
export function findDevServers(files: Files, workspace: Workspace): Server[] {
  const nx = nxServers(files, workspace).filter(({ hasPages }) => hasPages);
  if (nx.length > 0) return nx;
  return packagesOf(workspace).flatMap((member) => {
    const [angular, scripted] = [angularApps(files, member), scriptedApp(files, member)];
    // The team's own script may name a proxy or a configuration, but it serves only one of several projects.
    return angular.length > 1 || scripted.length === 0 ? angular : scripted;
  });
}

export function findStorybook(files: Files, member: Package): Server[] {
  const { folder, scripts = {} } = member;
  const script = Object.keys(scripts).find((name) => storybookCommand.test(lastCommand(scripts[name] ?? '')));
  if (!script && files.find(folder, /^\.storybook\/main\.\w+$/).length === 0) return [];
  const args = `${port} --ci`;
  const serve = script ? runScript(member, script, args) : runTool(member, `storybook dev ${args}`);
  const name = folder === '.' || /storybook/.test(folder) ? 'storybook' : `${nameOf(member)}-storybook`;
  return [{ name, folder, serve, framework: 'Storybook', env: { STORYBOOK_DISABLE_TELEMETRY: '1' } }];
}
