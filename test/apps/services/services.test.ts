import { get } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { AppStartError } from '../../../apps/workspace/slot.ts';
import { makeSlotPool, signal } from '../../support/slot-pool.ts';

/** Answers with what the shell command in the address prints. */
const shellServer = `require('http').createServer((request, response) => {
  const command = decodeURIComponent(request.url.slice(1)) || 'true';
  require('child_process').exec(command, (_, stdout, stderr) => response.end(stdout + stderr));
}).listen(process.env.PORT);`;

async function ask(endpoint, command: string) {
  const socket = await endpoint.connect();
  const request = { createConnection: () => socket, path: `/${encodeURIComponent(command)}` };
  return (await text(await new Promise((resolve, reject) => get(request, resolve).on('error', reject)))).trim();
}

test("every server has databases of its own, which start from the seed of the server's commit", async () => {
  const files = {
    'server.js': shellServer,
    'schema.sql': "create table notes (id serial, text text); insert into notes (text) values ('seeded');",
    'seed.sh': `set -e; psql -v ON_ERROR_STOP=1 -q "$DATABASE_URL" -f schema.sql; redis-cli -u $REDIS_URL set visits 5
      od -An -N8 -tx8 /dev/urandom >stamp`,
  };
  const app = { name: 'notes', serve: 'node server.js', services: ['postgres', 'redis'], seed: 'sh seed.sh' };
  const { slot, base, commit } = await makeSlotPool(files);
  const write = `psql -qAt -c "insert into notes (text) values ('new')" -c 'table notes'; redis-cli incr visits`;

  const [first, second] = await Promise.all([slot.serve(base, app, signal), slot.serve(base, app, signal)]);
  const stamp = await ask(first.endpoint, 'cat stamp; echo changed >stamp');
  expect(await ask(first.endpoint, write)).toBe('1|seeded\n2|new\n6');
  expect(await ask(second.endpoint, write)).toBe('1|seeded\n2|new\n6');
  await Promise.all([first.stop(), second.stop()]);
  const later = await slot.serve(base, app, signal);
  expect(await ask(later.endpoint, `${write}; cat stamp`)).toBe(`1|seeded\n2|new\n6\n ${stamp}`);

  const migration = "alter table notes add done boolean default 'no';";
  const migrated = await slot.serve(await commit({ 'schema.sql': files['schema.sql'] + migration }), app, signal);
  expect(await ask(migrated.endpoint, write)).toBe('1|seeded|f\n2|new|f\n6');
  const error = await slot.serve(await commit({ 'schema.sql': 'nonsense;' }), app, signal).catch((error) => error);
  expect(error).toBeInstanceOf(AppStartError);
  expect(error).toMatchObject({
    message: expect.stringContaining('The seed `sh seed.sh`'),
    output: expect.stringContaining('syntax error at or near "nonsense"'),
  });
});

test("commands start in order, share the server's files, and can be reached on their ports", async () => {
  const services = [
    { run: 'sleep 0.3; cat seeded >uploaded; node server.js', port: 4000 },
    { run: 'cp uploaded seen-by-worker; echo working; sleep 1000' },
  ];
  const app = { name: 'shop', serve: 'node server.js', services, seed: 'echo data >seeded' };
  const { slot, base } = await makeSlotPool({ 'server.js': shellServer });
  const server = await slot.serve(base, app, signal);
  const [api] = server.serviceEndpoints;
  expect([api.port, await ask(api, 'echo $PORT')]).toEqual([4000, '4000']);
  await expect.poll(() => ask(server.endpoint, 'cat seen-by-worker')).toBe('data');
  await expect.poll(server.output).toContain('sleep 1000] working\n');
  expect(server.output()).toContain('node server.js] It listens.\n');

  // A service that crashes may be the bug, which the page must live to show.
  await ask(api, 'kill $PPID').catch(() => {});
  await expect.poll(server.output).toContain('node server.js] It exited with status');
  expect(await ask(server.endpoint, 'echo alive')).toBe('alive');
});

test('a command that fails before it listens fails the start, with its output', async () => {
  const { slot, base } = await makeSlotPool({ 'server.js': shellServer });
  const app = { name: 'shop', serve: 'node server.js', services: [{ run: 'echo no config; exit 3', port: 4000 }] };
  await expect(slot.serve(base, app, signal)).rejects.toMatchObject({
    message: expect.stringContaining('or one of its services, exited with status 3'),
    output: expect.stringContaining('exit 3] no config\n'),
  });
});
