import { existsSync } from 'node:fs';
import { join } from 'node:path';
import which from 'which';
import { shellWord } from '../../lib/text.ts';
import { listFolder } from '../sandbox/folders.ts';
import type { Service } from './supervisor.ts';

/** A database server from the machine's own packages. Each app server has a network of its own, so the ports are the usual ones. */
interface Database {
  /** The program that shows that it is installed. */
  program: string;
  /** Where packages put its programs, other than on the PATH, the best first. */
  findFolders(): string[];
  /** What Debian calls it. */
  package: string;
  port: number;
  env: Record<string, string>;
  /** A shell command whose output changes with every write. */
  counter: string;
  /** Starts it on the data in `folder`, and makes that first if it is not there. */
  service(folder: string): Omit<Service, 'name' | 'port'>;
}

const newestFirst = (names: string[]) => names.sort((a, b) => b.localeCompare(a, 'en', { numeric: true }));

const postgres: Database = {
  program: 'initdb',
  findFolders: () => [
    ...newestFirst(listFolder('/usr/lib/postgresql')).map((version) => join('/usr/lib/postgresql', version, 'bin')),
    ...newestFirst(listFolder('/usr').filter((name) => name.startsWith('pgsql-'))).map((name) =>
      join('/usr', name, 'bin'),
    ),
  ],
  package: 'postgresql',
  port: 5432,
  env: {
    DATABASE_URL: 'postgresql://postgres@127.0.0.1:5432/postgres',
    ...{ PGHOST: '127.0.0.1', PGPORT: '5432', PGUSER: 'postgres', PGDATABASE: 'postgres' },
  },
  counter: "psql -XAtc 'select txid_current_snapshot()'",
  service(folder) {
    const data = `-D ${shellWord(folder)}`;
    // The data is thrown away, so nothing need reach the disk. A small log makes it quick to copy.
    const make = `initdb ${data} --username=postgres --auth=trust --encoding=UTF8 --no-sync --wal-segsize=1 >/dev/null`;
    const settings =
      '-c autovacuum=off -c fsync=off -c full_page_writes=off -c min_wal_size=2MB -c shared_buffers=32MB -k /tmp';
    return {
      run: `{ [ -d ${shellWord(folder)} ] || ${make}; } && exec postgres ${data} -p $PORT ${settings}`,
      ready: 'pg_isready --quiet',
      stopSignal: 'SIGINT',
    };
  },
};

const redis: Database = {
  program: 'redis-server',
  findFolders: () => [],
  package: 'redis-server',
  port: 6379,
  env: { REDIS_URL: 'redis://127.0.0.1:6379' },
  counter: 'redis-cli info persistence | grep rdb_changes_since_last_save',
  service: (folder) => ({
    // With any rule for saving, it also saves when it is stopped.
    run: `mkdir -p ${shellWord(folder)} && exec redis-server --port $PORT --dir ${shellWord(folder)} --save 86400 1 --loglevel warning`,
    ready: '[ "$(redis-cli ping)" = PONG ]',
    stopSignal: 'SIGTERM',
  }),
};

export const databases = { postgres, redis };
export type DatabaseName = keyof typeof databases;
export const databaseNames = Object.keys(databases) as DatabaseName[];

/** The folders that the PATH needs for a database's programs, or null if it is not installed. */
export async function findDatabase({ program, findFolders }: Database) {
  const folder = findFolders().find((each) => existsSync(join(each, program)));
  if (folder) return [folder];
  return (await which(program, { nothrow: true })) ? [] : null;
}
