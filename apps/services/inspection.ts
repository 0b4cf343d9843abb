import { once } from 'node:events';
import { createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import pLimit from 'p-limit';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { workspaceLimits } from '../workspace/limits.ts';
import type { Question } from './inspector.ts';

/** Our end of the line to the inspector in a server's sandbox. */
export async function openInspection(sandbox: Sandbox, folder: string) {
  const mount = { hostPath: folder, name: 'inspection' };
  const inTurn = pLimit(1);
  let line: { socket: Socket; answers: AsyncIterator<string> } | undefined;
  const listener = createServer((socket) => {
    listener.close();
    socket.on('error', () => {});
    socket.on('data', () => socket.bytesRead > workspaceLimits.inspectionMaxBytes && socket.destroy());
    const input = createInterface({ input: socket });
    socket.on('close', () => input.close());
    line = { socket, answers: input[Symbol.asyncIterator]() };
  });
  await once(listener.unref().listen(join(folder, 'socket')), 'listening');

  /** The answer as JSON text, which is untrusted, or null if there is none. */
  async function ask(question: Question) {
    if (!line) return null;
    const { socket, answers } = line;
    const timer = setTimeout(() => socket.destroy(), workspaceLimits.inspectionMs);
    socket.write(`${JSON.stringify(question)}\n`);
    const { value } = await answers.next().catch(() => ({ value: undefined }));
    clearTimeout(timer);
    return (value as string | undefined) ?? null;
  }

  return {
    mount,
    socket: join(sandbox.pathOf(mount), 'socket'),
    ask: (question: Question) => inTurn(() => ask(question)),
    close() {
      listener.close();
      line?.socket.destroy();
    },
  };
}

export type Inspector = Pick<Awaited<ReturnType<typeof openInspection>>, 'ask'>;
