import type { FoundApp, Stack } from './apps.ts';
import { findBuilds } from './builds.ts';
import { chain } from './commands.ts';
import type { Compose } from './compose.ts';
import { connectionVariables } from './connections.ts';
import { copyExamples, fillSecrets, readVariables } from './env-files.ts';
import { type Files, isInside } from './files.ts';
import { findNodeData, usesData } from './node-data.ts';
import {
  dependencyNames,
  ownerOf,
  type Package,
  packagesOf,
  runScript,
  type Workspace,
  withDependencies,
} from './packages.ts';
import { readSource } from './ports.ts';
import type { Needs, Server, Site } from './server.ts';

export interface Repository {
  files: Files;
  workspaces: Workspace[];
  compose: Compose;
}

const isSite = (server: Server): server is Site => 'needs' in server;
const serversOf = ({ server, apis }: Stack) => [server, ...apis.map((api) => api.server)];

/** The packages that a stack's Node servers run, each after those that it depends on. */
function findParts({ files, workspaces }: Repository, stack: Stack) {
  const packages = workspaces.flatMap(packagesOf);
  const own = serversOf(stack).flatMap((server) => (isSite(server) ? [] : (ownerOf(packages, server.folder) ?? [])));
  const around = workspaces.filter((workspace) => packagesOf(workspace).some((member) => own.includes(member)));
  // Most package managers let a package import any other of its workspace without declaring it.
  const source = own.map(({ folder }) => readSource(files, folder)).join('\n');
  const imported = [...source.matchAll(/(?:from |import[ (]|require\()["']((?:@[\w.-]+\/)?[\w-][\w.-]*)/g)];
  const names = [...imported.map(([, name]) => name), ...own.flatMap(dependencyNames)];
  const direct = around.flatMap(({ members }) => members).filter(({ name }) => name && names.includes(name));
  const libraries = withDependencies(packages, direct);
  return { libraries, all: [...new Set([...libraries, ...own, ...around.map(({ root }) => root)])] };
}

function findNodeNeeds(repository: Repository, stack: Stack, declared: Record<string, string>): Needs {
  const { files, workspaces, compose } = repository;
  const packages = workspaces.flatMap(packagesOf);
  const { libraries, all } = findParts(repository, stack);
  const hasData = (member: Package) => usesData(files, packages, member);
  // An API may reach its tables through a package that it does not import, such as one that only holds migrations.
  const parts = stack.apis.length > 0 && !all.some(hasData) ? [...packages.filter(hasData), ...all] : all;
  // Where no package shows that Compose's databases are its own, they may be any app's.
  const usesCompose = !serversOf(stack).some(isSite) && (parts.some(hasData) || !packages.some(hasData));
  const data = findNodeData(files, parts, { packages, composed: usesCompose ? compose.databases : [], declared });
  const setup = [...data.setup, ...findBuilds(files, libraries)];
  return stack.server.framework === 'Storybook' ? { databases: [], env: {}, seed: [], setup } : { ...data, setup };
}

/** A site serves the scripts and styles that its packages have built. */
const findAssetBuilds = ({ workspaces }: Repository, { folder }: Site) =>
  workspaces
    .filter(({ root }) => root.folder === '.' || (isInside(folder, root.folder) && !/\bdocs?$/.test(root.folder)))
    .flatMap(({ root }) =>
      ['build', 'build:css'].filter((name) => root.scripts?.[name]).map((name) => runScript(root, name)),
    );

/** A stack's entry of `apps`, and what `setup` must do for it before and after the packages are installed. */
export function describeStack(repository: Repository, stack: Stack) {
  const { files, compose } = repository;
  const { server, port, apis } = stack;
  const servers = serversOf(stack);
  const folders = [...new Set(['.', ...[...findParts(repository, stack).all, ...servers].map(({ folder }) => folder)])];
  const examples = Object.assign({}, ...folders.map((folder) => readVariables(files, folder)));
  const declared = { ...compose.variables, ...examples };

  const needs = [...servers.filter(isSite).map((site) => site.needs), findNodeNeeds(repository, stack, declared)];
  const databases = [...new Set(needs.flatMap((each) => each.databases))];
  const variables = [
    fillSecrets(examples),
    connectionVariables(databases, declared),
    ...[...needs, ...servers].map((each) => each.env),
  ];
  const env: Record<string, string> = Object.assign({}, ...variables);
  const services = [...databases, ...apis.map((api) => ({ run: api.server.serve, port: api.port }))];
  const seed = chain([...(databases.includes('postgres') ? compose.seed : []), ...needs.flatMap((each) => each.seed)]);
  const app: FoundApp = {
    ...{ name: server.name, serve: server.serve, framework: server.framework, port, origin: server.origin },
    services: services.length > 0 ? services : undefined,
    seed: seed || undefined,
    env: Object.keys(env).length > 0 ? env : undefined,
  };
  return {
    app,
    beforeInstall: folders.flatMap((folder) => copyExamples(files, folder)),
    afterInstall: [
      ...(isSite(server) ? findAssetBuilds(repository, server) : []),
      ...needs.flatMap(({ setup }) => setup),
    ],
  };
}
