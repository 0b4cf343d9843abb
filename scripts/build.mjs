// Node takes longer to load a thousand small modules than most commands take to work, so each program is bundled.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { build } from 'rolldown';
import { root } from './run.mjs';

const entries = [
  'cli/main',
  'service/heartbeat-thread',
  'proof/browser/inside/demonstration',
  'projections/stats/index',
];

/** A sandbox is given each of these as a single file. */
const alone = [
  'proof/browser/inside/run-spec.ts',
  'proof/browser/inside/browser.ts',
  'proof/suite/inside/read-suite.ts',
  'apps/sandbox/network/relay.ts',
  'apps/services/supervisor.ts',
  'apps/sandbox/network/through-proxy.cts',
];

/** Playwright loads these into its own processes, and they must find the same copy of it. */
const forPlaywright = [
  'proof/browser/inside/fixtures',
  'proof/browser/inside/reporter',
  'proof/browser/inside/wait-for-spec',
  'proof/browser/inside/live-page',
];

async function bundle(input, output, external) {
  const options = { cwd: root, platform: 'node', transform: { target: 'node20.19' }, write: false };
  return (await build({ ...options, input, external, output: { comments: { jsdoc: false }, ...output } })).output;
}

const bundles = await Promise.all([
  bundle(Object.fromEntries(entries.map((name) => [name, `${name}.ts`])), { chunkFileNames: 'parts/[name]-[hash].js' }),
  ...forPlaywright.map((name) =>
    bundle(`${name}.ts`, { entryFileNames: `${name}.cjs`, format: 'cjs', exports: 'named' }, ['@playwright/test']),
  ),
  ...alone.map((path) =>
    bundle(path, { entryFileNames: path.replace(/ts$/, 'js'), format: path.endsWith('.cts') ? 'cjs' : 'esm' }),
  ),
]);

// What has not changed is not touched, since a service or a test may be running from it.
const dist = join(root, 'dist');
const files = new Map(bundles.flat().map(({ fileName, code }) => [join(dist, fileName), code]));
for (const [path, code] of files) {
  if (existsSync(path) && readFileSync(path, 'utf8') === code) continue;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, code, { mode: code.startsWith('#!') ? 0o755 : 0o644 });
}
for (const entry of readdirSync(dist, { recursive: true, withFileTypes: true })) {
  const path = join(entry.parentPath, entry.name);
  if (entry.isFile() && !files.has(path)) rmSync(path);
}
