import { posix } from 'node:path';
import type { DatabaseName } from '../../apps/services/databases.ts';
import { findApis, isNamedApi } from './apis.ts';
import { findDevServers, findStorybook, serveScripts } from './dev-servers.ts';
import { readVariables } from './env-files.ts';
import type { Files } from './files.ts';
import { nameOf, type Package, packagesOf, runScript, type Workspace } from './packages.ts';
import { localPortsIn, readSource } from './ports.ts';
import type { Server, Site } from './server.ts';

/** An entry of `apps`. */
export interface FoundApp extends Pick<Server, 'name' | 'serve' | 'framework' | 'origin' | 'env'> {
  port?: number;
  services?: (DatabaseName | { run: string; port: number })[];
  seed?: string;
  links?: string[];
}

/** The server whose pages a browser opens, and those that it calls. */
export interface Stack {
  server: Server | Site;
  /** Set where other parts name the server's address. */
  port?: number;
  apis: { server: Server | Site; port: number }[];
}

/** For an API whose port nothing names. */
const firstFreePort = 4000;

const isDocumentation = ({ folder }: Server) => /(^|\/)(docs?|documentation|website)$/.test(folder);

const declaredPorts = (files: Files, folder: string) =>
  localPortsIn([folder, '.'].flatMap((each) => Object.values(readVariables(files, each))).join('\n'));

/** The ports on this machine that a server's settings and source name. */
const namedPorts = (files: Files, { folder }: Server) => [
  ...declaredPorts(files, folder),
  ...localPortsIn(readSource(files, folder)),
];

function connect(files: Files, server: Server, backends: Server[]): Stack {
  const called = namedPorts(files, server).filter(
    (port) => port !== server.usualPort || backends.some((api) => api.usualPort === port),
  );
  const isCalled = ({ usualPort = 0 }: Server) => called.includes(usualPort);
  const isLikely = (api: Server) => !isDocumentation(server) && (backends.length === 1 || isNamedApi(api));
  const chosen = backends.some(isCalled) ? backends.filter(isCalled) : backends.filter(isLikely);
  const apis: Stack['apis'] = [];
  for (const api of chosen) {
    // It gets its port as `$PORT`, so what counts is where it is looked for.
    let port = (isCalled(api) || chosen.length > 1 ? undefined : called[0]) ?? api.usualPort ?? firstFreePort;
    while (apis.some((other) => other.port === port)) port++;
    apis.push({ server: api, port });
  }
  // An API may allow only the usual origin, and a sign-in may send the browser back to it.
  const expected = [...declaredPorts(files, server.folder), ...chosen.flatMap((api) => namedPorts(files, api))];
  const isFixed = expected.includes(server.usualPort ?? 0) && !apis.some(({ port }) => port === server.usualPort);
  return { server, apis, port: isFixed ? server.usualPort : undefined };
}

/** Vite or webpack that only compile the scripts of a site's own pages. */
const isBundlerOf = (files: Files, site: Site, { folder, framework }: Server) =>
  ['Vite', 'webpack', 'Rsbuild', 'Parcel'].includes(framework ?? '') &&
  (folder === site.folder || folder === '.' || posix.dirname(folder) === site.folder) &&
  files.find(folder, /^((src|public)\/)?index\.html$|^(svelte|react-router)\.config\./).length === 0;

function guessServer(packages: Package[]): Server {
  for (const member of packages) {
    const script = serveScripts.find((name) => member.scripts?.[name]);
    if (script)
      return { name: nameOf(member), folder: member.folder, serve: runScript(member, script), framework: null };
  }
  return { name: 'app', folder: '.', serve: 'python3 -m http.server $PORT', framework: null };
}

/** At least one. */
export function findStacks(files: Files, workspaces: Workspace[], sites: Site[]): Stack[] {
  const packages = workspaces.flatMap(packagesOf);
  const devServers = workspaces
    .flatMap((workspace) => findDevServers(files, workspace))
    .filter((server) => !sites.some((site) => isBundlerOf(files, site, server)));
  const apis = workspaces.flatMap((workspace) => findApis(files, workspace, packages, devServers));
  const stacks = devServers.map((server) => connect(files, server, [...apis, ...sites]));
  const isUsed = (site: Site) => stacks.some((stack) => stack.apis.some(({ server }) => server === site));
  const alone = (server: Server): Stack => ({ server, apis: [] });
  const storybooks = packages.flatMap((member) => findStorybook(files, member));

  const found = [...sites.filter((site) => !isUsed(site)).map(alone), ...stacks];
  const needsGuess = found.length === 0 && (apis.length > 0 || storybooks.length === 0);
  return [...found, ...(needsGuess ? [alone(apis[0] ?? guessServer(packages))] : []), ...storybooks.map(alone)];
}
