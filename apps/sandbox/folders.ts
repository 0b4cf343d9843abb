import { execFile } from 'node:child_process';
import { type Dirent, existsSync, readdirSync } from 'node:fs';
import { mkdir, readdir } from 'node:fs/promises';
import { join, sep } from 'node:path';
import { promisify } from 'node:util';

const run = promisify(execFile);

/** Runs a shell script on any number of paths. */
async function forPaths(paths: string[], script: string, zeroth = 'sh') {
  if (paths.length === 0) return;
  const running = run('xargs', ['-0', '/bin/sh', '-c', script, zeroth]);
  running.child.stdin?.on('error', () => {}).end(paths.join('\0'));
  await running;
}

export const isWithin = (folder: string, path: string) => path === folder || path.startsWith(folder + sep);

/** Removes what a confined program wrote, however deep it is and whatever its modes. No link is followed. */
export const removeTree = (...paths: string[]) =>
  forPaths(
    paths,
    'rm -rf "$@" 2>/dev/null || { for each; do [ -L "$each" ] || chmod -R u+rwX "$each"; done; rm -rf "$@"; }',
  );

/** Copies what an overlay of `layers` would show. Each path is written once, so never through a link. */
export async function copyLayers(layers: string[], destination: string) {
  await mkdir(destination);
  const holders = new Map<string, { layer: string; entry: Dirent }[]>();
  for (const layer of layers) {
    for (const entry of await readdir(layer, { withFileTypes: true })) {
      const below = holders.get(entry.name) ?? [];
      const merges = entry.isDirectory() && below[0]?.entry.isDirectory();
      holders.set(entry.name, [...(merges ? below : []), { layer, entry }]);
    }
  }
  const whole: string[] = [];
  for (const [name, found] of holders) {
    const paths = found.map(({ layer }) => join(layer, name));
    if (paths.length > 1) await copyLayers(paths, join(destination, name));
    else whole.push(...paths);
  }
  const sharingBlocks = process.platform === 'darwin' ? '-c' : '--reflink=auto';
  await forPaths(whole, `cp -a ${sharingBlocks} "$@" "$0"`, destination);
}

export const listFolder = (folder: string) => (existsSync(folder) ? readdirSync(folder) : []);
