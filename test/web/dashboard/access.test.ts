import { once } from 'node:events';
import { statSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { asking, openDashboard, see, visit } from './support.ts';

async function listen(port: number, handle?) {
  const server = createServer(handle).listen(port, '127.0.0.1');
  onTestFinished(() => void server.close().closeAllConnections());
  await once(server, 'listening');
  return server.address().port;
}

const isPaused = async ({ runtime }) => (await runtime.load('breaker', 'shared')).context.paused;

test('nothing but the health check and the assets is given without the token', async () => {
  const dashboard = await openDashboard();
  const { url, token, ask } = dashboard;
  const ticket = await dashboard.addTicket({ key: 'A-1', title: 'Private' }, ...asking('Which?'));
  const pages = ['/', '/metrics', './', 'tickets', ticket, `${ticket}/steps/4`, 'figures', 'audits'];

  for (const authorization of ['', 'Bearer ', `Bearer ${token}x`]) {
    const headers = { authorization, accept: 'text/html', cookie: 'issue-fixer=' };
    for (const path of pages) expect((await ask(`${path}?token=`, { headers })).status, path).toBe(401);
    expect((await ask('pause', { method: 'POST', headers })).status).toBe(401);
    expect(await dashboard.text('/', { headers })).not.toContain(new URL(url).pathname);
  }
  expect(await isPaused(dashboard)).toBe(false);
  for (const path of pages) expect((await ask(path)).status, path).toBe(200);
  for (const path of [url, '/healthz', '/assets/style.css']) expect((await fetch(new URL(path, url))).status).toBe(200);
  expect(statSync(join(dashboard.store.home, 'dashboard-token')).mode & 0o777).toBe(0o600);
});

test('a page on another port of this host gets no cookie, and can neither drive nor frame the dashboard', async () => {
  const dashboard = await openDashboard();
  const cookies = [];
  const board = new URL('./', dashboard.url);
  const port = await listen(0, (request, response) => {
    cookies.push(request.headers.cookie);
    response.setHeader('content-type', 'text/html');
    response.end(
      `<form method="post" action="${board}pause"><button>Go</button></form><iframe src="${board}"></iframe>`,
    );
  });
  const { page, faults } = await visit(`${board.origin}/?token=${dashboard.token}`);
  await see(page.getByRole('button', { name: 'Pause' })).toBeVisible();

  await page.goto(`http://127.0.0.1:${port}/`);
  await page.evaluate(
    (to) => fetch(to, { method: 'POST', mode: 'no-cors', credentials: 'include' }).catch(String),
    `${board}pause`,
  );
  await page.getByRole('button').click();

  await see(page.getByText('Commands come only from')).toBeVisible();
  expect(await isPaused(dashboard)).toBe(false);
  expect(new Set(cookies)).toEqual(new Set([undefined]));
  expect(faults.join()).toContain('frame-ancestors');
});

test('where a browser does not say whose page asks, its origin decides', async () => {
  const { url, token, ask } = await openDashboard();
  const from = async (more) =>
    (await ask('pause', { method: 'POST', headers: { authorization: '', cookie: `issue-fixer=${token}`, ...more } }))
      .status;

  for (const origin of ['http://127.0.0.1:1', 'null']) expect(await from({ origin })).toBe(403);
  expect(await from({})).toBe(403);
  expect(await from({ origin: new URL(url).origin })).toBe(200);
});

test('text stays text on every page, and an artifact runs no script', async () => {
  const script = "<script>document.title = 'ran'</script>";
  const markup = `"'></textarea></title></pre><b class="leaked">${script}`;
  const dashboard = await openDashboard();
  const files = {
    'ticket.md': markup,
    'page.html': script,
    'drawing.svg': `<svg xmlns="http://www.w3.org/2000/svg">${script}</svg>`,
    'fake.png': script,
    'transcript.jsonl': JSON.stringify({
      type: 'assistant',
      message: { content: [{ type: 'tool_use', name: markup, input: { markup } }] },
    }),
    'some.patch': `diff --git a/x b/${markup}\n@@ -1 +1 @@\n+${markup}\n`,
    [`${markup.replaceAll('/', '')} 100%?#.txt`]: 'odd name',
  };
  const key = `../50%25 #?é/${markup}`;
  const ticket = await dashboard.addTicket(
    { key, title: markup, location: 'javascript:alert(1)' },
    ...asking(markup, files),
  );
  await dashboard.runtime.send('breaker', 'shared', { type: 'tripped', reason: markup });
  await dashboard.runtime.send('breaker', 'shared', { type: 'held', key: `app:${markup}`, reason: markup, until: 0 });
  const { page, go, faults } = await visit(dashboard.url);

  await page.locator('#waiting li a').click();
  await see(page.getByRole('heading', { level: 1 })).toHaveText(markup);
  for (const path of [
    './',
    `tickets?${new URLSearchParams({ q: markup, state: markup })}`,
    ticket,
    `${ticket}/steps/4`,
  ]) {
    await go(path);
    await see(page.locator('main')).toContainText(markup);
    await see(page.locator('.leaked, body script, [href^="javascript"]')).toHaveCount(0);
  }
  expect(faults).toEqual([]);

  const addresses = await page.locator('section > header a').evaluateAll((all) => all.map(({ href }) => href));
  expect(addresses).toHaveLength(Object.keys(files).length);
  for (const address of addresses) {
    expect((await page.goto(address)).status()).toBe(200);
    expect(await page.title()).not.toBe('ran');
    expect(await page.evaluate(() => origin)).toBe('null');
  }
  await go(`tickets/${encodeURIComponent(markup)}`);
  await see(page.locator('main')).toContainText(`There is no ticket "${markup}".`);
});

test('the address is kept, until something else has taken its port', async () => {
  const first = await openDashboard();
  first.close();
  const second = await first.serve();
  expect(second.url).toBe(first.url);
  second.close();

  const port = await listen(Number(new URL(first.url).port));
  const third = await first.serve();
  expect(new URL(third.url).hostname).toBe('127.0.0.1');
  expect((await fetch(third.url)).status).toBe(200);
  expect((await fetch(new URL(`/metrics?token=${first.token}`, third.url))).status).toBe(401);
  await expect(first.serve({ port })).rejects.toThrow(
    new RegExp(`:${port}\\. Change dashboard.host or dashboard.port`),
  );
});
