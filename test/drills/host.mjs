// Keeps a network namespace alive until its stdin closes, and offers the test's own servers on its loopback.
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';

const [sockets, ...ports] = process.argv.slice(2);
const relay = (port) =>
  createServer((client) => pipeline(client, connect(join(sockets, port)), client, () => {})).listen(port, '127.0.0.1');

await Promise.all(ports.map((port) => once(relay(port), 'listening')));
console.log('ready');
process.stdin.on('close', () => process.exit()).resume();
