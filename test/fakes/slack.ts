// A Slack incoming webhook on loopback, with Slack's bounds on blocks.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';

interface Message {
  text: string;
  blocks: { type: string; text: { type: string; text: string } }[];
}

type Fault = 'hang' | 'lose-reply' | { status: number; text?: string; headers?: Record<string, string> };

const isValid = ({ blocks }: Message) =>
  blocks.length <= 50 &&
  blocks.every(({ type, text }) => text.text && text.text.length <= (type === 'header' ? 150 : 3000));

export async function startSlack() {
  const path = `/services/T0000/B0000/made-up-${randomUUID()}`;
  const messages: Message[] = [];
  /** Each request takes the first of these, if there is one. */
  const faults: Fault[] = [];
  const server = createServer(async (request, response) => {
    const message = (await json(request).catch(() => undefined)) as Message;
    const fault = faults.shift();
    if (fault === 'hang') return;
    if (typeof fault === 'object') return response.writeHead(fault.status, fault.headers).end(fault.text);
    if (request.url !== path) return response.writeHead(404).end('no_service');
    if (!message?.blocks || !isValid(message)) return response.writeHead(400).end('invalid_payload');
    messages.push(message);
    return fault === 'lose-reply' ? response.destroy() : response.end('ok');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}${path}`;
  return { url, messages, faults, close: async () => server.close().closeAllConnections() };
}
