import { tailOf } from '../sandbox/output.ts';
import type { Launch, Sandbox } from '../sandbox/sandbox.ts';
import type { App, CommandResult } from './slot.ts';

export const shell = (script: string, ...args: string[]) => ['/bin/sh', '-c', script, 'sh', ...args];

export const networkOf = (app?: App) => ({ hosts: app?.hosts, readOnlyHosts: app?.readOnlyHosts });

export const minutesOf = (ms: number) => `${ms / 60_000} min`;

/** Does `work` with a signal that also aborts after `timeoutMs`. If `signal` aborts, its reason is thrown. */
export async function within<T>(timeoutMs: number, signal: AbortSignal, work: (signal: AbortSignal) => Promise<T>) {
  signal.throwIfAborted();
  // Not AbortSignal.any: on Node 20 it lets a timeout be collected before it fires.
  const limited = new AbortController();
  const abort = () => limited.abort();
  const timer = setTimeout(abort, timeoutMs);
  signal.addEventListener('abort', abort);
  try {
    return await work(limited.signal);
  } finally {
    clearTimeout(timer);
    signal.removeEventListener('abort', abort);
    signal.throwIfAborted();
  }
}

export const runToEnd = (
  sandbox: Sandbox,
  launch: Launch,
  timeoutMs: number,
  signal: AbortSignal,
): Promise<CommandResult> =>
  within(timeoutMs, signal, async (limited) => tailOf(await sandbox.start({ ...launch, signal: limited })).result());

/** Stops waiting for `work` when `signal` aborts. */
export function untilAborted<T>(work: Promise<T>, signal: AbortSignal) {
  return new Promise<T>((resolve, reject) => {
    const abort = () => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort);
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}
