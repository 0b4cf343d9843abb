import { once } from 'node:events';
import { rm } from 'node:fs/promises';
import { createServer, type Server, type Socket } from 'node:net';
import { join } from 'node:path';
import { folderOf, socketName } from './endpoint.ts';
import { loopbackNames, loopbackPortsOf } from './hosts.ts';
import { createProxy, dial, splice } from './proxy.ts';
import type { Route } from './relay.ts';
import type { Network } from './sandbox.ts';
import type { Scratch } from './scratch.ts';

/** What one launch needs to have its network. */
export interface Wiring {
  flags: string[];
  routes: Route[];
  env: Record<string, string>;
  close(): Promise<void>;
}

const inside = '/run/sandbox/network';
const firstProxyPort = 31280;

function proxyVariables(port: number) {
  const url = `http://127.0.0.1:${port}`;
  const lower = { http_proxy: url, https_proxy: url, no_proxy: loopbackNames.join(',') };
  const upper = Object.fromEntries(Object.entries(lower).map(([name, value]) => [name.toUpperCase(), value]));
  return { ...lower, ...upper, YARN_HTTP_PROXY: url, YARN_HTTPS_PROXY: url };
}

export async function wire(network: Network, scratch: Scratch): Promise<Wiring> {
  const { hosts = [], loopback = [], serves, reaches = [] } = network;
  const flags: string[] = [];
  const routes: Route[] = [];
  const isTaken = (port: number) => routes.some((route) => route.port === port);

  for (const endpoint of serves ? [serves, ...reaches] : reaches) {
    const folder = `${inside}/${endpoint.port}`;
    flags.push(endpoint === serves ? '--bind' : '--ro-bind', folderOf(endpoint), folder);
    routes.push({
      port: endpoint.port,
      socket: join(folder, socketName),
      direction: endpoint === serves ? 'in' : 'out',
    });
  }
  if (hosts.length + loopback.length === 0) return { flags, routes, env: {}, close: async () => {} };

  const folder = await scratch.fresh();
  flags.push('--ro-bind', folder, `${inside}/host`);
  const servers: Server[] = [];
  const clients = new Set<Socket>();
  async function offer(port: number, server: Server) {
    servers.push(server);
    server.on('connection', (client) => clients.add(client.once('close', () => clients.delete(client))));
    routes.push({ port, socket: `${inside}/host/${port}`, direction: 'out' });
    await once(server.listen(join(folder, String(port))), 'listening');
  }

  for (const port of [...loopback, ...loopbackPortsOf(hosts)]) {
    if (isTaken(port)) continue;
    await offer(
      port,
      createServer({ allowHalfOpen: true }, (client) => splice(client, dial({ host: 'localhost', port }))),
    );
  }
  let proxyPort = firstProxyPort;
  while (isTaken(proxyPort)) proxyPort++;
  if (hosts.length > 0) await offer(proxyPort, createProxy(hosts));

  return {
    flags,
    routes,
    env: hosts.length > 0 ? proxyVariables(proxyPort) : {},
    async close() {
      for (const server of servers) server.close();
      for (const client of clients) client.destroy();
      await rm(folder, { recursive: true, force: true });
    },
  };
}
