import { posix } from 'node:path';
import type { DatabaseName } from '../../apps/services/databases.ts';
import { shellWord } from '../../lib/text.ts';
import { chain, inFolder } from './commands.ts';
import type { Compose } from './compose.ts';
import { postgresParts } from './connections.ts';
import { madeUpSecret } from './env-files.ts';
import type { Files } from './files.ts';
import type { Site } from './server.ts';

/** In the checkout, where the result of `setup` is kept. */
const makeEnvironment = 'python3 -m venv .venv';
const pip = (args: string) => `${makeEnvironment} && .venv/bin/pip install ${args}`;

/** The sandbox does not show a tool in the user's home, so `setup` fetches its own. Each of these fills `.venv`. */
const tool = (name: string, args: string) =>
  `${makeEnvironment} && python3 -m venv .venv/tool && .venv/tool/bin/pip install ${name} && .venv/tool/bin/${name} ${args}`;

const installers: [file: RegExp, command: (path: string) => string][] = [
  [/^uv\.lock$/, () => tool('uv', 'sync --frozen --no-python-downloads')],
  [/^poetry\.lock$/, () => tool('poetry', 'install --no-root')],
  [/^Pipfile\.lock$/, () => tool('pipenv', 'sync --dev')],
  [/^requirements\/(dev|development|local)\.txt$/, (path) => pip(`-r ${path}`)],
  [/^(requirements([-_]dev)?|dev-requirements)\.txt$/, (paths) => pip(`-r ${paths.replaceAll(' ', ' -r ')}`)],
  [/^requirements\/(base|common)\.txt$/, (path) => pip(`-r ${path}`)],
  [/^(pyproject\.toml|setup\.py)$/, () => pip('--editable .')],
];

/** The dependencies are listed beside manage.py, or at the root. */
function findInstall(files: Files, folder: string) {
  for (const root of new Set([folder, posix.dirname(folder), '.'])) {
    for (const [pattern, command] of installers) {
      const found = files.find(root, pattern).map((path) => posix.relative(root, path));
      if (found.length > 0) return { root, command: command(found.join(' ')) };
    }
  }
  return { root: folder, command: pip('django') };
}

const variableIn = (line: string) => /(?:env\w*|config)(?:\.\w+)?[([]\s*["'](\w+)["']/.exec(line)?.[1];

/** Variables for the settings without which no development server starts, or serves its static files. */
function settingVariables(settings: string) {
  const values = {
    SECRET_KEY: () => madeUpSecret,
    ALLOWED_HOSTS: () => '*',
    DEBUG: (line: string) =>
      /(?:==|\bin [([{]) *["'](\w+)["']/.exec(line)?.[1] ?? (/\bint\(/.test(line) ? '1' : 'True'),
  };
  return Object.entries(values).flatMap(([setting, valueFor]) => {
    const line = new RegExp(`^${setting} = (.*)`, 'm').exec(settings)?.[1] ?? '';
    const name = variableIn(line);
    return name ? [[name, valueFor(line)]] : [];
  });
}

/** Django answers 400 for any host name that a written-out list lacks. */
function findOrigin(settings: string) {
  const lists = [...settings.matchAll(/^ALLOWED_HOSTS(?::[^=\n]*)? \+?= (?:[[(]([^\])]*)|.*)/gm)];
  const hosts = lists.map(([, list = '']) => [...list.matchAll(/["']([^"']+)["']/g)].map(([, host = '']) => host));
  if (hosts.some((list) => list.length === 0 || list.some((host) => /^(\*|\.?localhost)$/.test(host)))) return;
  const names = hosts.flat().filter((host) => /^[a-z\d.-]+$/.test(host) && host !== '0.0.0.0');
  const host = names.includes('127.0.0.1') ? '127.0.0.1' : names[0]?.replace(/^\./, '');
  return host && `http://${host}:$PORT`;
}

/** An address that is read from variables is pointed at our server. One that is written out is made there. */
function connectToPostgres(settings: string) {
  const block = /["']ENGINE["']:[^\n]*post(gres|gis)[\s\S]*?\n\s*\}/.exec(settings)?.[0] ?? '';
  const lineOf = (part: string) => new RegExp(`["']${part}["']:(.*)`).exec(block)?.[1] ?? '';
  const create = (part: 'USER' | 'NAME', command: string) => {
    const written = /^\s*["']([^"']+)["']/.exec(lineOf(part))?.[1];
    return written && written !== postgresParts[part] ? [`${command} ${shellWord(written)}`] : [];
  };
  return {
    env: Object.entries(postgresParts).flatMap(([part, value]) => {
      const name = variableIn(lineOf(part));
      return name ? [[name, value]] : [];
    }),
    seed: [...create('USER', 'createuser --superuser'), ...create('NAME', 'createdb')],
  };
}

function findDatabases(settings: string, compose: Compose): DatabaseName[] {
  const namesPostgres = /backends\.post(gres|gis)|postgres(ql)?:\/\//.test(settings);
  const takesAnyAddress = /DATABASE_URL|dj_database_url|env\.db|ENGINE["']: *os\./.test(settings);
  const hasPostgres =
    (namesPostgres && !/sqlite/.test(settings)) || (takesAnyAddress && compose.databases.includes('postgres'));
  const hasRedis = compose.databases.includes('redis') && /redis/i.test(settings);
  return [...(hasPostgres ? (['postgres'] as const) : []), ...(hasRedis ? (['redis'] as const) : [])];
}

/** Other fixtures and commands may be the tests' own. */
function findSampleData(files: Files, folder: string) {
  const named = (pattern: RegExp) => files.find(folder, pattern).map((path) => posix.relative(folder, path));
  const [command] = named(/management\/commands\/(seed|seed_(db|data|demo))\.py$/);
  if (command) return [posix.basename(command, '.py')];
  const fixtures = named(/^(?!.*\btests?\/)(.*\/)?fixtures\/(initial|seed|demo|sample)[^/]*\.(json|ya?ml|xml)$/);
  return fixtures.length > 0 ? [`loaddata ${fixtures.map(shellWord).join(' ')}`] : [];
}

function readDjango(files: Files, folder: string, compose: Compose): Site {
  const settings = files
    .textOf(folder, /(^|\/)(settings(\/(base|common|dev\w*|local|__init__))?)\.py$/)
    .replace(/^\s*#.*/gm, '');
  const install = findInstall(files, folder);
  const python = shellWord(posix.join(posix.relative(folder, install.root), '.venv/bin/python'));
  const run = (args: string) => inFolder(folder, `${python} ${args}`);
  const manage = (args: string) => run(`manage.py ${args}`);
  const databases = findDatabases(settings, compose);
  const connection = connectToPostgres(databases.includes('postgres') ? settings : '');

  const tests = files.textOf(folder, /(^|\/)tests?(_\w+)?\.py$/);
  // A check is given no database server and no browser.
  const canTest =
    databases.length === 0 && /\bdef test/.test(tests) && !/\b(selenium|playwright|splinter)\b/.test(tests);
  const usesPytest = /pytest-django/.test(
    files.textOf(install.root, /^(requirements.*\.txt|pyproject\.toml|Pipfile)$/),
  );
  const testing = [
    // Tests run without DEBUG, and then no page renders until the static files have been listed.
    ...(/ManifestStaticFilesStorage/.test(settings) ? [manage('collectstatic --noinput')] : []),
    usesPytest ? run('-m pytest') : manage('test --noinput'),
  ];
  const project = /DJANGO_SETTINGS_MODULE["'],\s*["'](\w+)/.exec(files.text(posix.join(folder, 'manage.py')))?.[1];
  return {
    name: project && project !== 'config' ? project : 'django',
    folder,
    serve: manage('runserver --noreload $PORT'),
    framework: 'Django',
    usualPort: 8000,
    origin: findOrigin(settings),
    needs: {
      databases,
      env: Object.fromEntries([...settingVariables(settings), ...connection.env]),
      setup: [inFolder(install.root, install.command)],
      seed: [...connection.seed, ...['migrate --noinput', ...findSampleData(files, folder)].map(manage)],
    },
    checks: [manage('check'), ...(canTest ? [chain(testing)] : [])],
  };
}

export const findDjango = (files: Files, compose: Compose) =>
  files
    .find('.', /^(?!(.*\/)?(tests?|docs|examples?)\/)(.*\/)?manage\.py$/)
    .filter((path) => /django/i.test(files.text(path)))
    .map((path) => readDjango(files, posix.dirname(path), compose));
