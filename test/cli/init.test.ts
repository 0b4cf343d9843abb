import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { parseConfig } from '../../service/config/load.ts';
import { renderConfig } from '../../service/init/render.ts';
import { asFiles, initialise, next, vite } from '../support/init.ts';
import { makeProject } from '../support/project.ts';

const angular = { name: 'admin', scripts: { start: 'ng serve', build: 'ng build', test: 'ng test' } };
const served = { projectType: 'application', architect: { serve: {} } };

test('a Vite project is served on exactly the given port, and its build stands in for a type check', async () => {
  expect(await initialise({ 'package.json': `\uFEFF${JSON.stringify(vite)}`, 'package-lock.json': {} })).toMatchObject({
    serves: { shop: 'npm run dev -- --port $PORT --strictPort' },
    setup: 'npm ci',
    checks: ['npm run lint', 'npm run build'],
    forge: { kind: 'git' },
  });
});

test.each([
  [{ 'pnpm-lock.yaml': '' }, 'pnpm install --frozen-lockfile', 'pnpm run dev --port $PORT'],
  [{ 'yarn.lock': '# yarn lockfile v1\n' }, 'yarn install --frozen-lockfile', 'yarn run dev --port $PORT'],
  [{ 'yarn.lock': '__metadata:\n  version: 8\n' }, 'yarn install --immutable', 'yarn run dev --port $PORT'],
  [{ 'bun.lock': '{}' }, 'bun install --frozen-lockfile', 'bun run dev --port $PORT'],
  [{ '.gitignore': 'package-lock.json', 'package-lock.json': {} }, 'npm install', 'npm run dev -- --port $PORT'],
])('a Next.js project with %j is set up by %s', async (lock, setup, serve) => {
  const files = { 'package.json': { ...next, dependencies: { next: '16' } }, ...lock };
  expect(await initialise(files)).toMatchObject({ setup, serves: { site: serve } });
});

test('Angular uses its start script for one app, names each of several, and never watches its tests', async () => {
  const one = { 'package.json': angular, 'angular.json': { projects: { admin: served } } };
  expect(await initialise(one)).toMatchObject({
    serves: { admin: 'npm run start -- --port $PORT' },
    checks: ['npm run test -- --watch=false'],
  });

  const several = await initialise({
    'package.json': { ...angular, devDependencies: { karma: '6' } },
    'angular.json': { projects: { admin: served, shop: served, ui: { projectType: 'library', architect: {} } } },
  });
  expect(several.serves).toEqual({ admin: 'npx ng serve admin --port $PORT', shop: 'npx ng serve shop --port $PORT' });
  expect(several.checks).toEqual([]);
});

test("Nx's apps are told from its libraries and servers, whether their targets are written or inferred", async () => {
  const { serves, checks, apps } = await initialise({
    'package.json': { name: '@org/source', scripts: {}, workspaces: ['apps/*', 'libs/*'] },
    'nx.json': {},
    'apps/shop/package.json': { name: '@org/shop' },
    'apps/shop/vite.config.mts': '',
    'apps/shop/index.html': '',
    'apps/site/project.json': { name: 'site' },
    'apps/site/next.config.js': '',
    'apps/admin/project.json': { name: 'admin', targets: { serve: {} } },
    'apps/admin/src/index.html': '',
    'apps/api/project.json': { name: 'api', targets: { serve: {} } },
    'libs/ui/package.json': { name: '@org/ui' },
    'libs/ui/vite.config.mts': '',
  });
  expect(serves).toEqual({
    admin: 'npx nx serve admin --port $PORT',
    shop: 'npx nx serve @org/shop --port $PORT',
    site: 'npx nx dev site --port $PORT',
  });
  expect(apps[0]).toMatchObject({ env: { NX_DAEMON: 'false' }, services: [{ run: 'npx nx serve api' }] });
  expect(checks).toEqual(['npx nx run-many --targets=lint,typecheck,test']);
});

test('a workspace has an app for each member that serves one, and none for other folders', async () => {
  const { serves, checks } = await initialise({
    'package.json': { scripts: { dev: 'turbo dev', test: 'turbo test' } },
    'pnpm-workspace.yaml': "packages: ['apps/*', '!apps/old']",
    'apps/my shop/package.json': { ...vite, name: '@a/shop', scripts: { dev: 'gen && cross-env A=1 vite --open' } },
    'apps/twin/package.json': { ...next, name: '@b/shop' },
    'apps/old/package.json': next,
    'apps/ui/package.json': { scripts: { dev: 'vite build --watch' } },
    'examples/demo/package.json': vite,
  });
  expect(serves).toEqual({
    shop: "cd 'apps/my shop' && pnpm run dev --port $PORT --strictPort",
    'shop-2': 'cd apps/twin && pnpm run dev --port $PORT',
  });
  expect(checks).toEqual(['pnpm run test']);
});

test('a front end in a folder of its own is installed, served and checked there', async () => {
  expect(await initialise({ 'go.mod': '', 'web/package.json': vite, 'web/package-lock.json': {} })).toMatchObject({
    serves: { shop: 'cd web && npm run dev -- --port $PORT --strictPort' },
    setup: 'cd web && npm ci',
    checks: ['cd web && npm run lint', 'cd web && npm run build'],
  });
});

test('an unknown server is called a guess, and scripts that cannot pass are no checks', async () => {
  const scripts = { start: 'node server.js', test: 'echo "Error: no test specified" && exit 1', lint: 'tsc --watch' };
  const { serves, checks, setup, text } = await initialise({ 'package.json': { name: 'true', scripts } });
  expect({ serves, checks, setup }).toEqual({ serves: { true: 'npm run start' }, checks: [], setup: undefined });
  expect(text).toContain('# A guess.');
});

test("a private registry's host and the name of its secret are kept, and no token is", async () => {
  const npmrc = `@acme:registry=https://npm.acme.test/\n//npm.acme.test/:_authToken=$\{NPM_TOKEN}\n_auth=made-up-token`;
  const { setup, text } = await initialise({ 'package.json': vite, '.npmrc': npmrc });
  expect(setup).toEqual({ command: 'npm install', hosts: ['npm.acme.test'], secrets: ['NPM_TOKEN'] });
  expect(text).not.toContain('made-up');
});

test.each([
  ['git@github.com:fern/shop.git', { repository: 'fern/shop' }],
  ['https://pat:made-up@github.com/fern/shop.js', { repository: 'fern/shop.js' }],
  ['ssh://git@github.acme.test/fern/shop.git', { repository: 'fern/shop', apiUrl: 'https://github.acme.test/api/v3' }],
])('the remote %s is offered as a forge and a tracker, and turned on only by a person', async (remote, expected) => {
  const { found, forge, text } = await initialise({ 'package.json': vite }, remote);
  expect(forge).toEqual({ kind: 'git' });
  expect(text).toMatch(`# forge: { kind: github, repository: ${expected.repository}`);
  expect(text).not.toContain('made-up');
  expect(parseConfig(text, '').tracker.kind).toBe('folder');
  expect(parseConfig(renderConfig({ ...found, usesForge: true, usesTracker: true }), '')).toMatchObject({
    forge: expected,
    tracker: { kind: 'github', label: 'ai-fix', ...expected },
  });
});

test.each([
  ['git@gitlab.com:fern/web/shop.git', { kind: 'gitlab', repository: 'fern/web/shop' }],
  ['https://pat:made-up@bitbucket.org/fern/shop.git', { kind: 'git', push: 'origin' }],
])('the remote %s is offered as %j', async (remote, expected) => {
  const { found } = await initialise({ 'package.json': vite }, remote);
  expect(parseConfig(renderConfig({ ...found, usesForge: true }), '').forge).toMatchObject(expected);
});

test('init asks nothing without a terminal, writes a schema that knows every example, and never overwrites', async () => {
  const project = await makeProject({ files: { ...asFiles({ 'package.json': vite }), 'issue-fixer.yaml': null } });
  const read = (name: string) => readFileSync(join(project.folder, name), 'utf8');

  project.git('remote', 'add', 'origin', 'git@github.com:acme/web.git');
  const first = await project.start(['init'], { cwd: join(project.folder, 'tickets') }).done;

  expect(first).toMatchObject({ code: 0, stderr: '', stdout: expect.stringContaining('shop (Vite)') });
  expect(first.stdout).toMatch(/uncomment.*ISSUE_FIXER_GITHUB_TOKEN.*doctor.*serve/s);
  expect(existsSync(project.home)).toBe(false);
  const text = read('issue-fixer.yaml');
  const schema = read(/^# yaml-language-server: \$schema=(\.\/.+)/.exec(text)[1]);
  const accepts = new Ajv({ strict: false, validateFormats: false }).compile(JSON.parse(schema));
  const uncommented = text.replace(/# (?=(links|backend|files|forge):|tracker: . kind: jira)/g, '');
  expect(parseConfig(uncommented, '').tracker.kind).toBe('jira');
  const configurations = [text, uncommented, `${text}\nslot: 2`, 'apps: []'];
  expect(configurations.map((each) => accepts(parse(each)))).toEqual([true, true, false, false]);
  expect((await project.run('init', '--schema')).stdout).toBe(schema);

  project.write({ 'issue-fixer.yaml': 'mine', 'issue-fixer.schema.json': 'mine too' });
  expect(await project.run('init')).toMatchObject({ code: 2, stderr: expect.stringContaining('already exists') });
  expect((await project.json('init', '--config', 'other.yaml')).written).toEqual([join(project.folder, 'other.yaml')]);
  expect([read('issue-fixer.yaml'), read('issue-fixer.schema.json')]).toEqual(['mine', 'mine too']);
});

test('a broken package.json is named, and nothing is written', async () => {
  const project = await makeProject({ files: { 'package.json': '{ "name": ', 'issue-fixer.yaml': null } });
  expect(await project.run('init')).toMatchObject({ code: 2, stderr: expect.stringContaining('package.json is not') });
  expect(project.git('status', '--short')).toBe('');
});
