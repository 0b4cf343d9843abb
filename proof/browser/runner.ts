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
import { type RunFiles, writeProject, writeSettings, writeSpec } from './run-folder.ts';
import { createScheduler } from './scheduler.ts';
import { sideBySide } from './side-by-side.ts';

export interface RunRequest extends Pick<Launch, 'network' | 'env'> {
  origin: string;
  signal: AbortSignal;
}

export interface RunOptions
  extends Partial<Pick<RunSettings, 'session' | 'warmUp' | 'stopsIfOutdated' | 'lingerMs' | 'records' | 'pictureAt'>> {
  /** No other run of this process may start or run meanwhile. */
  alone?: boolean;
  /** Called once the routes in `warmUp` have been loaded. */
  onWarm?(): void;
}

/** The test was not begun, because the dev server asks for code that it no longer has. */
export class OutdatedServerError extends AppStartError {
  constructor() {
    super('The dev server goes on answering 504 for dependencies that it has bundled anew.', '');
  }
}

/** Playwright, started ahead of need. It waits for a spec. */
export interface PendingRun {
  readonly ready: Promise<unknown>;
  /** Throws `AppStartError` if Playwright or the browser does not run. */
  run(files: RunFiles, options?: RunOptions): Promise<RunReport>;
  /** How much of its memory quota it holds. */
  memoryShare(): number;
  /** Resolves once its processes are gone. It does no harm after `run`. */
  cancel(): Promise<void>;
}

const playwrightSwitches = {
  PLAYWRIGHT_NO_COPY_PROMPT: '1', // We take our own snapshot of the page.
  PW_DISABLE_TS_ESM: '1', // Its first process compiles nothing. The configuration unsets this for the worker.
};

/** Runs specs, each run in a sandbox and a browser of its own that see no checkout and keep no file. */
export function createRunner(sandbox: Sandbox, found: Browser) {
  const browser = { chromium: realpathSync(found.chromium), ffmpeg: found.ffmpeg && realpathSync(found.ffmpeg) };
  const scheduler = createScheduler();
  const open = new Set<() => Promise<void>>();

  async function launch({ origin, network, env, signal }: RunRequest) {
    const mount = { hostPath: await sandbox.scratch(), name: 'run' };
    const remove = () => rm(mount.hostPath, { recursive: true, force: true });
    try {
      await writeProject(mount.hostPath, browser.chromium, origin);
      const [folder, needs] = [sandbox.pathOf(mount), browserLaunch(browser, origin)];
      const playwright = await startPlaywright(sandbox, folder, {
        env: { ...env, ...needs.env, ...playwrightSwitches, [runFolderVariable]: folder },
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
    let memoryShare = () => 0;
    ready.then(
      (playwright) => {
        memoryShare = playwright.memoryShare;
      },
      () => {},
    );

    async function cancel() {
      cancelled.abort();
      request.signal.removeEventListener('abort', abort);
      await (await launched?.catch(() => {}))?.dispose();
      open.delete(cancel);
    }
    open.add(cancel);

    async function run(
      files: RunFiles,
      { alone, onWarm, warmUp = [], lingerMs = 0, records = [], ...rest }: RunOptions = {},
    ) {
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
        await writeSpec(playwright.folder, browser.chromium, request.origin, files);
        await writeSettings(playwright.folder, settings);
        await playwright.reach('warm', proofLimits.warmUpMs + proofLimits.specRunMs);
        if (playwright.hasReached('outdated') && !playwright.hasReached('warm')) throw new OutdatedServerError();
        onWarm?.();
        return playwright.finish(proofLimits.specRunMs);
      });
      const launchError = report.run.errors.find((error) => /^\w*Error: browserType\.launch/.test(error));
      if (launchError) throw new AppStartError(`The browser ${found.chromium} did not start.`, launchError);
      return report;
    }

    return {
      ready,
      cancel,
      memoryShare: () => memoryShare(),
      run: (files, options) => untilAborted(run(files, options), signal).finally(cancel),
    };
  }

  return {
    start,
    waitForRoom: scheduler.waitForRoom,
    close: async () => void (await Promise.all([...open].map((cancel) => cancel()))),
    sideBySide: async (pictures: [before: Buffer, after: Buffer]) =>
      browser.ffmpeg ? sideBySide(sandbox, browser.ffmpeg, pictures) : undefined,
  };
}

export type Runner = ReturnType<typeof createRunner>;
