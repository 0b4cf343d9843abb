import { AppStartError } from '../apps/workspace/slot.ts';
import { messageOf } from '../lib/errors.ts';
import { proxiedFetch } from '../lib/proxy.ts';
import { within } from '../lib/signals.ts';
import { proofLimits } from './limits.ts';
import type { RunContext } from './prover.ts';

/**
 * Does `work` while nobody else, in this process or another, holds that name. The signal that `work` is given also
 * aborts if the lock is lost, and the call then rejects.
 */
export type Lock = <Result>(
  name: string,
  signal: AbortSignal,
  work: (signal: AbortSignal) => Promise<Result>,
) => Promise<Result>;

export class BackendDownError extends AppStartError {}

async function requireHealth({ app, signal }: RunContext) {
  const url = app.backend?.health;
  if (!url) return;
  const answer = await within(proofLimits.backendHealthMs, signal, (limited) =>
    proxiedFetch(url, { signal: limited }).then(
      async ({ ok, status, body }) => {
        await body?.cancel();
        return ok ? null : `It answered ${status}.`;
      },
      (error) => messageOf(error.cause ?? error),
    ),
  );
  if (answer !== null) throw new BackendDownError(`The backend's health check, ${new URL(url).host}, fails.`, answer);
}

/** The command runs on the base, so no fix has a say in it. It alone may write to a backend that is read-only. */
async function reset({ slot, app, base, signal }: RunContext, command: string) {
  const checkout = await slot.checkout(base, { installed: true, signal });
  const writing = { ...app, hosts: app.backend?.hosts };
  const { exitCode, output } = await slot
    .run(checkout, command, { timeoutMs: proofLimits.backendResetMs, signal, app: writing })
    .finally(() => checkout.dispose());
  if (exitCode !== 0) throw new AppStartError("The backend's reset command failed.", output);
}

/** Whether the app's servers take turns, since a command resets their backend. */
export const isTakenInTurns = ({ backend }: RunContext['app']) => Boolean(backend?.reset || backend?.isReset);

/**
 * Does `work` on a backend that is freshly reset, and healthy before and after. Otherwise it throws `AppStartError`.
 * Slots and workers share a backend, so its hosts are locked: one's reset must not fall in the middle of another's run.
 */
export function withBackend<Result>(lock: Lock, given: RunContext, work: (context: RunContext) => Promise<Result>) {
  const { reset: command, hosts = [] } = given.app.backend ?? {};
  async function checked(context: RunContext) {
    await requireHealth(context);
    if (command) await reset(context, command);
    const result = await work(context);
    // A run that lost its backend on the way has shown nothing about the spec or the fix.
    await requireHealth(context);
    return result;
  }
  const holding = ([name, ...rest]: string[], signal: AbortSignal): Promise<Result> =>
    name === undefined ? checked({ ...given, signal }) : lock(`backend ${name}`, signal, (held) => holding(rest, held));
  // Everyone takes them in one order, so no two can wait for each other.
  const names = hosts.length > 0 ? [...new Set(hosts.map((host) => host.toLowerCase()))].sort() : [given.app.name];
  return holding(isTakenInTurns(given.app) ? names : [], given.signal);
}
