import { freemem, totalmem } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { digest } from '../lib/digest.ts';
import { AppServer } from './app-server.ts';
import { OutdatedServerError, type Runner } from './browser/runner.ts';
import { proofLimits } from './limits.ts';
import type { RunContext } from './prover.ts';

/** A server from its start to its end. */
export interface ServerHandle {
  /** Rejects if it does not start. */
  readonly ready: Promise<AppServer>;
  /** Aborts when the ticket leaves its slot. */
  readonly stay: AbortSignal;
  /** The app's settings. */
  readonly key: string;
  commit: string;
  /** A spec has run on it, or may. It never serves a proof. */
  isShared: boolean;
  /** Set once it is up. */
  server?: AppServer;
  /** Resolves once it is gone. What was running on it rejects with `reason`. */
  close(reason?: unknown): Promise<void>;
}

/** Servers to start ahead of need. */
export interface Wish {
  commit: string;
  isShared: boolean;
  servers: number;
  /** For each server. */
  runners: number;
  routes: string[];
}

const isShortOfMemory = () => freemem() < totalmem() * proofLimits.warmFreeMemoryShareMin;

/** A backend that is reset before each server, under a lock, cannot have one waiting. */
export const mayKeepServers = ({ app: { backend } }: Pick<RunContext, 'app'>) => !backend?.reset && !backend?.isReset;

/**
 * Starts servers, and keeps those that wait for a run: shared ones, for runs that only advise, and untouched ones,
 * which were started ahead of a proof. All end when their ticket leaves its slot.
 */
export function createWarmServers(runner: Runner) {
  const all = new Set<ServerHandle>();
  /** The oldest first. */
  const waiting = new Set<ServerHandle>();
  const plans = new WeakMap<AbortSignal, AbortController>();
  const writingSpecs = new WeakMap<AbortSignal, Set<string>>();
  let memoryWatch: NodeJS.Timeout | undefined;

  function start({ slot, app }: RunContext, commit: string, isShared: boolean): ServerHandle {
    const [ending, stay] = [new AbortController(), slot.untilReset()];
    const { signal } = ending;
    const started = slot.serve(commit, app, signal).then((server) => new AppServer(runner, { app, signal }, server));
    let closing: Promise<void> | undefined;
    const onReset = () => void handle.close();
    const handle: ServerHandle = {
      ...{ stay, commit, isShared, key: JSON.stringify(app) },
      ready: started.then(async (server) => {
        await server.beReady();
        handle.server = server;
        return server;
      }),
      close(reason) {
        ending.abort(reason);
        waiting.delete(handle);
        stay.removeEventListener('abort', onReset);
        closing ??= Promise.allSettled([started, handle.ready])
          .then(([result]) => (result.status === 'fulfilled' ? result.value.stop() : undefined))
          .finally(() => all.delete(handle));
        return closing;
      },
    };
    all.add(handle);
    stay.addEventListener('abort', onReset);
    handle.ready.catch(() => handle.close());
    return handle;
  }

  const inSlot = ({ slot }: RunContext) => [...waiting].filter(({ stay }) => stay === slot.untilReset());
  const forApp = (context: RunContext) => inSlot(context).filter(({ key }) => key === JSON.stringify(context.app));
  const memoryShare = () => [...waiting].reduce((sum, { server }) => sum + (server?.memoryShare() ?? 0), 0);

  /** Together, all that wait may hold what one program may. */
  function watchMemory() {
    const [oldest] = waiting;
    if (oldest && (memoryShare() > 1 || isShortOfMemory())) void oldest.close();
    memoryWatch = oldest && setTimeout(watchMemory, proofLimits.warmMemoryCheckMs).unref();
  }

  function keep(context: RunContext, handle: ServerHandle) {
    if (!all.has(handle)) return;
    const others = inSlot(context);
    const replaced = others.filter(({ isShared }) => isShared && handle.isShared);
    for (const each of [...replaced, ...others.reverse().slice(proofLimits.warmServersMax - 1)]) void each.close();
    waiting.add(handle);
    if (!memoryWatch) watchMemory();
  }

  /** False if it cannot serve after all, and is gone. Nobody is told why: a fresh one will say so again. */
  async function isFit(handle: ServerHandle, commit: string) {
    const server = await handle.ready.catch(() => null);
    const isUsable = server && (handle.isShared ? await server.isClean() : server.isAlive());
    if (isUsable && (handle.commit === commit || (await server.moveTo(commit)))) {
      handle.commit = commit;
      if (
        await server.beReady().then(
          () => true,
          () => false,
        )
      )
        return true;
    }
    await handle.close();
    return false;
  }

  /** Lets the context's signal end the server while `work` waits for it. */
  async function guard<T>({ signal }: RunContext, handle: Pick<ServerHandle, 'close'>, work: () => Promise<T>) {
    const close = () => void handle.close(signal.reason);
    signal.addEventListener('abort', close);
    if (signal.aborted) close();
    try {
      return await work();
    } catch (error) {
      await handle.close();
      throw signal.aborted ? signal.reason : error;
    } finally {
      signal.removeEventListener('abort', close);
    }
  }

  /** The caller closes it, or hands it back with `keep`. Throws `AppStartError`. */
  async function take(context: RunContext, commit: string, { mayShare = false } = {}) {
    dropWishes(context);
    const suits = (each: ServerHandle) => (each.isShared ? mayShare : each.commit === commit);
    for (;;) {
      context.signal.throwIfAborted();
      const choices = forApp(context).filter(suits);
      const handle = choices.find(({ isShared }) => isShared) ?? choices[0] ?? start(context, commit, false);
      const hasWaited = waiting.delete(handle);
      if (hasWaited && !(await guard(context, handle, () => isFit(handle, commit)))) continue;
      return { handle, server: await guard(context, handle, () => handle.ready) };
    }
  }

  async function grant(context: RunContext, wish: Wish, turn: () => Promise<void>) {
    const { commit, isShared, routes } = wish;
    const suits = (each: ServerHandle) => each.isShared === isShared && (isShared || each.commit === commit);
    for (let index = 0, restarts = 0; index < wish.servers; index++) {
      await turn();
      let handle = forApp(context).filter(suits)[index];
      if (!handle && (isShortOfMemory() || memoryShare() > proofLimits.warmMemoryShareToStartMax)) return;
      if (!handle) {
        handle = start(context, commit, isShared);
        keep(context, handle);
      }
      try {
        const server = await handle.ready;
        await turn();
        await server.warmUp(routes);
        await turn();
        await server.startRunners(wish.runners);
      } catch (error) {
        if (!(error instanceof OutdatedServerError) || restarts++ > 0) throw error;
        if (waiting.has(handle)) await handle.close();
        index--;
      }
    }
  }

  function dropWishes({ slot }: RunContext) {
    plans.get(slot.untilReset())?.abort();
  }

  /**
   * Starts what comes next, in this order, while the machine has nothing else to do. What has not been started when
   * the context's signal aborts, or when a server is asked for, never is.
   */
  function anticipate(context: RunContext, wishes: Wish[]) {
    dropWishes(context);
    if (!mayKeepServers(context)) return;
    const [plan, stay] = [new AbortController(), context.slot.untilReset()];
    plans.set(stay, plan);
    async function turn() {
      await runner.waitForRoom();
      for (const { aborted } of [plan.signal, stay, context.signal]) if (aborted) throw new Error('No longer wanted.');
    }
    async function grantAll() {
      await sleep(proofLimits.anticipationDelayMs, null, { ref: false });
      for (const wish of wishes) await grant(context, wish, turn);
    }
    // Whoever needs a server that did not start will start it again, and be told why.
    grantAll().catch(() => {});
  }

  const specsThatWrote = ({ slot }: RunContext) => {
    const known = writingSpecs.get(slot.untilReset()) ?? new Set();
    writingSpecs.set(slot.untilReset(), known);
    return known;
  };

  return {
    take,
    keep,
    guard,
    anticipate,
    noteWrite: (context: RunContext, source: string) => void specsThatWrote(context).add(digest(source)),
    /** Whether a run of this spec, in this ticket, has changed its server. */
    hasWritten: (context: RunContext, source: string) => specsThatWrote(context).has(digest(source)),
    close: async () => void (await Promise.all([...all].map((handle) => handle.close()))),
  };
}

export type WarmServers = ReturnType<typeof createWarmServers>;
