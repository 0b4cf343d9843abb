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
import { shellWord } from '../lib/text.ts';
import { anticipateAgent } from './anticipate.ts';
import type { Browser } from './browser/browser.ts';
import { insidePath } from './browser/inside-program.ts';
import type { CommandAnswer } from './browser/protocol.ts';
import { proofLimits } from './limits.ts';
import { createLivePage } from './live-page.ts';
import type { SpecCommand, SpecCommandOptions } from './prover.ts';
import { joinParts, section } from './report.ts';
import type { ProofDeps } from './running-app.ts';
import { runOnce } from './single-run.ts';

const bytes = z.string().transform((base64) => Buffer.from(base64, 'base64'));
const files = z.array(z.tuple([z.string(), z.string()]));
const target = z.object({ patch: bytes.optional(), onBase: z.boolean() });
const specsCall = target.extend({ specs: z.array(z.tuple([z.string(), bytes])), listsFunctions: z.boolean() });
const browserCall = target.extend({ args: z.array(z.string()), uploads: files });

async function readCall(request: IncomingMessage) {
  const timer = setTimeout(() => request.destroy(), proofLimits.specCommandSendMs);
  try {
    // Node reads no further than the declared length.
    const fits = Number(request.headers['content-length']) <= proofLimits.specCommandBytesMax;
    if (fits) return await json(request);
    // Hanging up on a caller that is still sending would give it a broken pipe instead of the reason.
    await finished(request.resume());
    throw new Error('The files and the changes are too large. Remove large and generated files.');
  } finally {
    clearTimeout(timer);
  }
}

async function install(folder: string, inside: string, sendsPatch: boolean) {
  await mkdir(join(folder, 'bin'));
  for (const name of ['run-spec', 'browser']) {
    const launcher = `#!/bin/sh\nexec ${shellWord(process.execPath)} ${shellWord(join(inside, `${name}.mjs`))} "$@"\n`;
    await copyFile(insidePath(`${name}.js`), join(folder, `${name}.mjs`));
    await writeFile(join(folder, 'bin', name), launcher, { mode: 0o755 });
  }
  if (sendsPatch) await writeFile(join(folder, 'patch.sh'), patchScript);
}

/** The agent sees the folder read-only, so all that reaches us from it is a request on the socket. */
export async function offerSpecCommand(
  tools: { sandbox: Sandbox; browser: Browser; deps: ProofDeps },
  options: SpecCommandOptions,
): Promise<SpecCommand> {
  const { sandbox, deps } = tools;
  const { base, candidate = base, commitFor } = options;
  const mount = { hostPath: await sandbox.scratch(), name: 'run-spec' };
  const inside = sandbox.pathOf(mount);
  await install(mount.hostPath, inside, commitFor !== undefined);
  const oneAtATime = pLimit(1);
  const disposal = new AbortController();
  const phase = { ...options, signal: AbortSignal.any([options.signal, disposal.signal]) };
  const prefix = { host: join(mount.hostPath, 'browser-'), inside: join(inside, 'browser-') };
  const livePage = createLivePage(tools, phase, prefix);
  let [runs, browserCalls] = [0, 0];
  anticipateAgent(deps, phase);

  const commitOf = async (patch?: Buffer) => (commitFor && patch?.length ? commitFor(patch) : candidate);

  async function runSpec(commit: string, spec: Buffer, listsFunctions: boolean, signal: AbortSignal) {
    if (++runs > proofLimits.specCommandRunsMax) {
      const why = `A phase may run ${proofLimits.specCommandRunsMax} specs, and has. Finish with what you know.`;
      return { passed: false, parts: [`The spec was not run. ${why}`] };
    }
    const { passed, parts, pictures, lastRun } = await runOnce(
      deps,
      { ...options, signal },
      commit,
      spec,
      listsFunctions,
    );
    anticipateAgent(deps, phase, lastRun);
    const paths: string[] = [];
    for (const [index, [name, picture]] of pictures.entries()) {
      const file = `run${runs}-${index + 1}-${name.replace(/[^\w.-]/g, '_').slice(-proofLimits.pictureNameCharsMax)}`;
      await writeFile(join(mount.hostPath, file), picture);
      paths.push(join(inside, file));
    }
    return { passed, parts: [...parts, section('Screenshots', paths)] };
  }

  async function runSpecs(call: unknown, signal: AbortSignal): Promise<CommandAnswer> {
    const { specs, patch, onBase, listsFunctions } = specsCall.parse(call);
    if (specs.length > proofLimits.specCommandFilesMax) {
      throw new Error(`Give at most ${proofLimits.specCommandFilesMax} files at a time, not ${specs.length}.`);
    }
    const commit = onBase ? base : await commitOf(patch);
    await livePage.makeWayFor(commit, [options.app, ...(options.otherApps ?? [])]);
    const parts = [commit === base ? 'On the unmodified code:' : 'On the changed code:'];
    const others: string[] = [];
    for (const [file, spec] of specs) {
      const account = await runSpec(commit, spec, listsFunctions, signal);
      parts.push(specs.length > 1 ? `# ${file}` : '', ...account.parts);
      if (!account.passed) others.push(file);
    }
    const summary = `# ${specs.length - others.length} of ${specs.length} passed${others.map((file) => `\nNot passed: ${file}`).join('')}`;
    return { ok: others.length === 0, text: joinParts([...parts, specs.length > 1 ? summary : '']) };
  }

  function runBrowser(call: unknown) {
    const { patch, ...command } = browserCall.parse(call);
    if (++browserCalls > proofLimits.liveCommandsMax) {
      throw new Error(`A phase may call it ${proofLimits.liveCommandsMax} times, and has. Finish with what you know.`);
    }
    return livePage.run({ ...command, findCommit: async () => (commitFor && !patch ? undefined : commitOf(patch)) });
  }

  async function serve(request: IncomingMessage, response: ServerResponse) {
    const caller = new AbortController();
    response.once('close', () => caller.abort());
    const signal = AbortSignal.any([phase.signal, caller.signal]);
    const isBrowser = request.url === '/browser';
    const answer = await oneAtATime(async () => {
      signal.throwIfAborted();
      return (isBrowser ? runBrowser : runSpecs)(await readCall(request), signal);
    }).catch((error) => ({
      ok: false,
      text: `The ${isBrowser ? 'command' : 'spec'} was not run. ${messageOf(error)}\n`,
    }));
    response.writeHead(200, { connection: 'close' }).end(JSON.stringify(answer));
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
      await oneAtATime(livePage.close);
      await rm(mount.hostPath, { recursive: true, force: true });
    },
  };
}
