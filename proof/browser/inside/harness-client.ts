// How an agent's commands reach the harness. Each is copied to its sandbox as one file, and imports only from Node.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { type IncomingMessage, request } from 'node:http';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';

const beside = (name: string) => fileURLToPath(new URL(name, import.meta.url));

/** The working copy's changes in base64, where the phase runs those. */
export const readPatch = () =>
  existsSync(beside('patch.sh'))
    ? execFileSync('/bin/sh', [beside('patch.sh')], { encoding: 'base64', maxBuffer: Infinity, stdio: 'pipe' })
    : '';

export async function ask<Answer>(path: string, body: object): Promise<Answer> {
  const call = request({ socketPath: beside('socket'), method: 'POST', path });
  call.end(JSON.stringify(body));
  const [response] = (await once(call, 'response')) as [IncomingMessage];
  return JSON.parse(await text(response));
}
