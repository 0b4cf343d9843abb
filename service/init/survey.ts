import { detectForge } from '../../adapters/forges/kinds.ts';
import { suggestTracker } from '../../adapters/trackers/kinds.ts';
import { type FoundApp, findStacks } from './apps.ts';
import { findChecks, findFormatter } from './checks.ts';
import { readCompose } from './compose.ts';
import { findDjango } from './django.ts';
import type { Files } from './files.ts';
import { describeStack, type Repository } from './needs.ts';
import { isPostgres, isSqlite, readSchema } from './node-data.ts';
import { findWorkspaces, packagesOf } from './packages.ts';
import { findPhp } from './php.ts';
import { findPlaywright } from './playwright.ts';
import { findRails } from './rails.ts';
import { type FoundSetup, findSetup } from './setup.ts';

/** What `init` has learnt of a repository. */
export interface Survey {
  /** At least one, and no two of one name. */
  apps: FoundApp[];
  setup: FoundSetup | null;
  checks: string[];
  format: string | null;
  playwright: ReturnType<typeof findPlaywright>;
  /** Database servers that the repository uses and `services` has no name for. */
  unsupportedDatabases: string[];
  /** The `forge` setting that the remote suggests. */
  forge: ReturnType<typeof detectForge>;
  /** Only a person turns it on. */
  usesForge: boolean;
  /** The `tracker` setting that goes with that forge. */
  tracker: ReturnType<typeof suggestTracker>;
  usesTracker: boolean;
}

const withDistinctNames = (apps: FoundApp[]) =>
  apps.map((app, index) =>
    apps.findIndex(({ name }) => name === app.name) === index ? app : { ...app, name: `${app.name}-${index + 1}` },
  );

function findUnsupportedDatabases({ files, workspaces, compose }: Repository) {
  const packages = workspaces.flatMap(packagesOf);
  const dialects = packages
    .flatMap((member) => readSchema(files, packages, member) ?? [])
    .filter((schema) => schema.dialect && !isPostgres(schema) && !isSqlite(schema))
    .map(({ dialect }) => dialect);
  return [...new Set([...compose.unsupported, ...dialects])];
}

export function survey(files: Files): Survey {
  const [workspaces, compose] = [findWorkspaces(files), readCompose(files)];
  const repository = { files, workspaces, compose };
  const sites = [...findDjango(files, compose), ...findRails(files, compose), ...findPhp(files)];
  const stacks = findStacks(files, workspaces, sites).map((stack) => describeStack(repository, stack));
  const packages = workspaces.flatMap(packagesOf);
  const forge = detectForge(files.remoteUrl);
  return {
    apps: withDistinctNames(stacks.map(({ app }) => app)),
    setup: findSetup(
      repository,
      stacks.flatMap(({ beforeInstall }) => beforeInstall),
      stacks.flatMap(({ afterInstall }) => afterInstall),
    ),
    checks: [
      ...sites.flatMap(({ checks }) => checks),
      ...workspaces.flatMap((workspace) => findChecks(files, workspace, packages)),
    ],
    format: workspaces.map(findFormatter).find(Boolean) ?? null,
    playwright: findPlaywright(files),
    unsupportedDatabases: findUnsupportedDatabases(repository),
    forge,
    usesForge: false,
    tracker: forge && suggestTracker(forge.settings),
    usesTracker: false,
  };
}
