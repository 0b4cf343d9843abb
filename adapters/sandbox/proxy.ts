import { createServer, type IncomingMessage, request, type ServerResponse } from 'node:http';
import { connect, type Socket } from 'node:net';
import { type Duplex, pipeline } from 'node:stream';
import { type Destination, destinationOf, isListed } from './hosts.ts';

export const dial = ({ host, port }: Destination) =>
  connect({ host, port, allowHalfOpen: true, noDelay: true, autoSelectFamily: true });

export function splice(client: Duplex, server: Socket) {
  client.on('error', () => server.destroy()).on('close', () => server.destroySoon());
  server.on('error', () => client.destroy());
  client.pipe(server).pipe(client);
}

const parsed = (url: string) => (URL.canParse(url) ? new URL(url) : null);
const unlisted = (target = '') => `The sandbox refused ${target}: its host is not listed in the configuration.\n`;

/** An HTTP proxy that reaches only `hosts`. */
export function createProxy(hosts: string[]) {
  function forward(incoming: IncomingMessage, response: ServerResponse) {
    const url = parsed(incoming.url ?? '');
    if (url?.protocol !== 'http:' || !isListed(hosts, destinationOf(url))) {
      return void response.writeHead(403).end(unlisted(incoming.url));
    }
    const outgoing = request(url, { method: incoming.method, headers: incoming.headers, agent: false }, (answer) => {
      response.writeHead(answer.statusCode ?? 502, answer.rawHeaders);
      pipeline(answer, response, () => {});
    });
    outgoing.on('error', () => response.destroy());
    response.on('close', () => outgoing.destroy());
    incoming.pipe(outgoing);
  }

  function tunnel(incoming: IncomingMessage, client: Duplex, head: Buffer) {
    client.on('error', () => {});
    const url = parsed(`https://${incoming.url}`);
    if (!url || !isListed(hosts, destinationOf(url))) {
      return void client.end(`HTTP/1.1 403 Forbidden\r\n\r\n${unlisted(incoming.url)}`);
    }
    const server = dial(destinationOf(url));
    server.once('connect', () => client.write('HTTP/1.1 200 OK\r\n\r\n')).write(head);
    splice(client, server);
  }

  return createServer(forward).on('connect', tunnel);
}
