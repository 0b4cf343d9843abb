import { createHash } from 'node:crypto';
import { readFile, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { walk } from './walk.ts';

const recordSchema = z.object({
  /** A digest of all that `setup` depends on besides the commit. */
  recipe: z.string(),
  commit: z.string(),
  /** Only a base's `setup` is trusted to serve other commits. */
  isBase: z.boolean(),
  /** What `setup` saw of the commit. Null if that is not known, so that the layer serves this commit alone. */
  inputs: z.object({ paths: z.array(z.string()), listed: z.array(z.string()), fingerprint: z.string() }).nullable(),
  /** The commit's files that `setup` deleted. */
  deleted: z.array(z.string()),
  /** From `checksumLayer`. */
  checksum: z.string(),
  /** It replaces one that was suspected of being a bad install. */
  isRebuilt: z.boolean(),
});

export type LayerRecord = z.infer<typeof recordSchema>;

/** The result of one run of `setup`. */
export interface Layer extends LayerRecord {
  folder: string;
}

export const layerPaths = (folder: string) => ({
  /** What `setup` added to the commit. */
  added: join(folder, 'added'),
  /** Its versions of the commit's own files. */
  edited: join(folder, 'edited'),
  tools: { hostPath: join(folder, 'tools'), name: 'tools' },
  /** The home folder of a `setup` that had secrets, with the package managers' downloads. */
  home: join(folder, 'home'),
  compilerCaches: join(folder, 'compiler-caches'),
  /** Written last. A folder without it is no layer. */
  record: join(folder, 'layer.json'),
});

/** Changes when a file of the layer is lost, added or written to. */
export async function checksumLayer(folder: string) {
  const { added, edited } = layerPaths(folder);
  const hash = createHash('sha256');
  for (const part of [added, edited]) {
    for (const [path, stats] of await walk(part)) {
      hash.update(
        stats.isFile() ? `${path} ${stats.mode} ${stats.size} ${Math.floor(stats.mtimeMs / 1000)}\0` : `${path}\0`,
      );
    }
  }
  return hash.digest('hex');
}

/** Null if the layer is unfinished, discarded or unreadable. */
export const readLayer = (folder: string): Promise<Layer | null> =>
  readFile(layerPaths(folder).record, 'utf8')
    .then((text) => ({ ...recordSchema.parse(JSON.parse(text)), folder }))
    .catch(() => null);

export async function writeLayer(folder: string, record: LayerRecord): Promise<Layer> {
  const path = layerPaths(folder).record;
  await writeFile(`${path}.new`, JSON.stringify(record));
  await rename(`${path}.new`, path);
  return { ...record, folder };
}
