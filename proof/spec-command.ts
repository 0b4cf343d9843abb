import { once } from 'node:events';
import { copyFile, mkdir, rm, writeFile } from 'node:fs/promises';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { finished } from 'node:stream/promises';
import pLimit from 'p-limit';
import { z } from 'zod';
import type { Sandbox } from '../apps/sandbox/sandbox.ts';
import { patchScript } from '../apps/workspace/patch-script.ts';
import { messageOf } from '../lib/errors.ts';
import { packagePath } from '../lib/package.ts';
import { shellWord } from '../lib/text.ts';
import { anticipateAgent } from './anticipate.ts';
import { proofLimits } from './limits.ts';
import type { SpecCommand, SpecCommandOptions } from './prover.ts';
import { joinParts, section } from './report.ts';
import type { ProofDeps } from './running-app.ts';
import { runOnce } from './single-run.ts';

const bytes = z.string().transform((base64) => Buffer.from(base64, 'base64'));
const callSchema = z.object({ spec: bytes, patch: bytes, onBase: z.boolean() });

async function readCall(request: IncomingMessage) {
  const timer = setTimeout(() => request.destroy(), proofLimits.specCommandSendMs);
  try {
    // Node reads no further than the declared length.
    const fits = Number(request.headers['content-length']) <= proofLimits.specCommandBytesMax;
    if (fits) return callSchema.parse(await json(request));
    // Hanging up on a caller that is still sending would give it a broken pipe instead of the reason.
    await finished(request.resume());
    throw new Error('The spec and the changes are too large. Remove large and generated files.');
  } finally {
    clearTimeout(timer);
  }
}

async function install(folder: string, inside: string, sendsPatch: boolean) {
  await mkdir(join(folder, 'bin'));
  const launcher = `#!/bin/sh\nexec ${shellWord(process.execPath)} ${shellWord(join(inside, 'run-spec.mjs'))} "$@"\n`;
  await Promise.all([
    copyFile(packagePath('dist', 'proof', 'browser', 'inside', 'run-spec.js'), join(folder, 'run-spec.mjs')),
    writeFile(join(folder, 'bin', 'run-spec'), launcher, { mode: 0o755 }),
    sendsPatch && writeFile(join(folder, 'patch.sh'), patchScript),
  ]);
}

/** The agent sees the folder read-only, so all that reaches us from it is a request on the socket. */
export async function offerSpecCommand(
  sandbox: Sandbox,
  deps: ProofDeps,
  options: SpecCommandOptions,
): Promise<SpecCommand> {
  const { base, candidate = base, commitFor } = options;
  const mount = { hostPath: await sandbox.scratch(), name: 'run-spec' };
  const inside = sandbox.pathOf(mount);
  await install(mount.hostPath, inside, commitFor !== undefined);
  const oneAtATime = pLimit(1);
  const disposal = new AbortController();
  const phase = { ...options, signal: AbortSignal.any([options.signal, disposal.signal]) };
  let calls = 0;
  anticipateAgent(deps, phase);

  async function answer(request: IncomingMessage, signal: AbortSignal) {
    signal.throwIfAborted();
    calls++;
    const { spec, patch, onBase } = await readCall(request);
    if (calls > proofLimits.specCommandRunsMax) {
      throw new Error(`A phase may run ${proofLimits.specCommandRunsMax} specs, and has. Finish with what you know.`);
    }
    const changed = commitFor && patch.length > 0 && !onBase ? await commitFor(patch) : candidate;
    const commit = onBase ? base : changed;
    const { passed, parts, pictures, lastRun } = await runOnce(deps, { ...options, signal }, commit, spec);
    anticipateAgent(deps, phase, lastRun);
    const paths: string[] = [];
    for (const [index, [name, picture]] of pictures.entries()) {
      const file = `run${calls}-${index + 1}-${name.replace(/[^\w.-]/g, '_').slice(-proofLimits.pictureNameCharsMax)}`;
      await writeFile(join(mount.hostPath, file), picture);
      paths.push(join(inside, file));
    }
    const side = commit === base ? 'On the unmodified code:' : 'On the changed code:';
    return { passed, text: joinParts([side, ...parts, section('Screenshots', paths)]) };
  }

  async function serve(request: IncomingMessage, response: ServerResponse) {
    const caller = new AbortController();
    response.once('close', () => caller.abort());
    const signal = AbortSignal.any([phase.signal, caller.signal]);
    const { passed, text } = await oneAtATime(() => answer(request, signal)).catch((error) => ({
      passed: false,
      text: `The spec was not run. ${messageOf(error)}\n`,
    }));
    response.writeHead(passed ? 200 : 422, { connection: 'close' }).end(text);
  }

  // A waiting request is not read until its turn, which may be later than Node's own timeout.
  const server = createServer({ requestTimeout: 0 }, serve);
  server.maxConnections = proofLimits.specCommandWaitingMax;
  server.maxRequestsPerSocket = 1;
  await once(server.listen(join(mount.hostPath, 'socket')), 'listening');

  return {
    mounts: [mount],
    binFolder: join(inside, 'bin'),
    async dispose() {
      disposal.abort();
      server.close().closeAllConnections();
      await oneAtATime(() => rm(mount.hostPath, { recursive: true, force: true }));
    },
  };
}
