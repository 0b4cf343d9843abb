import { mkdir, realpath } from 'node:fs/promises';
import { join } from 'node:path';
import type { Repository } from '../../lib/git/repository.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { openLayers } from './layers.ts';
import { readLocalFiles } from './local-files.ts';
import { openSlot } from './open-slot.ts';
import type { Setup } from './setup.ts';
import type { Slot } from './slot.ts';

export interface SlotPoolOptions {
  /** Used by one process at a time, and on the same file system as the sandbox's scratch folder. */
  folder: string;
  /** Where the results of `setup` are kept, on that file system too. Processes may share it. By default it is in `folder`. */
  layersFolder?: string;
  repository: Repository;
  sandbox: Sandbox;
  setup?: string | Setup;
  /** The user's own checkout, from which `files` and submodules are read. The default is the working directory. */
  checkout?: string;
  /** Ignored files that the app needs, such as `.env.local`. */
  files?: string[];
  onRebuild?(index: number, reason: string): void;
}

export interface SlotPool {
  slot(index: number): Slot;
  /** A second slot beside that one, for commits that must not take the place of its own. */
  spareSlot(index: number): Slot;
  /** Removes the dependency layers that no slot holds, but for the newest few. It is safe at any time. */
  collectGarbage(): Promise<void>;
  /** Lets the slots' layers be removed. Call it once their programs have ended. */
  close(): void;
}

/** Throws `UsageError` if one of `files` cannot be read. */
export async function openSlotPool(options: SlotPoolOptions): Promise<SlotPool> {
  const { repository, sandbox, checkout = process.cwd(), files = [] } = options;
  await readLocalFiles(checkout, files);
  await mkdir(options.folder, { recursive: true, mode: 0o700 });
  const folder = await realpath(options.folder);
  const submodulesGitDir = join(folder, 'submodules.git');
  const slots = new Map<string, ReturnType<typeof openSlot>>();
  const setup = typeof options.setup === 'string' ? { command: options.setup } : options.setup;
  const { layersFolder = join(folder, 'layers') } = options;
  const installer = setup && { setup, layers: openLayers(layersFolder, { sandbox, setup }) };

  function slotNamed(name: string, index: number) {
    const onRebuild = (reason: string) => options.onRebuild?.(index, reason);
    const parts = { repository, sandbox, checkout, files, submodulesGitDir, installer, onRebuild };
    const slot = slots.get(name) ?? openSlot(join(folder, 'slots', name), parts);
    slots.set(name, slot);
    return slot;
  }

  return {
    slot: (index) => slotNamed(String(index), index),
    spareSlot: (index) => slotNamed(`${index}-spare`, index),
    close() {
      for (const slot of slots.values()) slot.releaseLayers();
    },
    collectGarbage: async () => installer?.layers.collectGarbage(),
  };
}
