import type { Stats } from 'node:fs';
import { join } from 'node:path';
import { endingOf } from '../../lib/text.ts';
import { second } from '../../lib/units.ts';
import { copyLayers, removeTree } from '../sandbox/folders.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { networkOf, runToEnd } from '../workspace/commands.ts';
import { workspaceLimits } from '../workspace/limits.ts';
import { type App, AppStartError, type Checkout, type RunOptions } from '../workspace/slot.ts';
import { walk } from '../workspace/walk.ts';
import { databasesIn, planServices } from './launch.ts';

/** What `seed` made of one commit. Each server starts from a copy. */
export interface Seeded {
  /** The databases' data. */
  data: string;
  /** The layer of what it wrote in the checkout, such as an SQLite file. */
  written: string;
  /** Those of its files that may be data, by their paths in the checkout. */
  dataFiles: string[];
  dispose(): Promise<void>;
}

/** It is `seed` that failed, or a database, and not the server. */
export class SeedError extends AppStartError {}

export const needsSeed = (app: App) => app.seed !== undefined || databasesIn(app).length > 0;

/** Runs a shell command to its end, while the app's databases run on `data`. */
export async function runBesideDatabases(
  sandbox: Sandbox,
  { launch: { view, mounts, env }, data }: Required<Pick<Checkout, 'launch' | 'data'>>,
  command: string,
  { app, timeoutMs, signal }: Required<RunOptions>,
) {
  const services = await planServices(sandbox, app, { last: command, data, isServer: false });
  const launch = {
    view,
    command: services.command,
    mounts: [...mounts, ...services.mounts],
    env: { ...env, CI: 'true', ...app.env, ...services.env },
    network: networkOf(app),
  };
  return runToEnd(sandbox, launch, timeoutMs, signal);
}

/** Takes the checkout over, and gives it data that its commands may change. */
export async function withCopyOfData(sandbox: Sandbox, checkout: Checkout, seeded: Seeded): Promise<Checkout> {
  const folder = await sandbox.scratch();
  const data = join(folder, 'data');
  const dispose = () => checkout.dispose().finally(() => removeTree(folder));
  try {
    await copyLayers([seeded.data], data);
    return { ...checkout, data, dispose };
  } catch (error) {
    await dispose();
    throw error;
  }
}

/** The largest first. Without overlays, `written` also holds the whole checkout, whose files are older. */
async function listDataFiles(written: string, since: number) {
  const mayBeData = ([path, stats]: [string, Stats]) =>
    stats.isFile() && stats.mtimeMs >= since && !/node_modules\/|cache|\.log$|-(shm|wal)$/.test(path);
  const files = [...(await walk(written))].filter(mayBeData).sort(([, a], [, b]) => b.size - a.size);
  return files.slice(0, workspaceLimits.dataFilesMax).map(([path]) => path);
}

/** Makes the app's databases and runs its `seed`. It uses the checkout up. Throws `AppStartError`. */
export async function runSeed(sandbox: Sandbox, checkout: Checkout, app: App, signal: AbortSignal): Promise<Seeded> {
  const [data, folder] = await Promise.all([sandbox.scratch(), sandbox.scratch()]);
  const seeded = { data, written: join(folder, 'written'), dispose: () => removeTree(data, folder) };
  try {
    const [{ launch }, startedAt] = [checkout, Date.now() - second];
    const options = { app, timeoutMs: workspaceLimits.seedMs, signal };
    const { exitCode, output, exceeded } = await runBesideDatabases(
      sandbox,
      { launch, data },
      app.seed ?? 'true',
      options,
    );
    if (exitCode !== 0) {
      const what = app.seed ? `The seed \`${app.seed}\`, or a database that it needs,` : 'A database in `services`';
      throw new SeedError(`${what} ${endingOf(exitCode, workspaceLimits.seedMs)}. ${exceeded ?? ''}`.trim(), output);
    }
    await launch.view.keep(seeded.written);
    return { ...seeded, dataFiles: await listDataFiles(seeded.written, startedAt) };
  } catch (error) {
    await seeded.dispose();
    throw error;
  } finally {
    await checkout.dispose();
  }
}
