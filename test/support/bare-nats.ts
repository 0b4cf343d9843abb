import { once } from 'node:events';
import { connect } from 'node:net';

/** Sends the bytes that `nats request SUBJECT PAYLOAD` sends, with no client library, and gives the first reply. */
export async function natsRequest(url: string, subject: string, payload = '') {
  const { hostname, port, username: user, password: pass } = new URL(url);
  const socket = connect(Number(port), hostname);
  await once(socket, 'data');
  const hello = JSON.stringify({ verbose: false, headers: true, no_responders: true, user, pass });
  socket.write(
    `CONNECT ${hello}\r\nSUB _INBOX.bare 1\r\nPUB ${subject} _INBOX.bare ${Buffer.byteLength(payload)}\r\n${payload}\r\n`,
  );
  let received = Buffer.alloc(0);
  for await (const chunk of socket) {
    received = Buffer.concat([received, chunk]);
    const head = /(?:HMSG \S+ 1 (\d+)|MSG \S+ 1) (\d+)\r\n/.exec(received.toString('latin1'));
    const message = head && received.subarray(head.index + head[0].length).subarray(0, Number(head[2]));
    if (!head || message.length < Number(head[2])) continue;
    const body = String(message.subarray(Number(head[1] ?? 0)));
    return { headers: String(message.subarray(0, Number(head[1] ?? 0))), body: body && JSON.parse(body) };
  }
  throw new Error(`The server hung up: ${received}`);
}
