import { type DatabaseName, databases } from '../../apps/services/databases.ts';

const {
  DATABASE_URL: postgresUrl = '',
  PGHOST = '',
  PGPORT = '',
  PGUSER = '',
  PGDATABASE = '',
} = databases.postgres.env;
const { REDIS_URL: redisUrl = '' } = databases.redis.env;

/** The parts of PostgreSQL's address. It takes any password, and some apps refuse an empty one. */
export const postgresParts = {
  URL: postgresUrl,
  HOST: PGHOST,
  PORT: PGPORT,
  USER: PGUSER,
  NAME: PGDATABASE,
  PASSWORD: 'unused',
};

const postgresName = (part: string) => new RegExp(`(^|_)(DB|DATABASE|POSTGRES(QL)?|PG|SQL)_(${part})$`);

/** By which name, or by which value in an example, a variable is known, and what it must be. */
const rules: Record<DatabaseName, [pattern: RegExp, value: string][]> = {
  postgres: [
    [/^postgres(ql)?:\/\//, postgresUrl],
    [postgresName('URL|URI|CONNECTION_STRING'), postgresUrl],
    [/^DIRECT_URL$/, postgresUrl],
    [postgresName('HOST|HOSTNAME'), postgresParts.HOST],
    [postgresName('PORT'), postgresParts.PORT],
    [postgresName('USER|USERNAME'), postgresParts.USER],
    [postgresName('NAME|DB|DATABASE'), postgresParts.NAME],
    [postgresName('PASS|PASSWORD'), postgresParts.PASSWORD],
    [postgresName('DIALECT'), 'postgres'],
  ],
  redis: [
    [/^rediss?:\/\//, redisUrl],
    [/(^|_)REDIS_(URL|URI)$/, redisUrl],
    [/(^|_)REDIS_HOST$/, new URL(redisUrl).hostname],
    [/(^|_)REDIS_PORT$/, new URL(redisUrl).port],
    [/(^|_)REDIS_PASSWORD$/, ''],
  ],
};

/** `services` sets the usual variables. This points those that the app has named otherwise at the same databases. */
export function connectionVariables(names: DatabaseName[], declared: Record<string, string>): Record<string, string> {
  const isOurs = (variable: string) => names.some((name) => variable in databases[name].env);
  const entries = Object.entries(declared)
    .filter(([variable]) => !isOurs(variable) && !/TEST|PROD|STAGING|SHADOW|MONGO|MYSQL/.test(variable))
    .flatMap(([variable, example]) => {
      const rule = names
        .flatMap((name) => rules[name])
        .find(([pattern]) => pattern.test(variable) || pattern.test(example));
      return rule ? [[variable, rule[1]]] : [];
    });
  return Object.fromEntries(entries);
}
