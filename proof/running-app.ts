import type { Sandbox } from '../apps/sandbox/sandbox.ts';
import type { AppServer } from './app-server.ts';
import { type Lock, withBackend } from './backend.ts';
import type { Browser } from './browser/browser.ts';
import { createRunner, OutdatedServerError, type Runner, type RunOptions } from './browser/runner.ts';
import { locateCode } from './code-places.ts';
import type { RunResult } from './evidence.ts';
import { lacksOwnCode } from './judge/page.ts';
import type { RunContext } from './prover.ts';
import type { RunnableSpec } from './spec/load.ts';
import { createWarmServers, mayKeepServers, type WarmServers } from './warm-servers.ts';

export interface ProofDeps {
  runner: Runner;
  servers: WarmServers;
  lock: Lock;
}

export function createProofDeps({ sandbox, browser, lock }: { sandbox: Sandbox; browser: Browser; lock: Lock }) {
  const runner = createRunner(sandbox, browser);
  return { runner, servers: createWarmServers(runner), lock } satisfies ProofDeps;
}

type Options = Omit<RunOptions, 'session' | 'warmUp' | 'onWarm' | 'stopsIfOutdated'>;

/** A server of one commit, signed in to if the app needs it. No spec has run on it, unless the context allows that. */
export interface RunningApp {
  /** Has Playwright waiting for `run`. The spec's routes are loaded once before any test on this server needs them. */
  start(spec: RunnableSpec): { run(options?: Options): Promise<RunResult> };
  /** The end of what the server has printed. */
  output(): string;
  /** What a browser needs to visit it. */
  readonly access: AppServer['access'];
  /** Takes the session's secrets out of a text. */
  hide(text: string): string;
}

const sawOutdatedCode = ({ run }: RunResult) =>
  run.failedLoads.some(({ own, status, type }) => own && status === 504 && type === 'script');

async function serve<T>(
  servers: WarmServers,
  context: RunContext,
  commit: string,
  use: (app: RunningApp) => Promise<T>,
  mayShare: boolean,
): Promise<T> {
  const isKept = context.mayReuseServer === true && mayKeepServers(context);
  let current = await servers.take(context, commit, { mayShare: mayShare && isKept });
  let restarting: Promise<void> | undefined;
  let waitingRuns = 0;

  /** Vite can go on asking for dependencies that it has bundled anew. A server that starts with those does not. */
  async function restart(old: AppServer) {
    if (current.server !== old) return;
    restarting ??= (async () => {
      await old.waitForRuns();
      await current.handle.close();
      current = await servers.take(context, commit);
      restarting = undefined;
    })();
    await restarting;
  }

  async function runOnce(spec: RunnableSpec, options: Options, stopsIfOutdated = true): Promise<RunResult> {
    await restarting;
    const { server } = current;
    try {
      const running = server.run(spec, { ...options, stopsIfOutdated });
      if (isKept) void server.startRunners(1);
      const result = await running;
      if (result.run.wrote.server) servers.noteWrite(context, spec.source);
      // A bad install can serve a blank page with status 200.
      if (commit === context.base && lacksOwnCode(result.run)) await context.slot.discardInstall({ once: true });
      return { ...result, run: await locateCode(result.run, () => context.slot.listFiles(commit)) };
    } catch (error) {
      if (!(error instanceof OutdatedServerError) || !stopsIfOutdated) throw error;
      await restart(server);
      return runOnce(spec, options, false);
    }
  }

  // What only a click loads cannot be warmed up. It has been compiled by the second try.
  async function run(spec: RunnableSpec, options: Options = {}) {
    waitingRuns--;
    const result = await runOnce(spec, options);
    const mayRepeat = ({ run: { recompiled, wrote } }: RunResult) =>
      recompiled && !wrote.backend && !(spec.writes && context.app.hosts?.length);
    if (!mayRepeat(result)) return result;
    const hasWritten = result.run.wrote.server || spec.writes;
    if (hasWritten) await restart(current.server);
    let again = await runOnce(spec, options);
    // A restart comes last, since a server whose cache we cannot keep loses by it what it has just compiled.
    if (!hasWritten && mayRepeat(again) && sawOutdatedCode(again)) {
      await restart(current.server);
      again = await runOnce(spec, options);
    }
    return { ...again, discarded: result.run };
  }

  const app: RunningApp = {
    start(spec) {
      void current.server.startRunners(++waitingRuns);
      return { run: (options) => run(spec, options) };
    },
    output: () => current.server.output(),
    hide: (text) => current.server.hide(text),
    get access() {
      return current.server.access;
    },
  };
  const close = async (reason?: unknown) => {
    await Promise.all([current.handle.close(reason), restarting?.catch(() => {})]);
    await current.handle.close(reason);
  };

  const result = await servers.guard(context, { close }, () => use(app));
  const { handle, server } = current;
  const isCurrent = await server.hasReadEdits();
  handle.isShared = true;
  if (isKept && isCurrent && server.isAlive()) servers.keep(context, handle);
  else await close();
  return isCurrent ? result : serve(servers, context, commit, use, false);
}

/**
 * Throws `AppStartError`. The server and the runs are gone when this returns, unless the context lets it be reused.
 * In that case `use` is called a second time, on a fresh server, if the kept one has not taken up the commit.
 */
export const withRunningApp = <T>(
  { servers, lock }: ProofDeps,
  context: RunContext,
  commit: string,
  use: (app: RunningApp) => Promise<T>,
) => withBackend(lock, context, (locked) => serve(servers, locked, commit, use, true));
