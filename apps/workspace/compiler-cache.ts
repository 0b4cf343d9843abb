import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, rename, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { z } from 'zod';
import { digest } from '../../lib/digest.ts';
import { removeTree } from '../sandbox/folders.ts';
import type { Sandbox, View } from '../sandbox/sandbox.ts';
import { type Layer, layerPaths } from './layer.ts';
import { workspaceLimits } from './limits.ts';
import type { App } from './slot.ts';
import type { Tree } from './tree.ts';
import { changedPaths, isBuildSetting } from './tree-changes.ts';
import { walk } from './walk.ts';

/** Vite's bundled dependencies, and Turbopack's store. Neither holds the app's data, as other caches beside them do. */
const cacheFolders = ['*/node_modules/.vite/deps', '*/.next/dev/cache/turbopack'];

/** What the cache of one server is good for. */
export interface CacheSubject {
  layer: Layer;
  app: App;
  tree: Tree;
  base?: Tree;
}

const keyOf = (app: App, commit: string) => digest(JSON.stringify([app.name, app.serve, app.env, commit])).slice(0, 32);
const keyIn = (name: string) => name.split('.')[1];

/** Each is named `TIME.KEY`, and is never changed. */
const listNewestFirst = async (store: string) => (await readdir(store).catch(() => [])).sort().reverse();

/** The files that Vite has bundled, as its source maps name them. Turbopack reads every file again at its start. */
async function listBundled(cache: string) {
  const bundled: string[] = [];
  for (const [path, stats] of await walk(cache)) {
    if (!stats.isFile() || !path.includes('.vite/deps/') || !path.endsWith('.map')) continue;
    const { sources } = z
      .object({ sources: z.array(z.string()) })
      .parse(JSON.parse(await readFile(join(cache, path), 'utf8')));
    bundled.push(...sources.map((source) => join(dirname(path), source)));
  }
  return bundled.filter((path) => !path.includes('node_modules/'));
}

async function servesToo(folder: string, base: Tree, tree: Tree) {
  const changed = changedPaths(base.entries, tree.entries);
  if (changed.some(isBuildSetting)) return false;
  const list = join(folder, 'bundled.json');
  if (!existsSync(list)) {
    await writeFile(`${list}.new`, JSON.stringify(await listBundled(join(folder, 'files'))));
    await rename(`${list}.new`, list);
  }
  const bundled = z.array(z.string()).parse(JSON.parse(await readFile(list, 'utf8')));
  return !changed.some((path) => bundled.includes(path));
}

/**
 * The files that a server may start with: its own commit's cache, or else its base's, if no difference between the two
 * can have gone into that. Nothing that a fix's server wrote ever serves another commit.
 */
export async function findCompilerCache({ layer, app, tree, base }: CacheSubject) {
  const store = layerPaths(layer.folder).compilerCaches;
  const names = await listNewestFirst(store);
  const newest = (commit?: string) => names.find((name) => commit && keyIn(name) === keyOf(app, commit));
  const [own, inherited] = [newest(tree.commit), newest(base?.commit)];
  if (own) return join(store, own, 'files');
  const isSound = base && inherited && (await servesToo(join(store, inherited), base, tree).catch(() => false));
  return isSound ? join(store, inherited, 'files') : undefined;
}

/** It goes by another name first, so that whoever is copying it can tell. */
async function removeCache(store: string, name: string) {
  await rename(join(store, name), join(store, `0.${name}`));
  await removeTree(join(store, `0.${name}`));
}

async function removeOldCaches(store: string) {
  const kept: (string | undefined)[] = [];
  for (const name of await listNewestFirst(store)) {
    // One version besides the newest stays, since a server may be starting from it.
    const isWanted = kept.filter((key) => key === keyIn(name)).length < 2;
    if (name.startsWith('0.')) await removeTree(join(store, name));
    else if (isWanted && kept.length < workspaceLimits.compilerCachesMax) kept.push(keyIn(name));
    else await removeCache(store, name);
  }
}

async function storeCache({ layer, app, tree }: CacheSubject, view: View, scratch: string) {
  const [written, cache] = [join(scratch, 'written'), join(scratch, 'cache')];
  await view.keep(written);
  const tests = cacheFolders.flatMap((pattern) => ['-o', '-path', pattern]).slice(1);
  const search = ['.', '-maxdepth', '7', '-type', 'd', '(', ...tests, ')', '-prune', '-print0'];
  const found = (await execa('find', search, { cwd: written })).stdout.split('\0').slice(0, -1);
  if (found.length === 0) return;
  for (const path of found) {
    await mkdir(dirname(join(cache, 'files', path)), { recursive: true });
    await rename(join(written, path), join(cache, 'files', path));
  }
  const store = layerPaths(layer.folder).compilerCaches;
  await mkdir(store, { recursive: true });
  await rename(cache, join(store, `${Date.now()}.${keyOf(app, tree.commit)}`));
  await removeOldCaches(store);
}

/** Ends a server's view, and stores its compiler's cache with the install. If that fails, the next server compiles. */
export async function keepCompilerCache(sandbox: Sandbox, subject: CacheSubject, view: View) {
  const scratch = await sandbox.scratch();
  await storeCache(subject, view, scratch).catch(() => {});
  await removeTree(scratch);
}
