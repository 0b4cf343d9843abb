import { execFile } from 'node:child_process';
import type { Dirent } from 'node:fs';
import { mkdir, readdir } from 'node:fs/promises';
import { join, sep } from 'node:path';
import { promisify } from 'node:util';

const run = promisify(execFile);

export const isWithin = (folder: string, path: string) => path === folder || path.startsWith(folder + sep);

/** Removes what a confined program wrote, however deep it is and whatever its modes. No link is followed. */
export async function removeTree(path: string) {
  await run('/bin/sh', ['-c', 'rm -rf "$0" 2>/dev/null || { chmod -R u+rwX "$0"; rm -rf "$0"; }', path]);
}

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
  if (whole.length === 0) return;
  const sharingBlocks = process.platform === 'darwin' ? '-c' : '--reflink=auto';
  const copying = run('xargs', ['-0', '/bin/sh', '-c', `cp -a ${sharingBlocks} "$@" "$0"`, destination]);
  copying.child.stdin?.end(whole.join('\0'));
  await copying;
}
