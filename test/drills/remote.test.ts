import { cpSync } from 'node:fs';
import { expect, test } from 'vitest';
import { eventually, makeProject } from '../support/project.ts';
import { notABug } from '../support/scripted-agent.ts';
import { makeCertificate, makeOperator } from './credentials.ts';
import { startNats } from './nats.ts';

const refusal = (pattern: RegExp) => ({ code: 2, stdout: '', stderr: expect.stringMatching(pattern) });

test('TLS with a client certificate and a credentials file, which is replaced while the service runs', async () => {
  const env = {};
  const project = await makeProject({ script: notABug, env });
  const [server, client, stranger] = ['server', 'client', 'stranger'].map((name) =>
    makeCertificate(project.beside(''), name),
  );
  const [operator, creds] = [makeOperator(), project.beside('user.creds')];
  const user = operator.addUser(creds);
  const tls = { cert_file: server.cert, key_file: server.key, ca_file: client.cert, verify: true, timeout: 30 };
  const nats = await startNats({ tls, ...operator.settings() });
  const files = { NATS_CA: server.cert, NATS_CERT: client.cert, NATS_KEY: client.key, NATS_CREDS: creds };
  Object.assign(env, { NATS_URL: `tls://127.0.0.1:${nats.port}`, ...files });
  const statusWith = (changes: object) => project.start(['status'], { env: changes }).done;

  expect(await statusWith({ NATS_CA: stranger.cert })).toEqual(refusal(/Cannot connect.*certificate/));
  expect(await statusWith({ NATS_URL: `tls://localhost:${nats.port}` })).toEqual(refusal(/does not match/));
  expect(await statusWith({ NATS_CERT: '', NATS_KEY: '' })).toEqual(refusal(/Cannot connect/));
  expect(await statusWith({ NATS_CREDS: '' })).toEqual(refusal(/Authorization.*NATS_CREDS/));
  expect(await statusWith({ NATS_CREDS: project.beside('none.creds') })).toEqual(refusal(/none\.creds/));

  const service = await project.serve();
  await eventually(() => service.stderr.includes('"phase":"announce"'));
  await nats.kill();
  await nats.start(operator.settings(user.id));
  await eventually(() => nats.output.split('authentication error').length > 3);
  operator.addUser(creds);
  project.write({ 'tickets/later.md': '# Add is wrong\n' });

  await eventually(async () => (await project.ticket('later'))?.outcome === 'declined');
  expect(JSON.stringify([service.stderr, project.agent.runs, await project.events()])).not.toContain(user.seed);
});

test('a server that offers no TLS is refused when TLS is asked for, and so is one without JetStream', async () => {
  const [project, { port }] = [await makeProject(), await startNats({ jetstream: false })];
  const statusAt = (NATS_URL: string) => project.start(['status'], { env: { NATS_URL } }).done;

  expect(await statusAt(`tls://127.0.0.1:${port}`)).toEqual(refusal(/Cannot connect.*tls/));
  expect(await statusAt(`nats://127.0.0.1:${port}`)).toEqual(refusal(/has no JetStream/));
});

test('ticket files are shared by workers in one checkout, and a worker in another clone is refused', async () => {
  let release: () => void;
  const both = new Promise<void>((resolve) => {
    release = resolve;
  });
  const project = await makeProject({
    files: { 'tickets/other.md': '# Add is wrong\n' },
    config: { slots: 1 },
    script: { triage: () => both.then(() => notABug.triage) },
  });
  const service = await project.serve();
  const env = { NATS_URL: (await project.json('status')).urls.nats, ISSUE_FIXER_HOME: project.beside('second') };
  cpSync(project.folder, project.beside('clone'), { recursive: true });

  const elsewhere = await project.start(['worker'], { env, cwd: project.beside('clone') }).done;
  expect(elsewhere).toEqual(refusal(/works in .*checkout on .*ticket files cannot be shared/));

  const worker = project.start(['worker'], { env });
  await eventually(() => project.agent.runs.length === 2);
  release();
  await eventually(() => [service, worker].every(({ stderr }) => stderr.includes('"phase":"announce"')));
  await eventually(async () => (await project.json('status')).tickets.every(({ outcome }) => outcome === 'declined'));
});
