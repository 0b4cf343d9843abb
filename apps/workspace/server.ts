import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { get, type IncomingMessage } from 'node:http';
import { isIP } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { connect } from 'node:tls';
import { within } from '../../lib/signals.ts';
import { minutesOf } from '../../lib/text.ts';
import { copyLayers, removeTree } from '../sandbox/folders.ts';
import { loopbackPorts } from '../sandbox/network/hosts.ts';
import { collectOutput } from '../sandbox/output.ts';
import type { Endpoint, Sandbox } from '../sandbox/sandbox.ts';
import { commandsIn, planServices } from '../services/launch.ts';
import { networkOf, shell } from './commands.ts';
import { workspaceLimits } from './limits.ts';
import { type App, AppStartError, type Checkout, type Server } from './slot.ts';

const servicePorts = (app: App) => commandsIn(app).flatMap(({ port }) => port ?? []);

/** A new one for each server, so that no fix can know our runs by it, and never that of a backend or a service. */
function choosePort(app: App): number {
  const port = randomInt(20_000, 30_000);
  const taken = loopbackPorts([...(app.hosts ?? []), ...(app.readOnlyHosts ?? [])]);
  return taken.includes(port) || servicePorts(app).includes(port) ? choosePort(app) : port;
}

async function answers(endpoint: Endpoint, { protocol, host, hostname }: URL, signal: AbortSignal) {
  try {
    const plain = await endpoint.connect();
    // A dev server's certificate is signed by itself, or by an authority that only its developer trusts.
    const tls = { socket: plain, rejectUnauthorized: false, servername: isIP(hostname) ? undefined : hostname };
    const socket = protocol === 'https:' ? connect(tls) : plain;
    const request = get({ createConnection: () => socket, headers: { host }, signal }).on('error', () => {});
    const [response] = (await once(request, 'response')) as [IncomingMessage];
    response.destroy();
    return true;
  } catch {
    return false;
  }
}

/** What to launch for `serve`, with the app's services on a copy of `seedData` in `folder` if it has any. */
async function planServer(sandbox: Sandbox, app: App, folder: string | undefined, seedData: string | undefined) {
  if (!folder) return { command: shell(app.serve), env: {}, mounts: [] };
  const data = join(folder, 'data');
  await copyLayers(seedData ? [seedData] : [], data);
  return planServices(sandbox, app, { last: app.serve, data, isServer: true });
}

/** Takes the checkout over, and disposes of it if the server does not start or is stopped. */
export async function startServer(
  sandbox: Sandbox,
  checkout: Checkout,
  { app, seedData }: { app: App; seedData?: string },
  signal: AbortSignal,
): Promise<Server> {
  const endpoints: Endpoint[] = [];
  let folder: string | undefined;
  async function cleanUp() {
    await Promise.all([checkout.dispose(), ...endpoints.map((endpoint) => endpoint.dispose())]);
    if (folder) await removeTree(folder);
  }
  try {
    const serves = await sandbox.endpoint(app.port ?? choosePort(app));
    endpoints.push(serves);
    for (const port of servicePorts(app)) endpoints.push(await sandbox.endpoint(port));
    const serviceEndpoints = endpoints.slice(1);
    const origin = new URL((app.origin ?? 'http://localhost:$PORT').replace('$PORT', String(serves.port)));
    if (app.services?.length) folder = await sandbox.scratch();
    const { command, env, mounts } = await planServer(sandbox, app, folder, seedData);
    const program = await sandbox.start({
      ...checkout.launch,
      command,
      mounts: [...checkout.launch.mounts, ...mounts],
      env: { ...checkout.launch.env, BROWSER: 'none', ...app.env, ...env, PORT: String(serves.port) },
      network: { ...networkOf(app), serves, alsoServes: serviceEndpoints },
      holdsStdin: true,
      signal,
    });
    const tail = collectOutput(program);
    let hasEnded = false;
    const ended = tail.result().finally(() => {
      hasEnded = true;
    });

    const isReady = await within(workspaceLimits.serverStartMs, signal, async (limited) => {
      while (!hasEnded && !limited.aborted) {
        if (await answers(serves, origin, limited)) return true;
        await sleep(workspaceLimits.serverPollMs);
      }
      return false;
    });
    if (!isReady) {
      await program.stop();
      const { exitCode, output, exceeded } = await ended;
      const server = `The server \`${app.serve}\`${app.services?.length ? ', or one of its services,' : ''}`;
      if (exceeded) throw new AppStartError(`${server} did not start. ${exceeded}`, output);
      const ending =
        exitCode === null
          ? `did not answer within ${minutesOf(workspaceLimits.serverStartMs)}`
          : `exited with status ${exitCode} before it answered`;
      throw new AppStartError(`${server} ${ending} on $PORT (${serves.port}).`, output);
    }

    // The endpoint outlasts a crash, so that a client finds a dead server and not a missing one.
    return {
      origin: origin.origin,
      endpoint: serves,
      serviceEndpoints,
      output: tail.text,
      refusals: program.refusals,
      exceeded: program.exceeded,
      stop: cleanUp,
    };
  } catch (error) {
    await cleanUp();
    throw error;
  }
}
