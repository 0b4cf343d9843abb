import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import * as http from 'node:http';
import * as https from 'node:https';
import { connect, createServer } from 'node:net';
import { text } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import which from 'which';
import { isListed } from '../../../apps/sandbox/network/hosts.ts';
import { listening, makeSandbox, mockServer, temporaryFolder } from './support.ts';

/** Prints the status of each request, as a Node program that knows nothing of proxies gets it. */
const fetching = (...requests: [string, RequestInit?][]) =>
  `node --input-type=module <<'END'
  for (const request of ${JSON.stringify(requests)})
    process.stdout.write(await fetch(...request).then((answer) => answer.status + ' ', () => 'failed '));
END`;

/** A company network: its own certificate authority, and a proxy that takes every name to one of two mock servers. */
async function companyNetwork() {
  const folder = temporaryFolder();
  const request =
    'req -x509 -newkey rsa:2048 -nodes -subj /CN=shop -addext subjectAltName=DNS:*.shop.test -keyout key -out cert';
  execFileSync('openssl', request.split(' '), { cwd: folder, stdio: 'pipe' });
  const requests: string[] = [];
  const tunnels: string[] = [];
  const logins: string[] = [];
  function answer(request, response) {
    if (request.url !== '/favicon.ico') requests.push(`${request.method} ${request.headers.host}${request.url}`);
    const page = `<script>const x = new XMLHttpRequest(); x.open('POST', '/', false); x.send(); document.write('POST ' + x.status)</script>`;
    response.setHeader('content-type', 'text/html').end(page);
  }
  const identity = { key: readFileSync(`${folder}/key`), cert: readFileSync(`${folder}/cert`) };
  const ports = {
    80: await listening(http.createServer(answer)),
    443: await listening(https.createServer(identity, answer)),
  };
  const proxy = http.createServer().on('connect', (request, client) => {
    tunnels.push(request.url);
    logins.push(request.headers['proxy-authorization']);
    const server = connect(ports[request.url.split(':')[1]], '127.0.0.1');
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    client
      .on('error', () => {})
      .pipe(server.on('error', () => {}))
      .pipe(client);
  });
  const url = `http://127.0.0.1:${await listening(proxy)}`;
  const env = { PATH: process.env.PATH, NODE_EXTRA_CA_CERTS: `${folder}/cert`, HTTPS_PROXY: url, HTTP_PROXY: url };
  return { requests, tunnels, logins, env };
}

test.each([
  ['api.shop.test', 'api.shop.test', 443, true],
  ['API.shop.test', 'api.shop.test', 80, true],
  ['api.shop.test', 'api.shop.test', 22, false],
  ['api.shop.test:8443', 'api.shop.test', 443, false],
  ['*.shop.test', 'a.b.shop.test', 443, true],
  ['*.shop.test', 'workshop.test', 443, false],
  ['shop.test', 'shop.test.other.test', 443, false],
  ['[::1]:4000', 'localhost', 4000, true],
])('%s lists %s port %d: %s', (pattern, host, port, expected) => {
  expect(isListed([pattern], { host, port })).toBe(expected);
});

test('listed hosts are reached through a company proxy and its authority, and no others', async () => {
  const { env, requests, tunnels } = await companyNetwork();
  const { stdoutOf } = await makeSandbox({ env });
  const script = fetching(
    ['https://api.shop.test/a', { method: 'POST' }],
    ['http://api.shop.test/b'],
    ['https://other.shop.test/'],
  );
  expect(await stdoutOf(script, { network: { hosts: ['api.shop.test'] } })).toBe('200 200 failed');
  expect(requests).toEqual(['POST api.shop.test/a', 'GET api.shop.test/b']);
  expect(new Set(tunnels)).toEqual(new Set(['api.shop.test:443', 'api.shop.test:80']));
});

test("a company proxy's login is sent, and its scheme may be left out", async () => {
  const { env, logins } = await companyNetwork();
  const HTTPS_PROXY = env.HTTPS_PROXY.replace('http://', 'ada:p%40ss@');
  const { stdoutOf } = await makeSandbox({ env: { ...env, HTTPS_PROXY } });
  expect(await stdoutOf(fetching(['https://api.shop.test/']), { network: { hosts: ['api.shop.test'] } })).toBe('200');
  expect(logins).toEqual([`Basic ${btoa('ada:p@ss')}`]);
});

test('only the listed ports of the host are reached, directly or through the proxy', async () => {
  const [listed, unlisted] = [await mockServer(), await mockServer()];
  const { stdoutOf } = await makeSandbox({ env: { PATH: process.env.PATH } });
  const direct = fetching([`http://localhost:${listed.port}`], [`http://127.0.0.1:${unlisted.port}`]);
  expect(await stdoutOf(direct)).toBe('failed failed');
  const network = { hosts: [`localhost:${listed.port}`] };
  expect(await stdoutOf(direct, { network })).toBe('200 failed');
  const proxied = `node -e "for (const [method, path] of [['GET', 'http://127.0.0.1:${unlisted.port}/'], ['CONNECT', '127.0.0.1:${unlisted.port}'], ['GET', '/']]) {
    const print = (answer, socket) => { console.log(answer.statusCode); (socket ?? answer).destroy() };
    require('http').request(process.env.http_proxy, { method, path }, print).on('connect', print).end() }"`;
  expect(await stdoutOf(proxied, { network })).toBe('403\n403\n403');
  expect(unlisted.requests).toEqual([]);
});

test.each(['bubblewrap', 'off'])(
  'with the sandbox %s, a read-only host gets no request that could write',
  async (kind) => {
    const { env, requests } = await companyNetwork();
    const { stdoutOf } = await makeSandbox({ kind, env });
    const script = fetching(
      ['https://api.shop.test/a'],
      ['http://api.shop.test/b', { method: 'HEAD' }],
      ['https://api.shop.test/', { method: 'DELETE' }],
      ['http://api.shop.test/', { method: 'POST', body: 'x' }],
      ['https://api.shop.test/', { headers: { 'x-http-method-override': 'PUT' } }],
      ['https://api.shop.test/?_method=PUT'],
      ['https://login.shop.test/c', { method: 'POST' }],
    );
    const network = { readOnlyHosts: ['*.shop.test'], hosts: ['login.shop.test'] };
    expect(await stdoutOf(script, { network })).toBe('200 200 403 403 403 403 200');
    expect(requests).toEqual(['GET api.shop.test/a', 'HEAD api.shop.test/b', 'POST login.shop.test/c']);
  },
);

describe('a read-only backend with GraphQL and a listed POST', () => {
  async function backend() {
    const bodies: string[] = [];
    const server = http.createServer(async (request, response) => {
      bodies.push(await text(request));
      response.end('{}');
    });
    const origin = `http://localhost:${await listening(server)}`;
    const network = {
      readOnlyHosts: [new URL(origin).host],
      graphql: ['/graphql'],
      posts: [`${origin}/realms/*/token`],
    };
    const { run } = await makeSandbox();
    const post = (path, body, type = 'application/json') => [
      origin + path,
      {
        method: 'POST',
        headers: { 'content-type': type },
        body: typeof body === 'string' ? body : JSON.stringify(body),
      },
    ];
    return { origin, bodies, post, run: (script) => run(script, { network }) };
  }
  const [query, mutation] = ['query Cart { cart(note: "mutation") { total } }', 'mutation Pay { pay }'];

  test('passes queries and that POST, with nothing in them that could name a mutation', async () => {
    const { origin, bodies, post, run } = await backend();
    const { output } = await run(
      fetching(
        post('/graphql?op=Cart', { query, variables: { id: 1 } }),
        post('/graphql/', [{ query }, { query: '{ me }', documentId: 'pay' }]),
        post('/graphql', query, 'application/graphql'),
        post('/graphql', { query: `query Me { me } ${mutation}`, operationName: 'Me' }),
        post('/graphql', `{"query":"${mutation}","query":"{ me }"}`),
        [`${origin}/graphql?query={me}`],
        post('/realms/shop/token', 'code=1', 'application/x-www-form-urlencoded'),
      ),
    );
    expect(output).toBe('200 '.repeat(7));
    expect(bodies).toEqual([
      JSON.stringify({ query, variables: { id: 1 } }),
      JSON.stringify([{ query }, { query: '{ me }' }]),
      JSON.stringify({ query }),
      JSON.stringify({ query: 'query Me {\n  me\n}', operationName: 'Me' }),
      '{"query":"{ me }"}',
      '',
      'code=1',
    ]);
  });

  test('refuses all that could write, and says why', async () => {
    const { origin, bodies, post, run } = await backend();
    const requests = [
      post('/graphql', { query: mutation }),
      post('/graphql', [{ query }, { query: `# query\n${mutation}` }]),
      post('/graphql', { query: `${query} ${mutation}`, operationName: 'Pay' }),
      post('/graphql', { query: `${query} ${mutation}` }),
      post('/graphql', { documentId: 'pay' }),
      post('/graphql', { query: '{ secret' }),
      post('/graphql', 'secret'),
      post('/graphql?query=mutation{pay}', { query }),
      [`${origin}/graphql?query=mutation{pay}`],
      post('/orders?token=secret', { query }),
      post('/realms/shop/users/token', ''),
      post('/realms/a%2f..%2f..%2fusers/token', ''),
      [`${origin}/realms/shop/token`, { method: 'DELETE' }],
    ];
    const { output } = await run(fetching(...requests));
    expect([output.match(/403 /g)?.length, bodies]).toEqual([requests.length, []]);
    expect(output).toContain(
      `refused \`POST ${origin}/graphql\`, since that host is read-only. It is a GraphQL mutation.`,
    );
    expect(output).toMatch(/refused `POST \S+\/orders`.*`posts: \[\S+\/orders\]`/);
    expect(output).not.toContain('secret');
  });

  test('asks for the text of a query that comes as a hash', async () => {
    const { bodies, post, run } = await backend();
    const request = post('/graphql', { extensions: { persistedQuery: { version: 1, sha256Hash: 'ab' } } });
    const { output } = await run(
      `node -e 'fetch(...${JSON.stringify(request)}).then((r) => r.text()).then(console.log)'`,
    );
    expect([JSON.parse(output).errors[0].message, bodies]).toEqual(['PersistedQueryNotFound', []]);
  });
});

test.each([
  ['whose client speaks first', '', String.raw`*1\r\n$4\r\nPING\r\n`],
  ['that speaks first', 'hello', ''],
])('a read-only host %s, and not in HTTP, gets nothing, and the program is told', async (_, greeting, opening) => {
  let received = '';
  const port = await listening(
    createServer((client) => {
      client.on('error', () => {}).write(greeting);
      client.on('data', (data) => (received += data));
    }),
  );
  const { outputOf } = await makeSandbox();
  const script = `node -e 'net.connect(${port}).resume().write("${opening}")'`;
  expect(await outputOf(script, { network: { readOnlyHosts: [`localhost:${port}`] } })).toMatch(
    new RegExp(`^Issue-Fixer refused a connection to .localhost:${port}.*does not speak HTTP.*backend.writes`),
  );
  expect(received).toBe('');
});

test("a server's log names a host that was blocked, once, even if the app lists none", async () => {
  const { sandbox, run } = await makeSandbox();
  const script = `${fetching(['https://api.shop.test/a'], ['https://api.shop.test/b'])}`;
  const { output } = await run(script, { network: { serves: await sandbox.endpoint(5173) } });
  expect(output.match(/Issue-Fixer.*/g)).toEqual([
    expect.stringMatching(/blocked `api.shop.test`.*`hosts: \[api.shop.test\]`/),
  ]);
});

test('a read-only backend on the same machine is guarded too', async () => {
  const { port, requests } = await mockServer();
  const { stdoutOf } = await makeSandbox();
  const script = fetching([`http://localhost:${port}/a`], [`http://localhost:${port}/`, { method: 'PUT' }]);
  expect(await stdoutOf(script, { network: { readOnlyHosts: [`localhost:${port}`] } })).toBe('200 403');
  expect(requests).toEqual(['GET /a']);
});

test('a read-only host with a certificate that we do not trust is not asked', async () => {
  const { env, requests } = await companyNetwork();
  const { stdoutOf } = await makeSandbox({ env: { ...env, NODE_EXTRA_CA_CERTS: undefined } });
  expect(await stdoutOf(fetching(['https://api.shop.test/']), { network: { readOnlyHosts: ['api.shop.test'] } })).toBe(
    '502',
  );
  expect(requests).toEqual([]);
});

const chromium = which.sync('chromium-headless-shell', { nothrow: true });
test.skipIf(!chromium)('Chromium reads from a read-only host, given the hash of our key', async () => {
  const { env, requests } = await companyNetwork();
  const { stdoutOf } = await makeSandbox({ env });
  const flags =
    '--no-sandbox --user-data-dir=/tmp/profile --ignore-certificate-errors-spki-list=$ISSUE_FIXER_PROXY_SPKI';
  const network = { readOnlyHosts: ['api.shop.test'] };
  expect(await stdoutOf(`${chromium} ${flags} --dump-dom https://api.shop.test/`, { network })).toContain('POST 403');
  expect(requests).toEqual(['GET api.shop.test/']);
});

test('two servers share a port, even on ::1, and each client reaches only its own', async () => {
  const { sandbox, start, stdoutOf } = await makeSandbox();
  const endpoints = [await sandbox.endpoint(5173), await sandbox.endpoint(5173)];
  for (const [index, serves] of endpoints.entries()) {
    const listen = `require('http').createServer((_, r) => r.writeHead(20${index}).end()).listen(5173, 'localhost', console.log)`;
    await once(
      (
        await start(`node --dns-result-order=${index ? 'verbatim' : 'ipv4first'} -e "${listen}"`, {
          network: { serves },
        })
      ).stdout,
      'data',
    );
  }
  const script = fetching(['http://localhost:5173']);
  const asked = [[endpoints[0]], [endpoints[1]], []].map((reaches) => stdoutOf(script, { network: { reaches } }));
  expect(await Promise.all(asked)).toEqual(['200', '201', 'failed']);
});

test('a server that swaps its socket for a link does not lead us to a socket of the host', async () => {
  const { sandbox, run } = await makeSandbox();
  const decoy = http.createServer().listen(`${await sandbox.scratch()}/decoy`);
  const serves = await sandbox.endpoint(5173);
  expect(await run(`ln -sf ${decoy.address()} /sandbox/network/5173/socket`, { network: { serves } })).toMatchObject({
    exitCode: 0,
  });
  await expect(serves.connect()).rejects.toThrow('replaced its socket');
  decoy.close();
});
