import { expect, test, vi } from 'vitest';
import { proofLimits } from '../../proof/limits.ts';
import { withRunningApp } from '../../proof/running-app.ts';
import { lowerLimits } from '../support/lower-limits.ts';
import { makeProver, shop, specOf } from './support.ts';

const soon = { timeout: 120_000 };

async function makeApp(files = shop(90), app = {}) {
  const made = await makeProver(files, app);
  const { deps, runContext, slot, base } = made;
  const serve = vi.spyOn(slot, 'serve');
  const shared = { ...runContext, mayReuseServer: true };
  const ended = new Set();
  return {
    ...made,
    serve,
    shared,
    /** Which of the servers that were started a caller gets. */
    async serverFor(context, commit = base, source?: string) {
      const origin = await withRunningApp(deps, context, commit, async (running) => {
        if (source) await running.start({ source }).run();
        return running.access.network.reaches[0];
      });
      return (await Promise.all(serve.mock.results.map(({ value }) => value))).findIndex(
        ({ endpoint }) => endpoint === origin,
      );
    },
    async hasEnded(index: number) {
      void (await serve.mock.results[index].value).ended.then(() => ended.add(index));
      return ended.has(index);
    },
  };
}

test('a server is shared by runs that advise until one writes, never serves a proof, and ends with the ticket', async () => {
  const { serverFor, hasEnded, shared, runContext, slot, commit, base } = await makeApp();
  expect(await serverFor(shared, base, specOf())).toBe(0);
  expect(await serverFor(runContext)).toBe(1);
  const writing = specOf({
    before: "await page.goto('/'); await page.evaluate(() => fetch('/', { method: 'POST' }));",
  });
  expect(await serverFor(shared, base, writing)).toBe(0);
  expect(await serverFor(shared)).toBe(2);
  // This is no server that is known to take up edits.
  expect(await serverFor(shared, await commit(shop(80)))).toBe(3);
  await slot.reset();
  await expect.poll(() => hasEnded(3), soon).toBe(true);
});

test('a server that was started ahead serves one proof of its own commit, and no other', async () => {
  lowerLimits(proofLimits, { anticipationDelayMs: 0 });
  const { deps, serve, serverFor, runContext, commit, base } = await makeApp();
  deps.servers.anticipate(runContext, [{ commit: base, isShared: false, servers: 1, runners: 0, routes: [] }]);
  await expect.poll(() => serve.mock.calls.length, soon).toBe(1);
  expect(await serverFor(runContext, await commit(shop(80)))).toBe(1);
  expect(await serverFor({ ...runContext, app: { ...runContext.app, env: { A: '1' } } })).toBe(2);
  expect(await serverFor(runContext)).toBe(0);
  expect(await serverFor(runContext)).toBe(3);
});

test('no server waits while the machine is short of memory, or for a backend that is reset', async () => {
  const { serverFor, hasEnded, shared } = await makeApp();
  const resetting = { ...shared, app: { ...shared.app, backend: { hosts: [], reset: 'true' } } };
  expect([await serverFor(resetting), await serverFor(resetting)]).toEqual([0, 1]);
  expect(await serverFor(shared)).toBe(2);
  lowerLimits(proofLimits, { warmFreeMemoryShareMin: 1 });
  await expect.poll(() => hasEnded(2), soon).toBe(true);
});

test('a server that goes on answering 504 for its code is started again before any test begins', async () => {
  // Like Vite, it does better once it starts with the bundle that it made.
  const server = `const fs = require('fs'), cache = 'node_modules/.vite/deps', isBundled = fs.existsSync(cache);
    fs.mkdirSync(cache, { recursive: true });
    require('http').createServer((request, response) => {
      if (request.url === '/app.js') response.writeHead(isBundled ? 200 : 504).end('total.append(90)');
      else response.writeHead(200, { 'content-type': 'text/html' }).end('<p id=total></p><script src=app.js></script>');
    }).listen(process.env.PORT);`;
  const { deps, runContext, base } = await makeProver(
    { 'server.cjs': server },
    { serve: 'node server.cjs' },
    { setup: 'true' },
  );
  const spec = { source: specOf(), routes: ['/'] };
  const result = await withRunningApp(deps, runContext, base, (app) => app.start(spec).run());
  expect(result.run.status).toBe('passed');
  expect(result.discarded).toBeUndefined();
});
