import { expect, test } from 'vitest';
import { initialise, next, vite } from '../support/init.ts';
import { makeProject } from '../support/project.ts';

const postgresUrl = 'postgresql://postgres@127.0.0.1:5432/postgres';
const api = { name: '@shop/api', scripts: { dev: 'tsx watch main.ts' }, dependencies: { express: '5', pg: '8' } };
const proxyTo = (port: number) => `export default { server: { proxy: { '/api': 'http://localhost:${port}' } } }`;
const workspace = { 'package.json': { workspaces: ['web', 'api', 'packages/*'] }, 'package-lock.json': {} };
const composeOf = (...images: string[]) => ({
  services: Object.fromEntries(images.map((image) => [image, { image }])),
});
const prisma = (provider: string, variable = 'DATABASE_URL') =>
  `datasource db {\n  provider = "${provider}"\n  url = env("${variable}")\n}`;

test('an API is a service on the port that the app calls, behind its databases and its seed', async () => {
  const { apps, setup } = await initialise({
    ...workspace,
    'compose.yaml': composeOf('postgres:17-alpine', 'docker.io/valkey/valkey:8', 'postgrest/postgrest'),
    'web/package.json': vite,
    'web/vite.config.ts': proxyTo(4100),
    'web/.env.example': 'VITE_API=http://localhost:4100',
    'api/package.json': { ...api, scripts: { ...api.scripts, migrate: 'node up.js', seed: 'node fill.js' } },
    'api/main.ts': "app.use(cors({ origin: 'http://localhost:5173' })).listen(process.env.PORT ?? 3000)",
    'api/.env.example':
      'DB_HOST=db\nDB_USER=shop\nCACHE=redis://cache\nTEST_DB_NAME=t\nJWT_SECRET=\nMAIL_KEY=made-up-key',
  });
  expect(apps).toMatchObject([
    {
      name: 'shop',
      port: 5173,
      services: ['postgres', 'redis', { run: 'cd api && npm run dev', port: 4100 }],
      seed: '(cd api && npm run migrate) && (cd api && npm run seed)',
    },
  ]);
  const own = { DB_HOST: '127.0.0.1', DB_USER: 'postgres', CACHE: 'redis://127.0.0.1:6379' };
  expect(apps[0].env).toEqual({ ...own, JWT_SECRET: expect.stringMatching(/.{32}/) });
  expect(setup).toBe('(test -e api/.env || cp api/.env.example api/.env) && npm ci');
});

test.each([
  [
    'in folders that the root only starts',
    {
      'package.json': { scripts: { dev: 'concurrently "npm run dev --prefix client" "npm run dev --prefix server"' } },
      'client/package.json': vite,
      'server/package.json': api,
      'server/main.ts': 'const port = Number(process.env.PORT) || 5050;',
    },
    { serve: expect.stringContaining('cd client'), run: 'cd server && npm run dev', port: 5050 },
  ],
  [
    'in the package of the dev server',
    {
      'package.json': {
        scripts: { dev: 'concurrently "npm:dev:*"', 'dev:web': 'vite', 'dev:api': 'PORT=8081 node api.js' },
        dependencies: api.dependencies,
      },
    },
    { serve: expect.stringContaining('run dev:web'), run: 'npm run dev:api', port: 8081 },
  ],
  [
    'at the root, above its client',
    {
      'package.json': { ...api, scripts: { dev: 'npm start & npm run dev --prefix client', start: 'node main.js' } },
      'main.js': 'app.listen(5000)',
      'client/package.json': vite,
    },
    { serve: expect.stringContaining('cd client'), run: 'npm run start', port: 5000 },
  ],
])('an API is found %s', async (_, files, { serve, ...service }) => {
  expect((await initialise(files)).apps).toMatchObject([{ serve, services: ['postgres', service] }]);
});

test('a script that serves the built pages is no API, and neither is a comment', async () => {
  const scripts = { ...next.scripts, server: 'next start', '//': ['A comment'] };
  expect((await initialise({ 'package.json': { scripts } })).apps).toMatchObject([{ services: [] }]);
});

test("a workspace's documentation gets neither the API nor the database", async () => {
  const { apps } = await initialise({
    'package.json': { workspaces: ['*'] },
    'compose.yaml': composeOf('postgres'),
    'api/package.json': api,
    'docs/package.json': next,
    'web/package.json': vite,
  });
  expect(apps.map(({ services }) => services.length)).toEqual([0, 2]);
});

test("Compose's first SQL files become the seed, and a database that cannot be started is named", async () => {
  const { apps, text } = await initialise({
    'package.json': { scripts: { start: 'node server.js' } },
    'docker-compose.yml': `x-db: &db { image: "\${IMAGE:-postgres:16}" }
services:
  db: { <<: *db, ports: !reset [], volumes: ['data:/var/lib/postgresql', './my sql:/docker-entrypoint-initdb.d:ro'] }
  web: { build: ., environment: [STORE=postgres://shop:made-up@db/shop] }
  old: { image: 'mongo:7' }`,
    'my sql/2-rows.sql': '',
    'my sql/1-tables.sql': '',
  });
  const load = (name: string) => `psql -v ON_ERROR_STOP=1 -f 'my sql/${name}.sql'`;
  const seed = `${load('1-tables')} && ${load('2-rows')}`;
  expect(apps).toMatchObject([{ services: ['postgres'], seed, env: { STORE: postgresUrl } }]);
  expect(text).toContain('# The repository uses mongo.');
  expect(text).not.toContain('made-up');
  await expect(initialise({ 'compose.yaml': 'services: [' })).rejects.toThrow('compose.yaml is not YAML');
});

test("Prisma's client is generated in setup, and its migrations wait for the seed", async () => {
  const scripts = { ...next.scripts, postinstall: 'prisma migrate deploy', 'db:migrate': 'prisma migrate dev' };
  const { apps, setup } = await initialise({
    'package.json': { scripts, prisma: { seed: 'tsx seed.ts' } },
    'package-lock.json': {},
    'prisma/schema.prisma': prisma('postgresql', 'POSTGRES_PRISMA_URL'),
    'prisma/migrations/1/migration.sql': '',
  });
  expect(setup).toBe('npm ci --ignore-scripts && npx prisma generate');
  const seed = 'npx prisma migrate deploy && npx prisma db seed';
  expect(apps).toMatchObject([{ services: ['postgres'], seed, env: { POSTGRES_PRISMA_URL: postgresUrl } }]);
});

test.each([
  [{ 'prisma/schema.prisma': prisma('sqlite') }, [], 'npx prisma db push', { DATABASE_URL: 'file:./dev.db' }],
  [{ 'prisma/schema.prisma': prisma('mysql') }, [], undefined, {}],
  [
    { 'drizzle.config.ts': "{ dialect: 'postgresql', url: process.env.STORE_URL! }", 'drizzle/meta/_journal.json': {} },
    ['postgres'],
    'npx drizzle-kit migrate',
    { STORE_URL: postgresUrl },
  ],
  [{ 'drizzle.config.ts': "{ dialect: 'sqlite', url: 'shop.db' }" }, [], 'npx drizzle-kit push --force', {}],
])('the schema %j needs the services %j and the seed %j', async (files, services, seed, env) => {
  const [app] = (await initialise({ 'package.json': next, ...files })).apps;
  expect([app.services, app.seed, app.env]).toEqual([services, seed, env]);
});

test('packages that an app imports from their builds are built first, each after its own dependencies', async () => {
  const library = (name: string, more: object) => ({
    [`packages/${name}/package.json`]: { name, main: 'dist/index.js', scripts: { build: 'tsc' }, ...more },
    [`packages/${name}/src/index.ts`]: '',
  });
  const { setup, apps } = await initialise({
    ...workspace,
    'web/package.json': { ...vite, dependencies: { buttons: '*', source: '*', prepared: '*' } },
    'web/main.ts': "import { tax } from 'undeclared/tax';",
    ...library('buttons', { dependencies: { tokens: '*' } }),
    ...library('tokens', { exports: { './*': { import: './out/*.js' } } }),
    ...library('source', { exports: { '.': { types: './dist/index.d.ts', default: './src/index.ts' } } }),
    ...library('prepared', { scripts: { build: 'tsc', prepare: 'npm run build' } }),
    ...library('undeclared', {}),
    ...library('unused', {}),
  });
  const builds = ['tokens', 'buttons', 'undeclared'].map((name) => `(cd packages/${name} && npm run build)`);
  expect(setup).toBe(['npm ci', ...builds].join(' && '));
  expect(apps).toHaveLength(1);
});

test('Storybook is an app beside the others, and the only one of a library', async () => {
  const storybook = 'storybook dev -p 6006';
  const serve = 'npm run storybook -- --port $PORT --ci';
  const library = await initialise({ 'package.json': { scripts: { dev: 'tsup --watch', storybook } } });
  expect(library.serves).toEqual({ storybook: serve });
  const both = await initialise({ 'package.json': { ...vite, scripts: { ...vite.scripts, storybook } } });
  expect(Object.keys(both.serves)).toEqual(['shop', 'storybook']);
});

const manage = "os.environ.setdefault('DJANGO_SETTINGS_MODULE', 'library.settings')";

test('Django is installed in the checkout and migrated, and its bundler is no app', async () => {
  const { apps, setup, checks } = await initialise({
    'manage.py': manage,
    'requirements.txt': 'Django',
    'library/settings.py': `SECRET_KEY = os.environ["KEY"]\nDEBUG = os.getenv("DEV") == "yes"\n'ENGINE': 'django.db.backends.sqlite3'`,
    'books/tests.py': 'def test_list(): pass',
    'books/fixtures/demo.json': [],
    'package.json': { ...vite, scripts: { dev: 'vite', build: 'vite build' } },
  });
  const python = '.venv/bin/python manage.py';
  expect(apps).toMatchObject([
    {
      name: 'library',
      serve: `${python} runserver --noreload $PORT`,
      services: [],
      seed: `${python} migrate --noinput && ${python} loaddata books/fixtures/demo.json`,
      env: { KEY: expect.any(String), DEV: 'yes' },
    },
  ]);
  expect(setup).toBe(
    'npm install && npm run build && python3 -m venv .venv && .venv/bin/pip install -r requirements.txt',
  );
  expect(checks).toEqual([`${python} check`, `${python} test --noinput`]);
});

test.each([
  ["['.railway.app', '127.0.0.1']", 'http://127.0.0.1:$PORT'],
  ['[\n  ".library.example",\n]', 'http://library.example:$PORT'],
  ["['library.example', 'localhost']", undefined],
  ["['library.example']\nALLOWED_HOSTS += ['*']", undefined],
  ['[]', undefined],
  ["os.getenv('HOSTS', 'library.example').split(',')", undefined],
])('Django that allows the hosts %j has the origin %s', async (hosts, origin) => {
  const { apps } = await initialise({ 'manage.py': manage, 'library/settings.py': `ALLOWED_HOSTS = ${hosts}` });
  expect(apps[0].origin).toBe(origin);
});

test.each([
  ['ng serve --ssl', '', 'https://localhost:$PORT'],
  ['vite', 'plugins: [react(), basicSsl()]', 'https://localhost:$PORT'],
  ['vite', 'plugins: [process.env.SECURE && basicSsl()]', undefined],
])('`%s` with the settings "%s" has the origin %s', async (dev, settings, origin) => {
  const { apps } = await initialise({ 'package.json': { scripts: { dev } }, 'vite.config.ts': settings });
  expect(apps[0].origin).toBe(origin);
});

test.each(['remix vite:dev', 'gatsby develop', 'rsbuild dev --open', 'parcel src/index.html', 'ember serve'])(
  '`%s` is told its port',
  async (start) => {
    const { serves } = await initialise({ 'package.json': { scripts: { start } } });
    expect(serves.app).toMatch(/^npm run start -- --port \$PORT/);
  },
);

test('PHP is run and not served as text, and Composer is asked only for packages that are not committed', async () => {
  const composer = { name: 'acme/wiki', require: { php: '>=8', 'twig/twig': '^3' } };
  expect(await initialise({ 'public/index.php': '', 'composer.json': composer })).toMatchObject({
    serves: { wiki: 'php -S 127.0.0.1:$PORT -t public' },
    setup: { command: 'composer install --no-interaction', hosts: expect.arrayContaining(['repo.packagist.org']) },
  });
  const vendored = await initialise({ 'index.php': '', 'composer.json': composer, 'vendor/autoload.php': '' });
  expect([vendored.serves.wiki, vendored.setup]).toEqual(['php -S 127.0.0.1:$PORT -t .', undefined]);
});

test('Django behind a front end is its API, and gets the database that its settings name', async () => {
  const { apps, checks } = await initialise({
    'requirements.txt': 'Django',
    'backend/manage.py': manage,
    'backend/library/settings/base.py': `DATABASES = { "default": {
      "ENGINE": "django.db.backends.postgresql",
      "NAME": "books",
      "USER": "reader",
      "HOST": os.environ.get("WHERE", "db"),
    } }`,
    'backend/books/tests.py': 'def test_list(): pass',
    'frontend/package.json': { scripts: { dev: 'vite' } },
    'frontend/index.html': '',
  });
  const python = 'cd backend && ../.venv/bin/python manage.py';
  expect(apps).toMatchObject([
    {
      name: 'frontend',
      services: ['postgres', { run: `${python} runserver --noreload $PORT`, port: 8000 }],
      seed: `createuser --superuser reader && createdb books && (${python} migrate --noinput)`,
      env: { WHERE: '127.0.0.1' },
    },
  ]);
  expect(checks).toEqual([`${python} check`]);
});

test.each([
  ['postgresql', ['postgres'], []],
  ['sqlite3', [], ['bundle exec rails test']],
])('Rails on %s has the services %j and the checks %j', async (adapter, services, checks) => {
  expect(
    await initialise({
      Gemfile: 'gem "rails"\n# gem "sidekiq"\ngem "tailwindcss-rails"',
      'config/application.rb': 'module BookShop',
      'config/database.yml': `default: &default\n  adapter: ${adapter}\n  pool: <%= ENV.fetch("THREADS") { 5 } %>`,
      'db/schema.rb': '',
      'db/seeds.rb': '',
      'test/models/book_test.rb': '',
    }),
  ).toMatchObject({
    serves: { 'book-shop': 'bundle exec rails server --port $PORT' },
    apps: [{ services, seed: 'bundle exec rails db:schema:load db:migrate db:seed' }],
    setup: expect.stringMatching(/bundle install.* && bundle exec rails tailwindcss:build$/),
    checks,
  });
});

test.each([
  ['playwright.config.ts', "testDir: './e2e/'", 'e2e/a.spec.ts', '../testing/users', ['e2e/**', 'testing/users.ts']],
  [
    'web/playwright.config.js',
    "testDir: join(here, 'tests')",
    'web/tests/a.spec.ts',
    '../../src/cart',
    ['web/tests/**'],
  ],
  ['e2e/playwright.config.ts', '', 'e2e/a.spec.ts', './none', ['e2e/**']],
  ['playwright.config.ts', "testDir: './src'", 'src/a.e2e.spec.ts', './cart', []],
])(
  "%s with `%s` lets specs import its helpers, and never the app's source",
  async (config, text, spec, named, imports) => {
    const { playwright } = await initialise({
      'package.json': vite,
      [config]: text,
      [spec]: `import { a } from '${named}';`,
      'src/cart.ts': '',
      'testing/users.ts': '',
    });
    expect(playwright).toEqual({ config, imports });
  },
);

test.each([
  [{ test: 'npm run test:unit && npm run e2e', 'test:unit': 'vitest run', e2e: 'playwright test' }, {}, ['test:unit']],
  [{ test: 'run-s test:*', 'test:ui': 'cypress run' }, {}, []],
  [{ test: 'jest', posttest: 'wdio run conf.js' }, {}, []],
  [{ test: 'node tools/all.mjs' }, { 'tools/all.mjs': "spawn('npx', ['playwright', 'test'])" }, []],
  [{ test: 'vitest' }, { 'vite.config.ts': 'test: { browser: { enabled: true } }' }, []],
  [{ test: 'node --test' }, { 'page.test.js': "import puppeteer from 'puppeteer';" }, []],
  [{ lint: 'eslint src cypress playwright.config.ts karma.conf.js', test: 'vitest' }, {}, ['lint', 'test']],
])('of the scripts %j with %j, only %j run no browser', async (scripts, files, names) => {
  const { checks } = await initialise({ 'package.json': { scripts }, ...files });
  expect(checks).toEqual(names.map((name) => `npm run ${name}`));
});

test("where the root's tests include a member's browser tests, the other members' are run", async () => {
  const { checks } = await initialise({
    'package.json': { workspaces: ['*'], scripts: { lint: 'eslint', test: 'turbo run test' } },
    'e2e/package.json': { scripts: { lint: 'eslint', test: 'playwright test' } },
    'web/package.json': { scripts: { test: 'vitest run' } },
  });
  expect(checks).toEqual(['npm run lint', 'cd web && npm run test']);
});

test('doctor blames a seed that fails on `seed`', async () => {
  const apps = [{ name: 'shop', serve: 'true', seed: 'echo No such table; false' }];
  const { stdout } = await (await makeProject({ config: { apps } })).run('doctor');
  expect(stdout).toMatch(/FAIL +app shop .*No such table\s+Correct the app's `seed`/s);
});

test('doctor blames a missing package manager on the machine, and a mistyped command on `setup`', async () => {
  const findings = async (program: string) => {
    // The machine may well have pnpm.
    const project = await makeProject({ config: { setup: `PATH=/nowhere; ${program} install` } });
    return (await project.run('doctor')).stdout;
  };
  const missing = await findings('pnpm');
  expect(missing).toMatch(/^FAIL {2}pnpm .*npm install --global pnpm.*\nskip {2}setup +It needs pnpm\./m);
  expect(missing).not.toContain('Correct `setup`');
  expect(await findings('pnmp')).toMatch(/^FAIL {2}setup /m);
});
