import { mkdir, rename, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { PlaywrightTestConfig } from '@playwright/test';
import type { Files } from '../../lib/files.ts';
import type { SuiteOptions } from '../suite/protocol.ts';
import { originArguments } from './inside/launch.ts';
import { insidePath } from './inside-program.ts';
import { listedTitle, type RunSettings, settingsFile, specFileName, suiteFolder, uploadsFolder } from './protocol.ts';

export interface RunFiles {
  /** Source files by name. The one named `specFileName` is run. */
  sources: Record<string, string | Buffer>;
  /** What the spec finds in its working directory, by relative path. */
  uploads?: Files;
  suite?: SuiteOptions;
}

/** The headless shell cannot ask for a camera, and refuses one even to a spec that has granted the permission. */
const mediaArguments = (spec: string) =>
  /['"](camera|microphone)['"]/.test(spec) ? ['--use-fake-ui-for-media-stream'] : [];

/** Timeouts are the suite's, or else Playwright's defaults, as they will be for a reviewer who runs the spec. */
const configFor = (chromium: string, origin: string, { sources, suite }: RunFiles): PlaywrightTestConfig => ({
  timeout: suite?.timeout,
  expect: suite?.expect,
  testDir: 'spec',
  testMatch: 'entry.cjs',
  tsconfig: 'tsconfig.json',
  build: { external: ['**/*.cjs'] },
  workers: 1,
  maxFailures: 1,
  forbidOnly: true,
  captureGitInfo: { commit: false, diff: false },
  reporter: [['./node_modules/reporter.cjs']],
  use: {
    ...suite?.use,
    baseURL: origin + (suite?.basePath ?? ''),
    ignoreHTTPSErrors: origin.startsWith('https:'),
    browserName: 'chromium',
    launchOptions: {
      executablePath: chromium,
      args: [...originArguments(origin), ...mediaArguments(`${sources[specFileName]} ${JSON.stringify(suite?.use)}`)],
    },
  },
});

/** The repository's own modules get all of Playwright, and their `test` builds on ours. */
const forSuite = `const ours = require(${JSON.stringify(insidePath('fixtures.cjs'))});
const test = ours.test.extend({});
module.exports = Object.assign(test, { ...require('playwright/test'), ...test, ...ours });`;

const isWorker = 'process.env.TEST_WORKER_INDEX !== undefined';

/** The worker loads its compiler while it waits, and then takes the settings that came with the spec. */
const configFile = (early: PlaywrightTestConfig) => `module.exports = ${JSON.stringify(early)};
delete process.env.PW_DISABLE_TS_ESM;
if (${isWorker}) {
  require('./load-compiler.ts');
  const { keepSpecLines, waitForSpec } = require(${JSON.stringify(insidePath('wait-for-spec.cjs'))});
  keepSpecLines();
  waitForSpec();
  module.exports = require('./config.json');
}`;

const entryFile = `const { test, reportTestCount } = require('@playwright/test');
if (${isWorker}) {
  require('./${specFileName}');
  reportTestCount();
} else test('${listedTitle}', () => {});`;

async function writeFiles(folder: string, files: RunFiles['sources'] = {}) {
  await mkdir(folder, { recursive: true });
  for (const [path, content] of Object.entries(files)) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), content);
  }
}

/** Lays out a Playwright project, still without its spec, whose `@playwright/test` is the real one with our fixtures. */
export function writeProject(folder: string, chromium: string, origin: string) {
  const standFor = (file: string) => `module.exports = require(${JSON.stringify(insidePath(file))});`;
  return writeFiles(folder, {
    'package.json': '{}',
    'tsconfig.json': '{}',
    'load-compiler.ts': 'export const isLoaded: boolean = true;',
    'playwright.config.js': configFile(configFor(chromium, origin, { sources: {} })),
    'node_modules/reporter.cjs': standFor('reporter.cjs'),
    'spec/entry.cjs': entryFile,
    'spec/node_modules/@playwright/test/index.js': standFor('fixtures.cjs'),
    [`spec/${suiteFolder}/node_modules/@playwright/test/index.js`]: forSuite,
  });
}

export async function writeSpec(folder: string, chromium: string, origin: string, files: RunFiles) {
  await writeFiles(join(folder, 'spec'), files.sources);
  await writeFiles(join(folder, uploadsFolder), files.uploads);
  await writeFiles(folder, { 'config.json': JSON.stringify(configFor(chromium, origin, files)) });
}

/** Lets the run begin. The file appears whole, since the run is waiting to read it. */
export async function writeSettings(folder: string, settings: RunSettings) {
  const path = join(folder, settingsFile);
  await writeFile(`${path}.new`, JSON.stringify(settings), { mode: 0o600 });
  await rename(`${path}.new`, path);
}
