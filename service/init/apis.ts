import { nxServers, startsDevServer } from './dev-servers.ts';
import { readVariables } from './env-files.ts';
import type { Files } from './files.ts';
import { dependsOn, nameOf, type Package, runScript, type Workspace } from './packages.ts';
import { portsIn, readSource } from './ports.ts';
import { expandScript } from './scripts.ts';
import type { Server } from './server.ts';

const serverLibraries =
  /^(express|fastify|koa|hono|elysia|restify|polka|json-server|graphql-yoga|apollo-server.*|@(apollo\/server|nestjs\/core|hapi\/hapi|adonisjs\/core|feathersjs\/feathers))$/;

/** Beside a dev server in one package, only such a name marks a script as the API's. */
const apiScript = /^((dev|start|serve)[:-])?(api|server|backend)([:-](dev|start))?$/;
const ownScripts = ['dev', 'start:dev', 'start', 'serve'];
const onlyCompiles =
  /^(tsc|tsup|tsdown|unbuild|rollup|vite build)\b(?!.*(&|--onSuccess|-watch))|^(tsc|rollup) (-w|--watch)$/;

const servesBuiltPages = /\b(next start|(vite|nuxt|astro) preview|http-server|serve -s|react-router-serve)\b/;

export const isNamedApi = ({ name, folder }: { name?: string; folder: string }) =>
  [name, folder].some((each) => /(^|[/_-])(api|server|backend)$/.test(each ?? ''));

function findOwnPort(files: Files, folder: string, commands: string) {
  const source = readSource(files, folder);
  const texts: [string, RegExp][] = [
    [commands, /(?:--port[ =]|-p |\bPORT=)(\d+)/g],
    [readVariables(files, folder).PORT ?? '', /^(\d+)$/g],
    [source, /\b(?:API_|SERVER_|BACKEND_)?PORT\b[^\n\d]{0,40}(\d+)/g],
    [source, /\blisten\(\s*(?:\{\s*port:\s*)?(\d+)/g],
    [source, /\bport\s*[=:]\s*(\d+)/g],
  ];
  return texts.flatMap(([text, pattern]) => portsIn(text, pattern))[0];
}

function findApi(files: Files, packages: Package[], member: Package, servesPages: boolean): Server[] {
  const isServer = dependsOn(member, serverLibraries) || isNamedApi(member);
  const named = Object.keys(member.scripts ?? {}).filter((name) => apiScript.test(name));
  const isDevelopment = (name: string) => Number(name.includes('dev'));
  const names = [
    ...(isServer && !servesPages ? ownScripts : []),
    ...named.sort((a, b) => isDevelopment(b) - isDevelopment(a)),
  ];
  for (const name of names) {
    const scripts = expandScript(packages, member, name);
    const startsOther = scripts.some(
      (each) =>
        startsDevServer(each.command) ||
        servesBuiltPages.test(each.command) ||
        (each.member !== member && each.name !== 'build'),
    );
    if (scripts.length === 0 || startsOther || onlyCompiles.test(member.scripts?.[name] ?? '')) continue;
    const usualPort = findOwnPort(files, member.folder, scripts.map(({ command }) => command).join('\n'));
    return [
      { name: nameOf(member), folder: member.folder, serve: runScript(member, name), framework: null, usualPort },
    ];
  }
  return [];
}

/** The Node servers that are no dev server. `packages` are all of the repository's. */
export function findApis(files: Files, workspace: Workspace, packages: Package[], devServers: Server[]): Server[] {
  const nx = nxServers(files, workspace).filter(({ hasPages }) => !hasPages);
  if (nx.length > 0) return nx.map((api) => ({ ...api, usualPort: findOwnPort(files, api.folder, '') }));
  const servesPages = ({ folder }: Package) => devServers.some((server) => server.folder === folder);
  const inMembers = workspace.members.flatMap((member) => findApi(files, packages, member, servesPages(member)));
  // A workspace's root only passes such scripts on to its members.
  if (inMembers.length > 0) return inMembers;
  return findApi(files, packages, workspace.root, servesPages(workspace.root));
}
