// What passes between the harness and the programs in `inside/`.

import type { BrowserContext } from '@playwright/test';
import type { Observations, SpecRun } from '../runs.ts';
import type { Video } from './video.ts';

export const specFileName = 'repro.spec.ts';

/** Names the read-only folder that holds the spec, `uploadsFolder` and, once the run may begin, `settingsFile`. */
export const runFolderVariable = 'ISSUE_FIXER_RUN';
export const settingsFile = 'settings.json';
export const uploadsFolder = 'uploads';
/** Beside the spec. It holds what the spec imports of the repository, laid out as it is there. */
export const suiteFolder = 'suite';

/** The attachment in which the fixtures hand their `Capture` to the reporter. */
export const captureAttachment = 'issue-fixer-capture';

/** What a browser holds for a signed-in user. */
export interface Session {
  storageState: Awaited<ReturnType<BrowserContext['storageState']>>;
  sessionStorage: Record<string, string>;
}

/**
 * What a run records beyond what it is judged by. Each costs time. `picture` is one at the assertion. `steps` adds to
 * that a picture of each step, the assertions' values and the errors' stacks, and `functions` adds to those in turn.
 */
export type Recording = 'picture' | 'steps' | 'functions' | 'video' | 'trace';

export const credentialHeader = /cookie|authorization|token|api-?key/i;

/** A spec never sees these, so it cannot tell its side or which run it is. */
export interface RunSettings {
  origin: string;
  records: Recording[];
  /** As `line:column`, the assertion to take the picture at if none fails. */
  pictureAt?: string;
  /** Timing may decide this run, so recording must not hold the spec up. */
  quiet?: boolean;
  /** Without it there is no video. */
  ffmpeg: string | null;
  /** The session to start with. Where there is one, even an empty one, the session at the end is reported. */
  session?: Session;
  /** Routes to load before the test's clock starts, so that the dev server has compiled them. */
  warmUp: string[];
  /** Whether to give up before the test if the server is still outdated after those, since another can be had. */
  stopsIfOutdated?: boolean;
  /** How long to leave the page open after the test, before its content is read. */
  lingerMs: number;
}

/** Files are in base64. */
export interface Evidence {
  /** The page once it had settled after the test. */
  picture?: string;
  assertionPicture?: string;
  /** One for each top-level step. */
  stepPictures?: (string | null)[];
  /** Where there is a session, the text that those two kinds of picture show. */
  shown?: string[];
  /** Playwright's, with every secret still in it. */
  trace?: string;
  /** The PNG files that the spec itself saved, by name. */
  saved: [name: string, picture: string][];
  video?: Video;
  session?: Session;
  /** Values of the cookie and authorization headers that the page sent. */
  credentials: string[];
}

export interface AssertionValues {
  /** As `line:column`. */
  place: string;
  text: string;
}

export type Capture = Evidence & { observations: Observations; values?: AssertionValues[] };
export type RunReport = Evidence & { run: SpecRun };

/**
 * `ready`: Playwright is up, and waits for the spec and the settings. `warm`: the test's clock is about to start.
 * `outdated`: it will not, because the dev server asks for code that it no longer has.
 */
export const milestones = {
  ready: 'issue-fixer: ready\n',
  warm: 'issue-fixer: warm\n',
  outdated: 'issue-fixer: outdated\n',
};

/** The title of every run's test. */
export const listedTitle = 'spec';

/** Starts the line in which the worker says how many tests the spec declares. */
export const testCountPrefix = 'issue-fixer: tests ';

/** One line of the reporter's output. The report is the last. */
export type Progress = { reached: keyof typeof milestones } | { step: string } | { report: RunReport };

/** What the harness answers to an agent's `run-spec` or `browser`. */
export interface CommandAnswer {
  ok: boolean;
  text: string;
  /** The path of the screenshot that was asked for. */
  picture?: string;
  /** The call must be made again, with the working copy's changes. */
  needsPatch?: boolean;
}
