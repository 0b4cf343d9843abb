import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Socket } from 'node:net';
import { PassThrough, type Readable } from 'node:stream';
import { json } from 'node:stream/consumers';
import type { LaunchPlan } from './confinement.ts';
import { kill } from './kill.ts';
import { sandboxLimits } from './limits.ts';
import type { Enforcement } from './quotas/enforce.ts';
import type { Launch } from './sandbox.ts';

type Pipes = [Socket, Socket, Socket, Socket, Socket, Socket];

export const infoFd = 5;

/** As a shell reports a program that was killed. */
const killedStatus = 137;

/**
 * Descriptor 4 is the lifeline: it closes when we die, however early, and its watcher then ends the group.
 * The secret goes through `cat` because Node's pipes are sockets, which cannot be opened as /dev/fd/3.
 */
const wrapper = (relay: string | undefined, hasSecret: boolean, preamble: string) => `${preamble}
(
  ({ read -r _; kill -s KILL 0; } <&4 >/dev/null 2>&1 3<&- &)
  exec 4<&-
  ${relay ? `[ "$(${relay} 5>&1 >/dev/null 3<&- &)" = ready ] || exit 125` : ''}
  ${hasSecret ? 'exec 5<&0; cat <&3 | exec "$@" 3<&0 <&5 5<&-' : 'exec "$@" 3<&-'}
)
exit $?`;

/** Keeps output for a reader who comes late, and ends even if an escaped process holds the other end. */
function buffered(source: Readable, gone: Promise<unknown>, lastWords?: Promise<string | undefined>) {
  const output = new PassThrough();
  source.on('error', () => {}).once('close', async () => output.end(await lastWords));
  source.pipe(output, { end: false });
  void gone.then(() => {
    source.unpipe(output);
    source.on('data', (chunk) => output.write(chunk)).resume();
    // The immediate lets a stalled event loop read what is waiting first.
    setTimeout(() => setImmediate(() => source.destroy()), sandboxLimits.outputDrainMs).unref();
  });
  return output;
}

export async function startProcess(launch: Launch, plan: LaunchPlan, quotas: Enforcement) {
  const isConfined = plan.prefix.length > 0;
  const script = wrapper(plan.relay, launch.secret !== undefined, isConfined ? quotas.limitProcesses : '');
  const shell = ['/bin/sh', '-c', script, 'sandbox', ...launch.command];
  const [program = '', ...args] = [...quotas.prefix, ...plan.prefix, ...shell];
  const child = spawn(program, args, {
    cwd: plan.cwd,
    env: plan.env,
    detached: true,
    stdio: ['pipe', 'pipe', 'pipe', 'pipe', 'pipe', isConfined ? 'pipe' : 'ignore'],
  });
  await once(child, 'spawn');
  const group = -(child.pid as number);
  const [stdin, stdout, stderr, secret, lifeline, info] = child.stdio as unknown as Pipes;
  for (const input of [stdin, secret, lifeline]) input.on('error', () => {});
  if (!launch.holdsStdin) stdin.end(launch.stdin ?? '');
  secret.end(launch.secret ?? '');

  // Bubblewrap outlives the first process, which outlives all the others: so its exit means that all are gone.
  const pidToKill = isConfined
    ? json(info).then(
        (report) => (report as { 'child-pid'?: number })['child-pid'] ?? group,
        () => group,
      )
    : group;
  const isRunning = () => child.exitCode === null && child.signalCode === null;
  let isStopped = false;
  let firstPid = -group;
  void Promise.resolve(pidToKill).then((pid) => {
    firstPid = Math.abs(pid);
  });
  const watch = quotas.watch(
    () => (isRunning() ? plan.footprint(firstPid) : { processes: [], memoryFolders: [] }),
    () => void stop(),
  );
  const gone = once(child, 'exit');
  const exited = gone.then(async () => {
    kill(group);
    for (const input of [stdin, secret, lifeline]) input.destroy();
    launch.signal?.removeEventListener('abort', stop);
    await watch.finish(isStopped ? null : child.exitCode);
    // What cannot be removed now goes with the scratch folder.
    await Promise.allSettled([quotas.release(), plan.cleanUp()]);
    if (watch.exceeded()) return killedStatus;
    return isStopped ? null : child.exitCode;
  });

  async function stop() {
    const pid = await pidToKill;
    if (isRunning()) {
      isStopped = true;
      [...plan.strays(Math.abs(pid)), pid].forEach(kill);
    }
    await exited;
  }

  if (launch.signal?.aborted) void stop();
  else launch.signal?.addEventListener('abort', stop);
  const { exceeded, memoryShare } = watch;
  const lastWords = exited.then(() => exceeded() && `\n${exceeded()}\n`);
  return {
    stdout: buffered(stdout, gone),
    stderr: buffered(stderr, gone, lastWords),
    exited,
    exceeded,
    memoryShare,
    stop,
  };
}
