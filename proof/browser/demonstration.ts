import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { collectOutput } from '../../apps/sandbox/output.ts';
import type { Launch, Mount, Sandbox } from '../../apps/sandbox/sandbox.ts';
import { UsageError } from '../../lib/errors.ts';
import type { Browser } from './browser.ts';
import { browserLaunch, insidePath } from './inside-program.ts';
import type { Session } from './protocol.ts';
import type { Video } from './video.ts';

export interface RecordingRequest {
  browser: { chromium: string; ffmpeg: string };
  origin: string;
  route: string;
  timeZone: string;
  session?: Session;
}

export interface Recording {
  inputs: { timeMs: number; what: string }[];
  video?: Video;
}

/** What a confined program needs to open a window on the person's X display. Wayland desktops have one too. */
export function displayOf({ DISPLAY = '', XAUTHORITY }: NodeJS.ProcessEnv): {
  mounts: Mount[];
  env: Record<string, string>;
} {
  if (process.platform === 'darwin') return { mounts: [], env: {} };
  const socket = `/tmp/.X11-unix/X${/^(?:unix)?:(\d+)/.exec(DISPLAY)?.[1]}`;
  if (!existsSync(socket)) {
    throw new UsageError(
      'There is no local display to open a window on. Run this on a desktop, or add a screen recording to the ticket.',
    );
  }
  const authority = XAUTHORITY ?? join(homedir(), '.Xauthority');
  const cookies = existsSync(authority) ? [authority] : [];
  return { mounts: [socket, ...cookies].map((hostPath) => ({ hostPath })), env: { DISPLAY, XAUTHORITY: authority } };
}

interface Request extends Pick<RecordingRequest, 'origin' | 'route' | 'session'>, Pick<Launch, 'network' | 'signal'> {
  onOpen(): void;
}

/** Opens the app in a window, and resolves once the person has closed it. The page is as confined as a spec's. */
export async function showApp(
  sandbox: Sandbox,
  found: Browser,
  { network, signal, onOpen, ...place }: Request,
): Promise<Recording> {
  if (!found.ffmpeg) throw new UsageError('ffmpeg is not on PATH, so nothing could be recorded. Install it.');
  const browser = { chromium: realpathSync(found.chromium), ffmpeg: realpathSync(found.ffmpeg) };
  const [inside, display] = [browserLaunch(browser, place.origin), displayOf(process.env)];
  const request: RecordingRequest = { ...place, browser, timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone };
  const program = await sandbox.start({
    command: [process.execPath, insidePath('demonstration.js')],
    mounts: [...inside.mounts, ...display.mounts],
    env: { ...inside.env, ...display.env },
    stdin: JSON.stringify(request),
    network,
    signal,
  });
  const complaints = collectOutput(program, [program.stderr]);
  program.stdout.once('readable', () => program.stdout.readableLength > 0 && onOpen());
  const [report, { exitCode, output }] = await Promise.all([text(program.stdout), complaints.result()]);
  signal?.throwIfAborted();
  if (exitCode !== 0)
    throw new Error(`The browser ${found.chromium} did not open a window. Its last output:\n${output}`);
  return JSON.parse(report);
}
