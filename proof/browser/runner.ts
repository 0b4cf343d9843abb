import { realpathSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import type { Launch, Sandbox } from '../../apps/sandbox/sandbox.ts';
import { AppStartError } from '../../apps/workspace/slot.ts';
import { untilAborted } from '../../lib/signals.ts';
import { proofLimits } from '../limits.ts';
import type { Browser } from './browser.ts';
import { browserLaunch } from './inside-program.ts';
import { startPlaywright } from './playwright-process.ts';
import { type RunReport, type RunSettings, runFolderVariable } from './protocol.ts';
import { type RunFiles, writeProject, writeSettings } from './run-folder.ts';
import { createScheduler } from './scheduler.ts';
import { sideBySide } from './side-by-side.ts';

export interface RunRequest extends RunFiles, Pick<Launch, 'network' | 'env'> {
  origin: string;
  signal: AbortSignal;
}

export interface RunOptions
  extends Partial<Pick<RunSettings, 'session' | 'warmUp' | 'lingerMs' | 'records' | 'pictureAt'>> {
  /** No other run of this process may start or run meanwhile. */
  alone?: boolean;
  /** Called once the routes in `warmUp` have been loaded. */
  onWarm?(): void;
}

/** Playwright and a browser, started ahead of need. They wait before the test's first line. */
export interface PendingRun {
  /** Throws `AppStartError` if Playwright or the browser does not run. */
  run(options?: RunOptions): Promise<RunReport>;
  /** Resolves once its processes are gone. It does no harm after `run`. */
  cancel(): Promise<void>;
}

/** Runs specs, each run in a sandbox and a browser of its own that see no checkout and keep no file. */
export function createRunner(sandbox: Sandbox, found: Browser) {
  const browser = { chromium: realpathSync(found.chromium), ffmpeg: found.ffmpeg && realpathSync(found.ffmpeg) };
  const scheduler = createScheduler();
  const open = new Set<() => Promise<void>>();

  async function launch({ origin, network, env, signal, ...files }: RunRequest) {
    const mount = { hostPath: await sandbox.scratch(), name: 'run' };
    const remove = () => rm(mount.hostPath, { recursive: true, force: true });
    try {
      await writeProject(mount.hostPath, browser.chromium, origin, files);
      const [folder, needs] = [sandbox.pathOf(mount), browserLaunch(browser, origin)];
      const playwright = await startPlaywright(sandbox, folder, {
        // We take our own snapshot of the page.
        env: { ...env, ...needs.env, [runFolderVariable]: folder, PLAYWRIGHT_NO_COPY_PROMPT: '1' },
        mounts: [...needs.mounts, mount],
        network,
        signal,
      });
      await playwright.reach('ready', proofLimits.specRunMs);
      return { ...playwright, folder: mount.hostPath, dispose: () => playwright.stop().then(remove) };
    } catch (error) {
      await remove();
      throw error;
    }
  }

  function start(request: RunRequest): PendingRun {
    const cancelled = new AbortController();
    const signal = cancelled.signal;
    const abort = () => cancelled.abort(request.signal.reason);
    request.signal.addEventListener('abort', abort);
    if (request.signal.aborted) abort();
    let launched: ReturnType<typeof launch> | undefined;
    const ready = scheduler.start(() => {
      signal.throwIfAborted();
      launched = launch({ ...request, signal });
      return launched;
    });
    ready.catch(() => {});

    async function cancel() {
      cancelled.abort();
      request.signal.removeEventListener('abort', abort);
      await (await launched?.catch(() => {}))?.dispose();
      open.delete(cancel);
    }
    open.add(cancel);

    async function run({ alone, onWarm, warmUp = [], lingerMs = 0, records = [], ...rest }: RunOptions = {}) {
      const playwright = await ready;
      const settings = {
        ...rest,
        quiet: alone,
        origin: request.origin,
        ffmpeg: browser.ffmpeg,
        warmUp,
        lingerMs,
        records,
      };
      const report = await scheduler[alone ? 'runAlone' : 'run'](async () => {
        await writeSettings(playwright.folder, settings);
        await playwright.reach('warm', proofLimits.warmUpMs + proofLimits.specRunMs);
        onWarm?.();
        return playwright.finish(proofLimits.specRunMs);
      });
      const launchError = report.run.errors.find((error) => /^\w*Error: browserType\.launch/.test(error));
      if (launchError) throw new AppStartError(`The browser ${found.chromium} did not start.`, launchError);
      return report;
    }

    return { run: (options) => untilAborted(run(options), signal).finally(cancel), cancel };
  }

  return {
    start,
    close: async () => void (await Promise.all([...open].map((cancel) => cancel()))),
    sideBySide: async (pictures: [before: Buffer, after: Buffer]) =>
      browser.ffmpeg ? sideBySide(sandbox, browser.ffmpeg, pictures) : undefined,
  };
}

export type Runner = ReturnType<typeof createRunner>;
