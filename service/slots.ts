import { join, resolve } from 'node:path';
import { type Background, openBackground } from '../actors/ticket/background.ts';
import { openSandbox } from '../apps/sandbox/open.ts';
import { openSlotPool, type SlotPoolOptions } from '../apps/workspace/open.ts';
import { findBrowser } from '../proof/browser/browser.ts';
import { createProver } from '../proof/create.ts';
import { backendLock } from './backend-lock.ts';
import { cachePaths } from './caches.ts';
import type { Config } from './config/schema.ts';
import { resolveSetup } from './config/settings.ts';
import type { Project } from './project.ts';

/** The settings that slots are opened with. When one of them changes, they are opened again. */
export const slotSettings = ['sandbox', 'quotas', 'browser', 'setup', 'files'] as const;
type SlotConfig = Pick<Config, (typeof slotSettings)[number]>;

export const openProjectSandbox = ({ root, home, live }: Project, { sandbox, quotas }: SlotConfig) =>
  openSandbox({
    kind: sandbox === 'off' ? 'off' : 'bubblewrap',
    read: sandbox === 'off' ? [] : sandbox?.read.map((path) => resolve(root, path)),
    scratchFolder: join(home, 'scratch'),
    // A backtest must not see today's code, even where the checkout lies under /usr.
    hide: live ? [live.home, root] : [home],
    quotas: () => quotas,
  });

/** What runs the app: a sandbox, the slots in `folder` and a browser. Throws `UsageError`. */
export async function openSlots(
  project: Project,
  config: SlotConfig,
  options: Pick<SlotPoolOptions, 'folder' | 'repository' | 'onRebuild'>,
) {
  const setup = resolveSetup(config);
  const sandbox = await openProjectSandbox(project, config);
  try {
    const layersFolder = cachePaths(project).layers;
    const pool = await openSlotPool({
      ...options,
      layersFolder,
      sandbox,
      setup,
      checkout: project.root,
      files: config.files,
    });
    const prover = createProver({ sandbox, browser: await findBrowser(config.browser), lock: backendLock(project) });
    const backgrounds = new Map<number, Background>();
    function background(index: number) {
      const opened = backgrounds.get(index) ?? openBackground(pool.spareSlot(index));
      backgrounds.set(index, opened);
      return opened;
    }
    return {
      ...{ ...pool, sandbox, prover, background },
      /** Ends all that a ticket has left running in a slot. */
      reset: (index: number) =>
        background(index)
          .end()
          .finally(() => pool.slot(index).reset()),
      async close() {
        await Promise.all([...backgrounds.values()].map(({ dropStale }) => dropStale()));
        await prover.close().finally(() => sandbox.close().finally(pool.close));
      },
    };
  } catch (error) {
    await sandbox.close();
    throw error;
  }
}

export type Slots = Awaited<ReturnType<typeof openSlots>>;
