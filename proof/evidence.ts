import { type Files, isTrace, isVideo, jsonFile } from '../lib/files.ts';
import { isDistinctive } from '../lib/secret-values.ts';
import { type Secrets, scrubberOf } from '../lib/secrets.ts';
import type { Recording, RunReport } from './browser/protocol.ts';
import { createHider, hideIn } from './browser/secrets.ts';
import { type Video, videoFiles } from './browser/video.ts';
import { functionParts, joinParts } from './report.ts';
import type { SpecRun } from './runs.ts';
import { cleanTrace, hideInTrace } from './trace.ts';

/** What one run on each side records for people and models. The others only have to be judged. */
export const fullRecording: Recording[] = ['picture', 'steps', 'video', 'trace'];

/** A run and what it recorded, with no secret in them. */
export interface RunResult {
  run: SpecRun;
  /** Taken at the assertion where the run records that, and otherwise at the end. */
  picture?: Buffer;
  /** The page once it had settled after the test. */
  lastPicture?: Buffer;
  /** One for each top-level step, as it ended. */
  stepPictures?: (Buffer | undefined)[];
  video?: Video;
  trace?: Buffer;
  saved: [name: string, picture: Buffer][];
  /** A first try, which the dev server disturbed. */
  discarded?: SpecRun;
}

const decode = (base64: string) => Buffer.from(base64, 'base64');
const decodeAny = (base64?: string | null) => (base64 ? decode(base64) : undefined);

export function toRunResult(report: RunReport, secrets?: string[]): RunResult {
  return {
    run: report.run,
    picture: decodeAny(report.assertionPicture ?? report.picture),
    lastPicture: decodeAny(report.picture),
    stepPictures: report.stepPictures?.map(decodeAny),
    video: report.video,
    trace: report.trace ? cleanTrace(decode(report.trace), secrets) : undefined,
    saved: report.saved.map(([name, each]) => [name, decode(each)]),
  };
}

/** Text can be hidden, but pixels cannot. */
export const showsSecret = (text: string, secrets: string[]) =>
  createHider(secrets.filter(isDistinctive))(text) !== text;

/** Takes the session's secrets, those that the run added included, out of its report. */
export function withoutSecrets(report: RunReport, secrets: string[]): RunResult {
  const run = hideIn(report.run, createHider(secrets));
  const shown = [report.run.snapshot, ...(report.shown ?? [])].join('\n');
  if (!showsSecret(shown, secrets)) return toRunResult({ ...report, run }, secrets);
  const notice = 'harness: the page shows a secret, so its pictures are withheld';
  return { run: { ...run, console: [...run.console, notice] }, saved: [] };
}

/** The top-level steps of a run, with their pictures. */
export const picturedSteps = ({ run, stepPictures = [] }: RunResult) =>
  run.steps
    .filter(({ category }) => category === 'test.step')
    .map((step, index) => ({ step, picture: stepPictures[index] }));

/** What a run recorded, under the names that it has among a proof's files. */
export function evidenceFiles(side: 'before' | 'after', result?: RunResult): Partial<Files> {
  if (!result) return {};
  const steps = picturedSteps(result).map((each, index) => ({ ...each, name: `${side}-step-${index + 1}.png` }));
  const listed = steps.map(({ step: { title, durationMs, error }, picture, name }) => ({
    title,
    durationMs,
    failed: error !== null,
    picture: picture ? name : null,
  }));
  const functions = functionParts(result.run);
  return {
    [`${side}.png`]: result.picture,
    ...videoFiles(side, result.video),
    [`${side}-trace.zip`]: result.trace,
    [`${side}-steps.json`]: steps.some(({ picture }) => picture) ? jsonFile(listed) : undefined,
    ...Object.fromEntries(steps.map(({ name, picture }) => [name, picture])),
    'functions.txt': functions.length > 0 ? Buffer.from(joinParts(functions)) : undefined,
  };
}

/** Takes the values of the team's secret variables out of each file that holds text. */
export function scrubFiles(files: Files, secrets: Secrets): Files {
  const scrub = scrubberOf(secrets);
  const scrubFile = (name: string, content: Buffer) => {
    if (isTrace(name)) return hideInTrace(content, scrub);
    return isVideo(name) || name.endsWith('.png') ? content : Buffer.from(scrub(String(content)));
  };
  return Object.fromEntries(Object.entries(files).map(([name, content]) => [name, scrubFile(name, content)]));
}
