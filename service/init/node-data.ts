import { posix } from 'node:path';
import { type DatabaseName, databaseNames } from '../../apps/services/databases.ts';
import { shellWord } from '../../lib/text.ts';
import { connectionVariables, postgresParts } from './connections.ts';
import type { Files } from './files.ts';
import { dependsOn, ownerOf, type Package, runScript, runTool } from './packages.ts';
import type { Needs } from './server.ts';

const clients: Record<DatabaseName, RegExp> = {
  postgres: /^(pg|postgres|pg-promise|slonik|@mikro-orm\/postgresql)$/,
  redis: /^(redis|ioredis|bull|bullmq)$/,
};
const sqliteClients = /^(better-sqlite3|sqlite3?|@libsql\/client)$/;

const migrateScripts = ['db:migrate', 'migrate:deploy', 'migrate:up', 'migrate:latest', 'migration:run', 'migrate'];
const seedScripts = ['db:seed', 'seed', 'db-seed', 'prisma:seed', 'seed:dev', 'seed:run'];

/** A package's tables, as its ORM describes them. */
interface Schema {
  /** Such as `postgresql` or `sqlite`. */
  dialect: string;
  /** The variables that hold the database's address. */
  variables: string[];
  generate: string[];
  migrate: string;
  seed?: string;
}

const allOf = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].map(([, found = '']) => found);
const variablesIn = (text: string) => allOf(text, /\benv(?:\.|\(["']|\[["'])([A-Z][A-Z\d_]*)/g);

function firstScript(member: Package, names: string[]) {
  const name = names.find((each) => member.scripts?.[each]);
  return name && runScript(member, name);
}

/** The team's own script is passed over, since `prisma migrate dev` asks questions and writes migrations. */
function readPrisma(files: Files, packages: Package[], member: Package): Schema | undefined {
  const datasource = /^\s*datasource \w+ \{[^}]*\}/m;
  const path = files
    .find(member.folder, /\.prisma$/)
    .find((each) => ownerOf(packages, each) === member && datasource.test(files.text(each)));
  if (!path) return;
  const source = datasource.exec(files.text(path))?.[0] ?? '';
  const settings = files.textOf(member.folder, /^prisma\.config\.\w+$/);
  const relative = posix.relative(member.folder, path);
  const isFound = settings || member.prisma?.schema || /^(prisma\/)?schema\.prisma$/.test(relative);
  const prisma = (command: string) =>
    runTool(member, `prisma ${command}${isFound ? '' : ` --schema ${shellWord(relative)}`}`);
  const hasMigrations = files.find(member.folder, /(^|\/)migration\.sql$/).length > 0;
  return {
    dialect: /provider\s*=\s*"(\w+)"/.exec(source)?.[1] ?? '',
    variables: variablesIn(source + settings),
    generate: [prisma('generate')],
    migrate: prisma(hasMigrations ? 'migrate deploy' : 'db push'),
    seed: member.prisma?.seed || /\bseed:/.test(settings) ? runTool(member, 'prisma db seed') : undefined,
  };
}

function readDrizzle(files: Files, member: Package): Schema | undefined {
  const settings = files.textOf(member.folder, /^drizzle\.config\.\w+$/);
  if (!settings) return;
  const hasMigrations = files.find(member.folder, /(^|\/)(meta\/_journal\.json|migration\.sql)$/).length > 0;
  return {
    dialect: /(?:dialect|driver)["']?:\s*["'](\w+)/.exec(settings)?.[1] ?? '',
    variables: variablesIn(settings),
    generate: [],
    migrate: hasMigrations
      ? (firstScript(member, migrateScripts) ?? runTool(member, 'drizzle-kit migrate'))
      : runTool(member, 'drizzle-kit push --force'),
  };
}

export const readSchema = (files: Files, packages: Package[], member: Package) =>
  readPrisma(files, packages, member) ?? readDrizzle(files, member);

export const isPostgres = ({ dialect }: Schema) => /^(postgres(ql)?|pg)$/.test(dialect);
export const isSqlite = ({ dialect }: Schema) => /^(sqlite|turso)$/.test(dialect);

export const usesData = (files: Files, packages: Package[], member: Package) =>
  readSchema(files, packages, member) !== undefined ||
  [sqliteClients, ...Object.values(clients)].some((pattern) => dependsOn(member, pattern));

function addressesOf(schema: Schema, declared: Record<string, string>) {
  const urls = schema.variables.filter((name) => /UR[LI]|FILE|PATH/.test(name) && !/SHADOW/.test(name));
  if (isSqlite(schema)) return urls.filter((name) => !declared[name]).map((name) => [name, 'file:./dev.db']);
  if (!isPostgres(schema)) return [];
  const examples = schema.variables.map((name) => [name, urls.includes(name) ? postgresParts.URL : '']);
  return Object.entries(connectionVariables(['postgres'], Object.fromEntries(examples)));
}

interface Surroundings {
  /** All of the repository's. */
  packages: Package[];
  /** Those that Compose starts. */
  composed: DatabaseName[];
  /** The variables that the examples and Compose name. */
  declared: Record<string, string>;
}

/** The databases of the packages that make up one app, the innermost first, and how to fill them. */
export function findNodeData(files: Files, parts: Package[], { packages, composed, declared }: Surroundings): Needs {
  const schemas = parts.flatMap((member) => readSchema(files, packages, member) ?? []);
  const uses = (pattern: RegExp) => parts.some((member) => dependsOn(member, pattern));
  // An app that can also do with SQLite needs no server, whichever clients it brings.
  const hasSqlite = schemas.length > 0 ? schemas.every(isSqlite) : uses(sqliteClients);
  const wanted: Record<DatabaseName, boolean> = {
    postgres:
      schemas.length > 0
        ? schemas.some(isPostgres)
        : composed.includes('postgres') || (uses(clients.postgres) && !hasSqlite),
    // Many apps bring a client for a cache that they can do without.
    redis:
      composed.includes('redis') ||
      (uses(clients.redis) && Object.values(declared).some((value) => value.startsWith('redis://'))),
  };
  const databases = databaseNames.filter((name) => wanted[name]);
  const env = Object.fromEntries(schemas.flatMap((schema) => addressesOf(schema, declared)));
  const setup = schemas.flatMap(({ generate }) => generate);
  if (!hasSqlite && !databases.includes('postgres')) return { databases, env, setup, seed: [] };

  const findScript = (names: string[]) => parts.flatMap((member) => firstScript(member, names) ?? []).slice(0, 1);
  const migrate = schemas.length > 0 ? schemas.map((schema) => schema.migrate) : findScript(migrateScripts);
  const fill = schemas.flatMap(({ seed }) => seed ?? []);
  return { databases, env, setup, seed: [...migrate, ...(fill.length > 0 ? fill : findScript(seedScripts))] };
}
