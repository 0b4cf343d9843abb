import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { counter } from '../support/counter-app.ts';
import { makeProject } from '../support/project.ts';

/** Keeps a count, which each POST to /add raises. */
async function startBackend() {
  const backend = { count: 0, healthy: true, writes: 0, host: '' };
  const server = createServer(({ method, url }, response) => {
    if (method === 'POST') backend.count = url === '/reset' ? 0 : backend.count + Number(url.split('/')[2]);
    if (method === 'POST' && url !== '/reset') backend.writes++;
    response.writeHead(backend.healthy ? 200 : 503, { 'access-control-allow-origin': '*' }).end(String(backend.count));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  backend.host = `127.0.0.1:${server.address().port}`;
  return backend;
}

async function projectWith(backend, settings: object) {
  const app = (step: number) => ({
    'app.js': `document.querySelector('#add').onclick = async () => {
  const answer = await fetch('http://${backend.host}/add/${step}', { method: 'POST' }).then((reply) => reply.text(), () => 'refused');
  document.querySelector('output').textContent = answer;
};`,
  });
  const spec = counter.spec.replace(
    'click();\n  });',
    "click();\n    await expect(page.locator('output')).not.toHaveText('0');\n  });",
  );
  const environment = {
    name: 'qa',
    backend: { hosts: [backend.host], health: `http://${backend.host}/health`, ...settings },
  };
  return makeProject({
    files: app(2),
    config: { apps: [{ name: 'counter', serve: counter.serve, environments: [environment] }] },
    script: { reproduce: { files: { 'repro.spec.ts': spec } }, fix: { edits: app(1) } },
  });
}

test('a backend that may be written is reset before every run, and its outage parks the environment', {
  timeout: 900_000,
}, async () => {
  const backend = await startBackend();
  const project = await projectWith(backend, {
    writes: true,
    reset: `node -e "fetch('http://${backend.host}/reset', { method: 'POST' })"`,
  });

  backend.healthy = false;
  expect(await project.fix()).toMatchObject({
    code: 1,
    ticket: { outcome: null, reason: expect.stringContaining('It answered 503') },
  });

  backend.healthy = true;
  expect((await project.fix()).ticket).toMatchObject({ outcome: 'published', attempts: 1, rounds: 1 });
});

test('by default nothing is written to a backend', async () => {
  const backend = await startBackend();
  const project = await projectWith(backend, {});
  project.agent.script.analyze = { result: { verdict: 'UPSTREAM' } };

  const { ticket } = await project.fix();

  expect(ticket.phases.map(({ name }) => name)).toContain('confirm');
  expect(backend.writes).toBe(0);
});
