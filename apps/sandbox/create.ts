import { access, mkdir, mkdtemp, rename } from 'node:fs/promises';
import { join } from 'node:path';
import type { Confinement, ViewFolders } from './confinement.ts';
import { copyLayers, removeTree } from './folders.ts';
import { launchProgram } from './launch.ts';
import type { EnforceQuotas } from './quotas/enforce.ts';
import type { Sandbox, SandboxedProgram, View } from './sandbox.ts';
import type { Scratch } from './scratch.ts';

interface Shared {
  scratch: Scratch;
  enforceQuotas: EnforceQuotas;
}

/** Keeps track of the views and the running programs, whichever way they are confined. */
export function createSandbox(
  confinement: Confinement,
  { scratch, enforceQuotas }: Shared,
  hasOverlays: boolean,
): Sandbox {
  const views = new WeakMap<View, ViewFolders>();
  const running = new Map<Promise<SandboxedProgram>, View | undefined>();
  let removals = Promise.resolve();

  async function stopAll(isChosen: (view: View | undefined) => boolean) {
    const chosen = [...running].filter(([, view]) => isChosen(view));
    await Promise.allSettled(chosen.map(async ([program]) => (await program).stop()));
  }

  /** Nobody waits for the disk. What cannot be removed now goes with the scratch folder. */
  function discard(folder: string) {
    removals = Promise.allSettled([removals, removeTree(folder)]).then(() => {});
  }

  return {
    pathOf: confinement.pathOf,
    endpoint: confinement.endpoint,
    scratch: scratch.fresh,

    async start(launch) {
      const { view } = launch;
      if (view && !views.has(view)) throw new Error('A program was given a view that has been disposed of.');
      // The kernel would mount it twice, and corrupt it.
      if (view && [...running.values()].includes(view)) throw new Error('Two programs were given one view at once.');
      const starting: Promise<SandboxedProgram> = launchProgram(
        launch,
        view && views.get(view),
        confinement,
        enforceQuotas,
      ).then((program) => {
        const exited = program.exited.finally(() => running.delete(starting));
        return { ...program, exited, stop: async () => void (await Promise.all([program.stop(), exited])) };
      });
      running.set(starting, view);
      starting.catch(() => running.delete(starting));
      return starting;
    },

    async view(layers, copied) {
      const folder = await mkdtemp(join(scratch.folder, 'view-'));
      const written = join(folder, 'checkout');
      const overlay = hasOverlays && layers.length > 0 ? { layers, work: join(folder, 'work') } : undefined;
      try {
        await copyLayers([...(overlay ? [] : layers), ...(copied ? [copied] : [])], written);
        if (overlay) await mkdir(overlay.work);
        if (copied) await access(copied); // It may have been removed halfway through.
      } catch (error) {
        await removeTree(folder);
        throw error;
      }
      async function end(destination?: string) {
        if (!views.delete(view)) return;
        await stopAll((used) => used === view);
        try {
          if (destination) await rename(written, destination);
        } finally {
          discard(folder);
        }
      }
      const view: View = { path: confinement.pathOfView({ written }), keep: end, dispose: () => end() };
      views.set(view, { written, overlay });
      return view;
    },

    async close() {
      await stopAll(() => true);
      await removals;
      await scratch.close();
    },
  };
}
