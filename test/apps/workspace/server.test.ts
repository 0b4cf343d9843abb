import { get } from 'node:http';
import { text } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import { workspaceLimits } from '../../../apps/workspace/limits.ts';
import { AppStartError } from '../../../apps/workspace/slot.ts';
import { lowerLimits } from '../../support/lower-limits.ts';
import { makeSlotPool, signal } from '../../support/slot-pool.ts';

const files = {
  'page.txt': 'before',
  'server.js': `const fs = require('fs');
    process.stdin.on('end', () => process.exit(1)).resume();
    require('http')
      .createServer((request, response) => {
        if (request.url === '/write') fs.writeFileSync('page.txt', 'written');
        response.end(fs.readFileSync(process.env.PAGE ?? 'page.txt'));
      })
      .listen(process.env.PORT, process.env.HOST);`,
};
const app = { name: 'shop', serve: 'node server.js' };

async function page(server, path = '/') {
  const socket = await server.endpoint.connect();
  return text(
    await new Promise((resolve, reject) => get({ createConnection: () => socket, path }, resolve).on('error', reject)),
  );
}

describe.each(['bubblewrap', 'off'] as const)('with the sandbox %s', (kind) => {
  test('servers run side by side, each on its own copy of its commit, until the slot is reset', async () => {
    const { slot, base, commit } = await makeSlotPool(files, { kind });
    const candidate = await commit({ 'page.txt': 'after' });
    const servers = await Promise.all([base, base, candidate].map((each) => slot.serve(each, app, signal)));
    await page(servers[0], '/write');
    expect(await Promise.all(servers.map((server) => page(server)))).toEqual(['written', 'before', 'after']);
    // No fix can know our runs by their port.
    expect(new Set(servers.map((server) => server.origin)).size).toBeGreaterThan(1);
    await slot.reset();
    for (const server of servers) await expect(page(server)).rejects.toThrow();
  });

  test('a server that exits is reported with its last output', async () => {
    const { slot, base } = await makeSlotPool(files, { kind });
    const error = await slot.serve(base, { ...app, serve: 'echo no such module >&2; exit 7' }, signal).catch((e) => e);
    expect(error).toBeInstanceOf(AppStartError);
    expect(error).toMatchObject({ message: expect.stringContaining('status 7'), output: 'no such module\n' });
  });
});

test('an app can build before it serves, keep its own port and have its own variables', async () => {
  const { slot, base } = await makeSlotPool(files);
  const built = {
    ...app,
    serve: 'sleep 0.2; echo built >out.txt; node server.js',
    port: 3000,
    env: { PAGE: 'out.txt' },
  };
  const server = await slot.serve(base, built, signal);
  expect([server.origin, await page(server)]).toEqual(['http://localhost:3000', 'built\n']);
});

test('a server that never answers runs out of time', async () => {
  const { slot, base } = await makeSlotPool(files);
  lowerLimits(workspaceLimits, { serverStartMs: 500 });
  const silent = `node -e "require('net').createServer().listen(process.env.PORT)"`;
  await expect(slot.serve(base, { ...app, serve: silent }, signal)).rejects.toThrow('did not answer within');
});

test('giving up on a server throws the reason, and is not the fault of the app', async () => {
  const { slot, base } = await makeSlotPool(files);
  const giveUp = AbortSignal.timeout(200);
  await expect(slot.serve(base, { ...app, serve: 'sleep 100' }, giveUp)).rejects.toMatchObject({
    name: 'TimeoutError',
  });
});

test('a third commit ends the servers of the one that it replaces, and not those of the base', async () => {
  const { slot, base, commit } = await makeSlotPool(files);
  const first = await slot.serve(base, app, signal);
  const second = await slot.serve(await commit({ 'page.txt': 'second' }), app, signal);
  const third = await slot.serve(await commit({ 'page.txt': 'third' }), app, signal);
  await expect(page(second)).rejects.toThrow();
  expect([await page(first), await page(third)]).toEqual(['before', 'third']);
});

const secure = `const pem = require('fs').readFileSync('key.pem');
  require('https').createServer({ key: pem, cert: pem }, (request, response) => {
    console.log(request.socket.servername, request.headers.host);
    response.end();
  }).listen(process.env.PORT);`;
const certify = 'openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=x -keyout - >key.pem';

test('a server with an origin is asked by that name, over HTTPS if it says so', async () => {
  const { slot, base } = await makeSlotPool({ 'secure.js': secure });
  const tenant = { ...app, serve: `${certify}; node secure.js`, origin: 'https://acme.localhost:$PORT' };
  const { origin, endpoint, output } = await slot.serve(base, tenant, signal);
  expect(origin).toBe(`https://acme.localhost:${endpoint.port}`);
  await expect.poll(output).toContain(`acme.localhost acme.localhost:${endpoint.port}`);
});

test('a server that speaks the other of HTTP and HTTPS is not waited for, and the origin to give is named', async () => {
  const { slot, base } = await makeSlotPool({ ...files, 'secure.js': secure });
  lowerLimits(workspaceLimits, { pollsPerSchemeCheck: 1 });
  await expect(slot.serve(base, { ...app, serve: `${certify}; node secure.js` }, signal)).rejects.toThrow(
    'does not speak HTTP. Give the app `origin: https://localhost:$PORT`.',
  );
  await expect(slot.serve(base, { ...app, origin: 'https://acme.localhost:$PORT' }, signal)).rejects.toThrow(
    '`origin: http://acme.localhost:$PORT`',
  );
});
