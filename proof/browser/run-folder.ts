import { mkdir, rename, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { PlaywrightTestConfig } from '@playwright/test';
import type { Files } from '../../lib/files.ts';
import type { SuiteOptions } from '../suite/protocol.ts';
import { originArguments } from './inside/launch.ts';
import { insidePath } from './inside-program.ts';
import { type RunSettings, settingsFile, specFileName, suiteFolder, uploadsFolder } from './protocol.ts';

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
  testMatch: specFileName,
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

/** Lays out a Playwright project in which the spec's `@playwright/test` is the real one, extended by our fixtures. */
export async function writeProject(folder: string, chromium: string, origin: string, given: RunFiles) {
  const { sources, uploads } = given;
  const within = (name: string, files = {}) =>
    Object.entries<string | Buffer>(files).map(([path, content]) => [join(name, path), content] as const);
  const standFor = (file: string) => `module.exports = require(${JSON.stringify(insidePath(file))});`;
  const files = [
    ...within('spec', { ...sources, 'node_modules/@playwright/test/index.js': standFor('fixtures.cjs') }),
    ...within(`spec/${suiteFolder}`, { 'node_modules/@playwright/test/index.js': forSuite }),
    ...within(uploadsFolder, uploads),
    ...within('.', {
      'package.json': '{}',
      'tsconfig.json': '{}',
      'node_modules/reporter.cjs': standFor('reporter.cjs'),
      'playwright.config.js': `module.exports = ${JSON.stringify(configFor(chromium, origin, given))};`,
    }),
  ];
  await mkdir(join(folder, uploadsFolder));
  for (const [path, content] of files) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), content);
  }
}

/** Lets the run begin. The file appears whole, since the run is waiting to read it. */
export async function writeSettings(folder: string, settings: RunSettings) {
  const path = join(folder, settingsFile);
  await writeFile(`${path}.new`, JSON.stringify(settings), { mode: 0o600 });
  await rename(`${path}.new`, path);
}
