import type { Files } from '../lib/files.ts';
import { isDistinctive } from '../lib/secret-values.ts';
import type { Recording, RunReport } from './browser/protocol.ts';
import { createHider, hideIn } from './browser/secrets.ts';
import type { SpecRun } from './runs.ts';

/** What one run on each side records for people and models. The others only have to be judged. */
export const fullRecording: Recording[] = ['pictures', 'video', 'trace'];

/** A run and what it recorded, with no secret in them. */
export interface RunResult {
  run: SpecRun;
  picture?: Buffer;
  video?: Buffer;
  saved: [name: string, picture: Buffer][];
  /** A first try, which the dev server disturbed. */
  discarded?: SpecRun;
}

export function toRunResult({ run, picture, video, saved }: RunReport): RunResult {
  const decode = (base64: string) => Buffer.from(base64, 'base64');
  return {
    run,
    picture: picture ? decode(picture) : undefined,
    video: video ? decode(video) : undefined,
    saved: saved.map(([name, each]) => [name, decode(each)]),
  };
}

/** Takes the session's secrets, those that the run added included, out of its report. */
export function withoutSecrets(report: RunReport, secrets: string[]): RunResult {
  const run = hideIn(report.run, createHider(secrets));
  const { snapshot } = report.run;
  if (createHider(secrets.filter(isDistinctive))(snapshot) === snapshot) return toRunResult({ ...report, run });
  // Text can be hidden, but pixels cannot.
  const notice = 'harness: the page shows a secret, so its pictures are withheld';
  return { run: { ...run, console: [...run.console, notice] }, saved: [] };
}

/** What a run recorded, under the names that it has among a proof's files. */
export function evidenceFiles(side: 'before' | 'after', result?: RunResult): Partial<Files> {
  return { [`${side}.png`]: result?.picture, [`${side}.webm`]: result?.video };
}
