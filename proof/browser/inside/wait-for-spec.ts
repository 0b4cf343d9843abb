// Loaded by Playwright's configuration, in its worker alone.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { proofLimits } from '../../limits.ts';
import { milestones, runFolderVariable, settingsFile } from '../protocol.ts';

export { keepSpecLines } from './spec-lines.ts';

/** Playwright needs its configuration as soon as the file has been loaded, so this wait has to block. */
export function waitForSpec() {
  process.stdout.write(milestones.ready);
  const settings = join(process.env[runFolderVariable] ?? '', settingsFile);
  const never = new Int32Array(new SharedArrayBuffer(4));
  while (!existsSync(settings)) Atomics.wait(never, 0, 0, proofLimits.specPollMs);
}
