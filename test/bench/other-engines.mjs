// Prints how many tickets of 22 instant steps a second another engine finishes. Each step is recorded before and after.
import { fileURLToPath } from 'node:url';

const [engine, port, tickets, inFlight] = process.argv
  .slice(2)
  .map((word, index) => (index === 0 ? word : Number(word)));
const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const name = `bench-${Date.now()}`;

async function bullmq() {
  const { Queue, Worker } = await import('bullmq');
  const connection = { host: '127.0.0.1', port };
  const queue = new Queue(name, { connection });
  const work = async (job) => {
    for (let step = 0; step < 22; step++)
      for (const state of ['started', 'completed']) await job.updateData({ step, state });
  };
  const worker = new Worker(name, work, { connection, concurrency: inFlight });
  return (count) =>
    new Promise((resolve) => {
      let left = count;
      worker.on('completed', () => --left === 0 && resolve());
      queue.addBulk(many(count, () => ({ name, data: {} })));
    });
}

async function temporal() {
  const [{ Client, Connection }, { NativeConnection, Worker }] = [
    await import('@temporalio/client'),
    await import('@temporalio/worker'),
  ];
  const address = `127.0.0.1:${port}`;
  const worker = await Worker.create({
    connection: await NativeConnection.connect({ address }),
    taskQueue: name,
    workflowsPath: fileURLToPath(new URL('workflow.js', import.meta.url)),
    activities: { step: async (index) => index },
    maxConcurrentWorkflowTaskExecutions: inFlight,
  });
  void worker.run();
  const client = new Client({ connection: await Connection.connect({ address }) });
  const execute = () => client.workflow.execute('ticket', { taskQueue: name, workflowId: crypto.randomUUID() });
  return (count) => Promise.all(many(count, execute));
}

const finish = await { bullmq, temporal }[engine]();
await finish(Math.ceil(tickets / 10));
const startedAt = performance.now();
await finish(tickets);
console.log((tickets * 1000) / (performance.now() - startedAt));
process.exit(0);
