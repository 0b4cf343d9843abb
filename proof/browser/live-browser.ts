import { once } from 'node:events';
import { realpathSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { collectOutput } from '../../apps/sandbox/output.ts';
import type { Launch, Sandbox } from '../../apps/sandbox/sandbox.ts';
import { proofLimits } from '../limits.ts';
import { emptyRun } from '../runs.ts';
import type { Browser } from './browser.ts';
import { browserLaunch, insidePath } from './inside-program.ts';
import type { LiveCommand, LiveReply, LiveSettings } from './live-protocol.ts';
import { withRefusals } from './refusals.ts';

type Request = Omit<LiveSettings, 'chromium'> & Pick<Launch, 'network' | 'signal'>;

export interface LiveBrowser {
  /** Throws if the browser has ended. A command that takes too long ends it. */
  send(command: LiveCommand): Promise<LiveReply & { refused: string[] }>;
}

/** Keeps a browser open while `use` lasts. It is as confined as a spec's, and the agent's sandbox cannot reach it. */
export async function withLiveBrowser(
  sandbox: Sandbox,
  found: Browser,
  { network, signal, ...settings }: Request,
  use: (browser: LiveBrowser) => Promise<void>,
) {
  const chromium = realpathSync(found.chromium);
  const needs = browserLaunch({ chromium, ffmpeg: null }, settings.origin);
  const mount = { hostPath: await sandbox.scratch(), name: 'live' };
  const server = createServer();
  try {
    await once(server.listen(join(mount.hostPath, 'socket')), 'listening');
    const connected = once(server, 'connection') as Promise<[Socket]>;
    const program = await sandbox.start({
      command: [process.execPath, insidePath('live-page.cjs'), join(sandbox.pathOf(mount), 'socket')],
      mounts: [...needs.mounts, mount],
      env: needs.env,
      network,
      signal,
    });
    let isLate = false;
    const ended = collectOutput(program)
      .result()
      .then(({ output, exceeded }): never => {
        throw new Error(isLate ? 'The page did not answer in time.' : `The browser ended. ${exceeded ?? output}`);
      });
    ended.catch(() => {});
    try {
      const [socket] = await Promise.race([connected, ended]);
      socket.on('error', () => {});
      const lines = createInterface({ input: socket }).on('error', () => {});
      const write = (message: LiveSettings | LiveCommand) => socket.write(`${JSON.stringify(message)}\n`);
      write({ ...settings, chromium });
      await use({
        async send(command) {
          const timer = setTimeout(
            () => {
              isLate = true;
              void program.stop();
            },
            command.loads ? proofLimits.warmUpMs : proofLimits.liveCommandMs,
          );
          const answered = new Promise<string>((resolve) => lines.once('line', resolve));
          write(command);
          const reply: LiveReply = JSON.parse(await Promise.race([answered, ended]).finally(() => clearTimeout(timer)));
          const { refused } = withRefusals({ ...emptyRun(), failedLoads: reply.failedLoads }, program);
          return { ...reply, refused };
        },
      });
    } finally {
      await program.stop();
    }
  } finally {
    server.close();
    await rm(mount.hostPath, { recursive: true, force: true });
  }
}
