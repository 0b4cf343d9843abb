import { once } from 'node:events';
import { createServer } from 'node:net';
import { createInterface } from 'node:readline';

async function phaseOn(socket) {
  const lines = createInterface({ input: socket }).on('error', () => {});
  const ended = new Promise((resolve) => socket.on('error', () => {}).on('close', resolve));
  const [greeting] = await once(lines, 'line');
  const calls = [];
  const send = (message) => socket.write(`${JSON.stringify(message)}\n`);
  lines.on('line', (line) => {
    const { call, value, error } = JSON.parse(line);
    if (error) calls[call].reject(new Error(error));
    else calls[call]?.resolve(value);
  });
  const ask = (action, argument) =>
    new Promise((resolve, reject) => {
      send({ call: calls.push({ resolve, reject }) - 1, action, argument });
      ended.then(() => reject(new Error('This phase has ended.')));
    });

  return {
    ...JSON.parse(greeting),
    ended,
    /** Gives `status`, and `printed` in base64. */
    sh: (script) => ask('sh', script),
    /** A file of the sandbox, in base64. */
    read: (path) => ask('read', path),
    /** The files of the output folder by name, in base64. */
    outputs: () => ask('outputs'),
    finish: () => send({ action: 'finish' }),
    abandon: () => socket.destroy(),
  };
}

/** Where relays call in. `onPhase` gets each one's `ticket`, `name`, `round` and `prompt`, and the ways to act in it. */
export async function openSwitchboard(onPhase) {
  const server = createServer((socket) => phaseOn(socket).then(onPhase, () => socket.destroy()));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { port: server.address().port, close: () => server.close() };
}
