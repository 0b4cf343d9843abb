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
import { type Inspector, openInspection } from '../services/inspection.ts';
import { commandsIn, planServices } from '../services/launch.ts';
import type { Seeded } from '../services/seed.ts';
import { networkOf } from './commands.ts';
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

/** The origin at which the server answers, if that has the other of HTTP and HTTPS. */
async function findOtherScheme(endpoint: Endpoint, origin: URL, signal: AbortSignal) {
  const other = new URL(origin);
  other.protocol = origin.protocol === 'https:' ? 'http:' : 'https:';
  const answersOther = await within(workspaceLimits.schemeCheckMs, signal, (limited) =>
    answers(endpoint, other, limited),
  );
  // One that answers both may have come up just now.
  const isOther = answersOther && !(await answers(endpoint, origin, signal));
  return isOther && !signal.aborted ? `${other.protocol}//${other.hostname}:$PORT` : undefined;
}

export type StartedServer = Omit<Server, 'moveTo' | 'hasReadEdits'> & Inspector;

/** Takes the checkout over, and disposes of it if the server does not start or is stopped. */
export async function startServer(
  sandbox: Sandbox,
  checkout: Checkout,
  { app, seeded }: { app: App; seeded?: Seeded },
  signal: AbortSignal,
): Promise<StartedServer> {
  const endpoints: Endpoint[] = [];
  const folders: string[] = [];
  let closeInspection = () => {};
  async function makeFolder() {
    const folder = await sandbox.scratch();
    folders.push(folder);
    return folder;
  }
  async function cleanUp() {
    await Promise.all([checkout.dispose(), ...endpoints.map((endpoint) => endpoint.dispose())]);
    closeInspection();
    await removeTree(...folders);
  }
  try {
    const serves = await sandbox.endpoint(app.port ?? choosePort(app));
    endpoints.push(serves);
    for (const port of servicePorts(app)) endpoints.push(await sandbox.endpoint(port));
    const serviceEndpoints = endpoints.slice(1);
    const origin = new URL((app.origin ?? 'http://localhost:$PORT').replace('$PORT', String(serves.port)));
    const data = join(await makeFolder(), 'data');
    await copyLayers(seeded ? [seeded.data] : [], data);
    const { ask, close, mount, socket } = await openInspection(sandbox, await makeFolder());
    closeInspection = close;
    const inspection = { socket, dataFiles: seeded?.dataFiles ?? [] };
    const request = { last: app.serve, data, isServer: true, inspection };
    const { command, env, mounts } = await planServices(sandbox, app, request);
    const program = await sandbox.start({
      ...checkout.launch,
      command,
      mounts: [...checkout.launch.mounts, ...mounts, mount],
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

    let otherOrigin: string | undefined;
    const isReady = await within(workspaceLimits.serverStartMs, signal, async (limited) => {
      for (let polls = 1; !hasEnded && !limited.aborted && !otherOrigin; polls++) {
        if (await answers(serves, origin, limited)) return true;
        if (polls % workspaceLimits.pollsPerSchemeCheck === 0)
          otherOrigin = await findOtherScheme(serves, origin, limited);
        await sleep(workspaceLimits.serverPollMs);
      }
      return false;
    });
    if (!isReady) {
      await program.stop();
      const { exitCode, output, exceeded } = await ended;
      const server = `The server \`${app.serve}\`${app.services?.length ? ', or one of its services,' : ''}`;
      if (exceeded) throw new AppStartError(`${server} did not start. ${exceeded}`, output);
      if (otherOrigin) {
        const scheme = origin.protocol.slice(0, -1).toUpperCase();
        const message = `The server \`${app.serve}\` does not speak ${scheme}. Give the app \`origin: ${otherOrigin}\`.`;
        throw new AppStartError(message, output);
      }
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
      memoryShare: program.memoryShare,
      ended,
      ask,
      readDataVersion: () => ask({ kind: 'data' }),
      stop: cleanUp,
    };
  } catch (error) {
    await cleanUp();
    throw error;
  }
}
