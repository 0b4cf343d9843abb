import { rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';

/** Serves a fake forge on loopback, sets `hub.url`, and gives the way to stop. `route` names and answers a request. */
export async function serveForge(hub, route) {
  hub.exchanges = [];
  const server = createServer(async (incoming, response) => {
    const { pathname: path, searchParams: search } = new URL(incoming.url, hub.url);
    const body = await buffer(incoming).catch(() => null);
    if (!body) return;
    const { name, answer } = route({ method: incoming.method, headers: incoming.headers, path, search, body });
    hub.requests.push(name);
    const reply = await hub.faults.meet(name, answer, `${path} ${body}`);
    hub.exchanges.push({ method: incoming.method, path, search, body, reply });
    if (reply === 'hang') return;
    if (reply === 'lose') return void response.destroy();
    const type = reply.json === undefined ? {} : { 'content-type': 'application/json' };
    response
      .writeHead(reply.status ?? 200, { ...type, ...reply.headers })
      .end(reply.body ?? JSON.stringify(reply.json));
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  hub.url = `http://127.0.0.1:${server.address().port}`;

  return async () => {
    server.closeAllConnections();
    await new Promise((resolve) => server.close(resolve));
    rmSync(hub.store.folder, { recursive: true, force: true, maxRetries: 5 });
  };
}
