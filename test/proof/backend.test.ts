import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer as createPlainServer } from 'node:http';
import { createServer } from 'node:https';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createAuthority } from '../../apps/sandbox/network/certificate-authority.ts';
import { withBackend } from '../../proof/backend.ts';
import { withoutCallLog } from '../../proof/in-words.ts';
import { listening, mockServer } from '../apps/sandbox/support.ts';
import { signal } from '../support/slot-pool.ts';
import { localLock, makeProver, shop, shortenSeries, specOf } from './support.ts';

test('a spec reads a read-only HTTPS backend and cannot write to it, while the sign-in can', async () => {
  shortenSeries();
  const folder = mkdtempSync(join(tmpdir(), 'issue-fixer-test-'));
  const authority = await createAuthority();
  writeFileSync(join(folder, 'company.pem'), authority.certificate);
  vi.stubEnv('NODE_EXTRA_CA_CERTS', join(folder, 'company.pem'));
  const context = await authority.contextFor('localhost');
  const seen = new Set();
  const backend = createServer({ SNICallback: (_name, done) => done(null, context) }, (request, response) => {
    seen.add(`${request.method} ${request.url}`);
    response.writeHead(200, { 'access-control-allow-origin': '*' }).end('100');
  }).listen(0, '127.0.0.1');
  onTestFinished(() => {
    backend.close().closeAllConnections();
    vi.unstubAllEnvs();
    rmSync(folder, { recursive: true });
  });
  await once(backend, 'listening');
  const host = `localhost:${backend.address().port}`;
  const script = join(folder, 'sign-in.js');
  writeFileSync(script, `export default ({ page }) => page.request.post('https://${host}/login');`);

  const { confirm } = await makeProver(shop(100), { readOnlyHosts: [host], signIn: { script, env: {} } });
  const confirmation = await confirm(
    specOf({
      before: `await page.goto('/'); await page.evaluate(() => fetch('https://${host}/order', { method: 'POST' }).catch(() => {}));`,
      expected: `expect(await page.evaluate(async () => (await fetch('https://${host}/total')).text())).toBe('90');`,
    }),
  );
  expect(confirmation.verdict, confirmation.reason).toBe('REPRODUCED');
  expect([...seen]).toEqual(['POST /login', 'GET /total']);
  expect(confirmation.record).toMatchObject({
    refused: [expect.stringContaining(`Issue-Fixer refused \`POST https://${host}/order\``)],
  });
  expect(String(confirmation.files['report.txt'])).toMatch(
    /POST https:\S+\/order: stopped by Issue-Fixer.*## Stopped by Issue-Fixer/s,
  );
});

test("a sign-in by redirect works, and so does each run's way through the identity provider", async () => {
  shortenSeries();
  const provider = createPlainServer(({ method, url = '', headers }, response) => {
    const back = new URL(url, 'http://provider').searchParams.get('back');
    response.setHeader('content-type', 'text/html').setHeader('access-control-allow-origin', '*');
    if (url === '/token') response.end('100');
    else if (method === 'POST') response.writeHead(303, { location: url, 'set-cookie': 'user=someone-known' }).end();
    else if (headers.cookie) response.end(`<script>location = '${back}?code=1'</script>`);
    else response.end('<form method="post"><button>Sign in</button></form>');
  });
  const host = `127.0.0.1:${await listening(provider)}`;
  const folder = mkdtempSync(join(tmpdir(), 'issue-fixer-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const script = join(folder, 'sign-in.js');
  writeFileSync(
    script,
    "export default async ({ page }) => { await page.goto('/'); await page.getByText('Sign in').click(); await page.getByText('100').waitFor(); };",
  );
  const redirecting = `<script>if (!location.search) onload = () => { location = 'http://${host}/authorize?back=' + location.href };
    else fetch('http://${host}/token', { method: 'POST' }).then((answer) => answer.text()).then((text) => total.append(text))</script>`;
  const app = { readOnlyHosts: [host], backend: { posts: ['/token'] }, signIn: { script, env: {} } };
  const { confirm } = await makeProver(shop('', redirecting), app);

  const before = "await page.goto('/', { waitUntil: 'commit' }); await page.getByText('100').waitFor();";
  const { verdict, reason, record } = await confirm(specOf({ before }));
  expect([verdict, record.refused], reason).toEqual(['REPRODUCED', []]);
});

test('hosts that are not listed are named as blocked by us, also to a reporter whose bug did not show', async () => {
  const api = await mockServer();
  const calls = `<script>fetch('http://localhost:${api.port}/cart'); fetch('https://api.shop.test/cart')</script>`;
  const { confirm } = await makeProver(shop(90, calls));
  const { verdict, reason, record, files } = await confirm(specOf());
  expect([verdict, api.requests]).toEqual(['NOT_REPRODUCED', []]);
  expect(record.refused.toSorted()).toEqual([
    expect.stringContaining('Issue-Fixer blocked `api.shop.test`'),
    expect.stringContaining(`Issue-Fixer blocked \`localhost:${api.port}\``),
  ]);
  expect(String(files['report.txt'])).toContain('GET https://api.shop.test/cart: stopped by Issue-Fixer');
  expect(reason).toMatch(/Issue-Fixer blocked.*`backend: \{ hosts: \[/);
});

test('apps take turns on a host that one of them resets, whatever else they list', async () => {
  const { runContext } = await makeProver({});
  const lock = localLock();
  const happened: string[] = [];
  const use = (name: string, backend) =>
    withBackend(lock, { ...runContext, signal, app: { ...runContext.app, name, backend } }, async () => {
      happened.push(`${name} began`);
      await sleep(300);
      happened.push(`${name} ended`);
    });
  await Promise.all([
    use('admin', { hosts: ['db.test'], isReset: true }),
    use('shop', { hosts: ['id.test', 'DB.test'], reset: 'true' }),
    use('till', { hosts: ['db.test', 'id.test'], reset: 'true' }),
  ]);
  expect(happened).toEqual(['admin', 'shop', 'till'].flatMap((name) => [`${name} began`, `${name} ended`]));
});

test('a spec that times out is told what was wrong with its page, also once the call log is dropped', async () => {
  shortenSeries();
  const server = `require('http').createServer((_, response) => {
    response.writeHead(400, { 'content-type': 'text/html' }).end('<h1>Unknown host</h1><script>fetch("https://api.shop.test/")</script>');
  }).listen(process.env.PORT);`;
  const { confirm } = await makeProver({ 'server.cjs': server }, { serve: 'node server.cjs' });
  const before = "await page.goto('/'); await page.getByLabel('Name').fill('Ada', { timeout: 500 });";
  const { reason } = await confirm(specOf({ before }));
  expect(withoutCallLog(reason)).toMatch(/status 400, and says "Unknown host".*`origin: .*Issue-Fixer blocked/s);
});
