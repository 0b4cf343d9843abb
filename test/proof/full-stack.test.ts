import { createServer } from 'node:http';
import { expect, test } from 'vitest';
import { runOnce } from '../../proof/single-run.ts';
import { listening } from '../apps/sandbox/support.ts';
import { staticServer } from '../support/bugs.ts';
import { makeProver, outcomesOf, shop, shortenSeries, specOf } from './support.ts';

const api = (sum: string) => `const { execFileSync } = require('child_process');
  const sql = (query) => execFileSync('psql', [process.env.DATABASE_URL, '-qAtc', query]);
  require('http').createServer((request, response) => {
    response.setHeader('access-control-allow-origin', '*');
    // A write that no browser can tell from a read.
    if (request.url === '/add') sql('insert into items values (40)');
    response.end(sql('select ${sum}(price) from items'));
  }).listen(process.env.PORT);`;

const page = `<!doctype html><h1>Cart</h1><p id="total"></p>
  <button onclick="fetch('http://localhost:4000/add').then((answer) => answer.text()).then((text) => total.append(text))">Add</button>`;

const web = `const pem = require('fs').readFileSync('/tmp/key.pem');
  require('https').createServer({ key: pem, cert: pem }, (request, response) => {
    response.writeHead(200, { 'content-type': 'text/html' });
    response.end(request.headers.host.startsWith('acme.shop.test:') ? require('fs').readFileSync('cart.html') : 'No tenant');
  }).listen(process.env.PORT);`;

test("a fix in an API's SQL is proven on a tenant's HTTPS origin, and every run starts from the seed", async () => {
  const certify = 'openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=x -keyout -';
  const { confirm, validate } = await makeProver(
    { 'api.cjs': api('max'), 'web.cjs': web, 'cart.html': page },
    {
      serve: `${certify} >/tmp/key.pem; node web.cjs`,
      origin: 'https://acme.shop.test:$PORT',
      services: ['postgres', { run: 'node api.cjs', port: 4000 }],
      seed: "psql -c 'create table items (price int); insert into items values (50)'",
    },
  );
  const spec = specOf({
    before: "await page.goto('/'); await page.getByRole('button').click(); await page.getByText(/\\d/).waitFor();",
    expected: "expect((await page.locator('#total').innerText()).trim()).toBe('90');",
  });
  const confirmation = await confirm(spec);
  expect(confirmation).toMatchObject({ verdict: 'REPRODUCED' });
  const validation = await validate(spec, confirmation, { 'api.cjs': api('sum') });
  expect(validation).toMatchObject({ verdict: 'FIXED' });
  expect(outcomesOf(validation).filter((outcome) => outcome === 'candidate passed')).toHaveLength(3);
});

test('an app that fails on an install which lost a package is healthy on the next', async () => {
  let installs = 0;
  const registry = createServer((_, response) => response.writeHead(installs++ === 0 ? 503 : 200).end());
  const host = `localhost:${await listening(registry)}`;
  const command = `node -e 'fetch("http://${host}").then(({ ok }) => ok && fs.writeFileSync("optional", ""))'`;
  const app = { serve: `test -e optional && ${staticServer.serve}` };
  const { prover, runContext } = await makeProver(shop(90), app, { setup: { command, hosts: [host] } });
  await prover.probe(runContext);
  expect(installs).toBe(2);
});

test("a report has the server's log after any 5xx, and the hosts that we kept the server from", async () => {
  shortenSeries();
  const server = `let calls = 0;
    require('http').createServer(async ({ url }, response) => {
      if (url !== '/total') return response.end(require('fs').readFileSync('index.html'));
      if (calls++ % 2) return response.end();
      await Promise.allSettled([fetch('https://rates.shop.test/'), fetch('https://telemetry.shop.test/')]);
      console.log('No rates');
      response.writeHead(503).end();
    }).listen(process.env.PORT);`;
  const { confirm } = await makeProver({ 'server.cjs': server, ...shop(100) }, { serve: 'node server.cjs' });
  const before = `await page.goto('/'); await page.evaluate(async () => {
    await fetch('/total'); await fetch('/total');
  });`;
  const { record, files } = await confirm(specOf({ before }));
  expect(String(files['report.txt'])).toMatch(/## Server output\n.*No rates/s);
  expect(record.refused).toEqual([expect.stringContaining('Issue-Fixer blocked `rates.shop.test`')]);
});

test('the first compile of a page that only the fix leads to is not held against it', async () => {
  shortenSeries();
  const server = `let isCompiled = false;
    require('http').createServer(({ url, headers }, response) => {
      if (url !== '/receipt') return response.end(require('fs').readFileSync('index.html'));
      // Whoever asks before the warm-up has done so waits in vain.
      isCompiled ||= !headers.rsc;
      if (isCompiled) response.end('90');
    }).listen(process.env.PORT);`;
  const pay = `<script>document.querySelector('button').onclick = async () => {
    total.textContent = await (await fetch('/receipt', { headers: { rsc: '1' } })).text();
  }</script>`;
  const { confirm, validate } = await makeProver({ 'server.cjs': server, ...shop(100) }, { serve: 'node server.cjs' });
  const spec = specOf({
    before: "await page.goto('/'); await page.getByText('Pay').click();",
    expected: "await expect(page.locator('#total')).toHaveText('90');",
  });
  const { verdict, flaky, record } = await validate(spec, await confirm(spec), shop(100, pay));
  expect([verdict, flaky]).toEqual(['FIXED', false]);
  expect(record.discarded[0].detail).toContain('had not been warmed up');
});

test("the time for which Next.js keeps a request waiting is not on the test's clock", async () => {
  const server = `require('http').createServer(({ url }, response) => {
      setTimeout(() => response.end(require('fs').readFileSync('index.html')), url === '/cold' ? 20_000 : 0);
    }).listen(process.env.PORT);`;
  const files = { 'server.cjs': server, ...shop(90, '<img src="/_next/logo.png">') };
  const { deps, runContext, base } = await makeProver(files, { serve: 'node server.cjs' });
  const before = `await page.goto('/'); await page.evaluate("fetch('/cold')");`;
  const spec = specOf({ top: 'test.setTimeout(19_000);', before });
  expect((await runOnce(deps, runContext, base, Buffer.from(spec))).parts[0]).toMatch(/^PASSED/);
});
