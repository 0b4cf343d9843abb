import { readdirSync } from 'node:fs';
import { get } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { packagePath } from '../../../lib/package.ts';
import { makeSlotPool, signal } from '../../support/slot-pool.ts';

const modules = packagePath('node_modules');
const vite = `node ${modules}/vite/bin/vite.js --port $PORT`;
const app = { name: 'shop', serve: `ls node_modules/.vite/deps; ${vite}` };
const files = {
  '.gitignore': 'node_modules',
  'package.json': '{ "type": "module" }',
  'vite.config.js': "export default { optimizeDeps: { include: ['prices'] } };",
  'index.html': '<script type="module" src="/src/main.js"></script>',
  'src/main.js': "import { total } from 'prices'; document.title = 'Cart ' + total;",
  'src/unused.js': '',
  'packages/prices/package.json': '{ "name": "prices", "type": "module", "main": "index.js" }',
  'packages/prices/index.js': 'export const total = 100;',
};
const makeApp = () =>
  makeSlotPool(files, { read: [modules], setup: 'mkdir node_modules && ln -s ../packages/prices node_modules/prices' });

async function load(server, path: string) {
  const socket = await server.endpoint.connect();
  const headers = { host: 'localhost' };
  return text(
    await new Promise((resolve, reject) =>
      get({ createConnection: () => socket, path, headers }, resolve).on('error', reject),
    ),
  );
}

test("a server starts with its base's bundled dependencies, unless its changes may have gone into them", async () => {
  const { slot, base, commit, state } = await makeApp();
  async function serve(tree: string) {
    const server = await slot.serve(tree, app, signal);
    const bundle = await load(server, /"(\/node_modules[^"]+)"/.exec(await load(server, '/src/main.js'))[1]);
    await server.stop();
    return { total: Number(/total = (\d+)/.exec(bundle)[1]), isCached: server.output().includes('_metadata.json') };
  }
  expect(await serve(base)).toEqual({ total: 100, isCached: false });
  expect(await serve(await commit({ 'src/unused.js': '1' }))).toEqual({ total: 100, isCached: true });
  const bundled = await commit({ 'packages/prices/index.js': 'export const total = 90;' });
  expect(await serve(bundled)).toEqual({ total: 90, isCached: false });
  expect(await serve(bundled)).toEqual({ total: 90, isCached: true });
  // The fix's own bundle serves no other commit.
  expect(await serve(base)).toEqual({ total: 100, isCached: true });
  const configured = await commit({ ...files, 'vite.config.js': `${files['vite.config.js']}\n` });
  expect(await serve(configured)).toEqual({ total: 100, isCached: false });
  const [layer] = readdirSync(`${state}/layers`).filter((name) => !name.endsWith('.lock'));
  expect(readdirSync(`${state}/layers/${layer}/compiler-caches`).length).toBeLessThanOrEqual(6);
});

test('a dev server takes up edits, and tells when it has not read one', async () => {
  const { slot, base, commit } = await makeApp();
  const server = await slot.serve(base, app, signal);
  expect(await load(server, '/src/main.js')).toContain('Cart');

  const edits = { 'src/main.js': "document.title = 'Basket';", 'src/main.test.js': '' };
  expect(await server.moveTo(await commit(edits))).toBe(true);
  await expect.poll(() => load(server, '/src/main.js'), { timeout: 30_000 }).toContain('Basket');
  expect(await server.hasReadEdits()).toBe(true);

  expect(await server.moveTo(await commit({ 'src/unused.js': '1' }))).toBe(true);
  expect(await server.hasReadEdits()).toBe(false);
  expect(await server.moveTo(await commit({ '.env': 'A=1' }))).toBe(false);
});

test('a server beside which another program runs is not edited, since that may hold the old code', async () => {
  const { slot, base, commit } = await makeApp();
  const server = await slot.serve(base, { ...app, serve: `node -e 'setInterval(() => {}, 1e6)' & ${vite}` }, signal);
  expect(await server.moveTo(await commit({ 'src/main.js': '' }))).toBe(false);
  expect(await load(server, '/src/main.js')).toContain('Cart');
});
