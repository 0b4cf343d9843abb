import { randomBytes } from 'node:crypto';
import { mkdir, mkdtemp, open, readdir, readlink, realpath, rm, symlink } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { limits } from '../../events/limits.ts';
import { removeTree } from './folders.ts';

/** This process's part of the scratch folder. */
export interface Scratch {
  readonly folder: string;
  /** A fresh folder, by a path that is short enough to hold a Unix socket. */
  fresh(): Promise<string>;
  close(): Promise<void>;
}

const ownName = /^[0-9a-f]{12}$/;
const aliasOf = (name: string) => `/tmp/issue-fixer-${name}`;
const pointsAt = async (alias: string, folder: string) => (await readlink(alias).catch(() => null)) === folder;

/** The kernel frees the lock when its holder dies, which is how leftovers are told from folders in use. */
async function claim(root: string, name: string) {
  const { tryLock }: { tryLock(fd: number): boolean } = createRequire(import.meta.url)('fs-native-extensions');
  const folder = join(root, name);
  const lock = await open(`${folder}.lock`, 'a');
  if (!tryLock(lock.fd)) {
    await lock.close();
    return null;
  }
  return async () => {
    if (await pointsAt(aliasOf(name), folder)) await rm(aliasOf(name));
    await removeTree(folder);
    await rm(`${folder}.lock`, { force: true });
    await lock.close();
  };
}

/** A collected file handle is closed, which would free the lock of a folder that is still in use. */
const held = new Set<unknown>();

export async function openScratch(scratchFolder: string): Promise<Scratch> {
  await mkdir(scratchFolder, { recursive: true, mode: 0o700 });
  const root = await realpath(scratchFolder);
  for (const leftover of (await readdir(root)).filter((name) => ownName.test(name))) {
    await (await claim(root, leftover))?.();
  }

  const name = randomBytes(6).toString('hex');
  const folder = join(root, name);
  const release = await claim(root, name);
  held.add(release);
  await mkdir(folder, { mode: 0o700 });

  async function shortPath() {
    if (Buffer.byteLength(folder) <= limits.socketFolderMaxBytes) return folder;
    // Made each time, because systems clear old entries out of /tmp.
    await symlink(folder, aliasOf(name)).catch(async (error) => {
      if (!(await pointsAt(aliasOf(name), folder))) throw error;
    });
    return aliasOf(name);
  }

  return {
    folder,
    fresh: async () => mkdtemp(`${await shortPath()}/`),
    async close() {
      if (held.delete(release)) await release?.();
    },
  };
}
