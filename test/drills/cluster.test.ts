import { setTimeout as sleep } from 'node:timers/promises';
import { jetstreamManager } from '@nats-io/jetstream';
import { Kvm } from '@nats-io/kv';
import { Objm } from '@nats-io/obj';
import { connect } from '@nats-io/transport-node';
import { expect, onTestFinished, test } from 'vitest';
import { limits } from '../../events/limits.ts';
import { requireFitServer } from '../../events/nats/fitness.ts';
import { subjects } from '../../events/subjects.ts';
import { freePorts } from '../apps/sandbox/support.ts';
import { eventually, makeProject } from '../support/project.ts';
import { notABug } from '../support/scripted-agent.ts';
import { startNats } from './nats.ts';

/** Three servers, each with its name as a tag, and a project that uses them. */
async function startCluster() {
  const routes = (await freePorts(3)).map((port) => `127.0.0.1:${port}`);
  const cluster = { name: 'drill', routes: routes.map((route) => `nats://${route}`) };
  const nodes = await Promise.all(
    routes.map((listen, n) =>
      startNats({ server_name: `n${n}`, server_tags: [`n${n}`], cluster: { ...cluster, listen } }),
    ),
  );
  const urls = nodes.map(({ port }) => `nats://127.0.0.1:${port}`);
  const project = await makeProject({ script: notABug, env: { NATS_URL: urls.join() } });
  const connection = await connect({ servers: urls });
  onTestFinished(() => connection.close());
  const { streams } = await jetstreamManager(connection, { checkAPI: false });
  return { nodes, project, connection, streams };
}

const on = (node: string) => ({ placement: { cluster: 'drill', tags: [node] } });
const onceReady = (request: () => Promise<unknown>) => eventually(() => request().catch(() => false));

test.for(['ISSUE_FIXER_EVENTS', 'KV_issue-fixer-leases'])(
  'every stream gets one replica, and %s is refused from the moment that it is given more',
  async (name, { skip }) => {
    const { project, connection, streams } = await startCluster();
    expect((await project.fix()).ticket).toMatchObject({ outcome: 'declined' });
    expect((await streams.list().next()).map(({ config }) => config.num_replicas)).toEqual(Array(7).fill(1));

    skip(!/^2\.(9|10|11)\./.test(connection.info.version), 'This nats-server is safe with replicas.');
    await streams.update(name, { num_replicas: 3 });
    const reason = new RegExp(`${name} has 3 replicas.*compare-and-set.*--replicas 1`);
    // The replicas are still choosing a leader.
    await expect(requireFitServer(connection)).rejects.toThrow(reason);
    expect(await project.run('worker')).toEqual({ code: 2, stdout: '', stderr: expect.stringMatching(reason) });
  },
);

/** The log on the first server, the lease on the second and the artifacts on the third, with one ticket done. */
async function startSpreadCluster() {
  const cluster = await startCluster();
  const { project, connection, streams } = cluster;
  await onceReady(() => streams.add({ name: 'ISSUE_FIXER_EVENTS', subjects: [subjects.events], ...on('n0') }));
  await onceReady(() => new Kvm(connection).create('issue-fixer-leases', { ttl: limits.leaseMs, ...on('n1') }));
  await onceReady(() => new Objm(connection).create('issue-fixer-artifacts', on('n2')));
  await project.fix();
  return cluster;
}

test.for(['SIGKILL', 'SIGINT'])("a backup waits for the artifacts' server, which %s has ended", async (signal) => {
  const { nodes, project } = await startSpreadCluster();
  const { events, artifacts } = await project.json('backup', project.beside('before.tgz'));

  await nodes[2].kill(signal);
  const backup = project.json('backup', project.beside('during.tgz'));
  // Long enough for the others to choose a leader, and to answer without this server.
  await Promise.race([backup, sleep(15_000)]);
  await nodes[2].start();

  expect(await backup).toMatchObject({ events, artifacts });
});

test('the service works on after each server has been stopped and started in turn', async () => {
  const { nodes, project } = await startSpreadCluster();
  await project.serve();

  for (const [n, node] of nodes.entries()) {
    await node.kill('SIGINT');
    project.write({ [`tickets/during-${n}.md`]: '# Add is wrong\n' });
    await sleep(limits.natsRequestMs);
    await node.start();
    await eventually(async () => (await project.ticket(`during-${n}`))?.outcome);
  }

  expect((await project.json('status')).tickets.map(({ outcome }) => outcome)).toEqual(Array(4).fill('declined'));
});
