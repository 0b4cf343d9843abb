import { posix } from 'node:path';
import { type DatabaseName, databaseNames } from '../../apps/services/databases.ts';
import { shellWord } from '../../lib/text.ts';
import type { Files } from './files.ts';

interface Container {
  image?: string;
  environment?: string[] | Record<string, unknown>;
  volumes?: (string | { source?: string; target?: string })[];
}

/** What the repository's Compose files for development say. */
export interface Compose {
  databases: DatabaseName[];
  /** Database servers that `services` has no name for. */
  unsupported: string[];
  /** Those of the app's own containers. */
  variables: Record<string, string>;
  /** Commands that load the SQL with which PostgreSQL's container starts. */
  seed: string[];
}

const fileName =
  /^(?!(examples?|tests?|docs|deploy)\/)([^/]+\/)?(docker-)?compose([.-](dev|development|local|override))?\.ya?ml$/;
const images: Record<DatabaseName, RegExp> = {
  postgres: /^(postgres(ql)?|postgis|pgvector|timescaledb(-ha)?)$/,
  redis: /^(redis(-stack(-server)?)?|valkey)$/,
};
const unsupportedImages = /^(mysql|mariadb|mongo(db)?|elasticsearch|opensearch|clickhouse-server|cassandra)$/;

const imageOf = ({ image }: Container) =>
  posix.basename(String(image ?? '').replace(/\$\{\w+:?-([^}]*)\}/g, '$1')).replace(/[:@].*/, '');

const variablesOf = ({ environment }: Container) =>
  Array.isArray(environment)
    ? environment.map((line) => /^([^=]*)=?(.*)$/s.exec(line)?.slice(1) ?? [])
    : Object.entries(environment ?? {}).map(([name, value]) => [name, String(value ?? '')]);

/** The image runs them in the order of the names that they have inside it. */
function findFirstScripts(files: Files, folder: string, { volumes = [] }: Container) {
  const scripts = volumes.flatMap((volume) => {
    const [source = '', target = ''] = typeof volume === 'string' ? volume.split(':') : [volume.source, volume.target];
    if (!target.startsWith('/docker-entrypoint-initdb.d')) return [];
    const path = posix.join(folder, source).replace(/\/$/, '');
    if (files.has(path)) return target.endsWith('.sql') ? [{ path, name: posix.basename(target) }] : [];
    return files.find(path, /^[^/]+\.sql$/).map((each) => ({ path: each, name: posix.basename(each) }));
  });
  return scripts.sort((a, b) => (a.name < b.name ? -1 : 1)).map(({ path }) => path);
}

export function readCompose(files: Files): Compose {
  const containers = files.find('.', fileName).flatMap((path) =>
    Object.values(files.yaml<{ services: Record<string, Container | null> }>(path).services ?? {}).map((container) => ({
      ...container,
      folder: posix.dirname(path),
    })),
  );
  const running = (pattern: RegExp) => containers.filter((container) => pattern.test(imageOf(container)));
  const own = containers.filter((container) => 'build' in container || /^(node|python|ruby)$/.test(imageOf(container)));
  return {
    databases: databaseNames.filter((name) => running(images[name]).length > 0),
    unsupported: [...new Set(running(unsupportedImages).map(imageOf))],
    variables: Object.fromEntries(own.flatMap(variablesOf)),
    seed: running(images.postgres)
      .flatMap((container) => findFirstScripts(files, container.folder, container))
      .map((path) => `psql -v ON_ERROR_STOP=1 -f ${shellWord(path)}`),
  };
}
