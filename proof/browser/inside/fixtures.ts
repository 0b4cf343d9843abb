// What a spec gets when it imports `@playwright/test`: the real thing, with fixtures that watch the browser.
import { cpSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import {
  expect as plainExpect,
  mergeExpects as plainMergeExpects,
  mergeTests as plainMergeTests,
  test as plainTest,
} from '@playwright/test';
import { proofLimits } from '../../limits.ts';
import {
  type Capture,
  captureAttachment,
  milestones,
  type RunSettings,
  runFolderVariable,
  settingsFile,
  uploadsFolder,
} from '../protocol.ts';
import { pauseClockForCompiles } from './compile-clock.ts';
import { hideFunctionConstructors } from './function-constructors.ts';
import { takeLastLook } from './last-look.ts';
import { likeAUser, proxyArguments, restoreSessionStorage, userAgentOf } from './launch.ts';
import { retitled } from './listed-test.ts';
import { type Observer, observe } from './observer.ts';
import { startRecorder } from './recorder.ts';
import { asserted, hookExpect, hookTest } from './spec-hooks.ts';
import { recordVideo } from './video.ts';
import { warmUp } from './warm-up.ts';

export { devices } from '@playwright/test';
export { reportTestCount } from './listed-test.ts';

const folder = process.env[runFolderVariable] ?? '';
const uploads = join(folder, uploadsFolder);

const readSettings = (): RunSettings => JSON.parse(readFileSync(join(folder, settingsFile), 'utf8'));

const readSavedPictures = (): Capture['saved'] =>
  readdirSync('.', { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.png') && !name.startsWith('.') && !existsSync(join(uploads, name)))
    .slice(0, proofLimits.specPicturesMax)
    .map((name) => [basename(name), readFileSync(name, 'base64')]);

export const expect = hookExpect(plainExpect);
export const mergeExpects = hookExpect(plainMergeExpects);
export const mergeTests: typeof plainMergeTests = (...tests) => retitled(hookTest(plainMergeTests(...tests)));

const observedTest = plainTest.extend<{ _observer: Observer; _lastLook(): Promise<void> }, { _settings: RunSettings }>({
  launchOptions: [
    ({ launchOptions }, use) =>
      use({ ...launchOptions, args: [...(launchOptions.args ?? []), ...likeAUser, ...proxyArguments()] }),
    { scope: 'worker', box: true },
  ],
  _settings: [
    async ({ browser }, use) => {
      cpSync(uploads, '.', { recursive: true });
      const settings = readSettings();
      const { isOutdated } = await warmUp(browser, settings);
      if (isOutdated && settings.stopsIfOutdated) {
        process.stdout.write(milestones.outdated);
        throw new Error('The dev server is outdated.');
      }
      process.stdout.write(milestones.warm);
      await use(settings);
    },
    { scope: 'worker', auto: true, box: true, timeout: 0 },
  ],
  storageState: ({ _settings }, use) => use(_settings.session?.storageState),
  userAgent: ({ browser, userAgent }, use) => use(userAgent ?? userAgentOf(browser)),
  // These two come before `page`, which a suite's own fixture may already send somewhere.
  _observer: [({ browser, _settings }, use) => use(observe(browser, _settings)), { auto: true, box: true }],
  context: [
    async ({ context, _settings }, use) => {
      await restoreSessionStorage(context, _settings.origin, _settings.session);
      await use(context);
    },
    { scope: 'test', box: true },
  ],
  _lastLook: [
    async ({ browser, page, _observer: observer, _settings: settings }, use, info) => {
      const encodeVideo =
        settings.records.includes('video') && settings.ffmpeg ? await recordVideo(page, settings.ffmpeg) : undefined;
      const recorder = await startRecorder(browser, page, settings, info);
      const stopPausing = pauseClockForCompiles(page.context(), settings.origin, info);
      async function look() {
        stopPausing();
        const recorded = await recorder.stop();
        const evidence = await takeLastLook(page.context(), observer, settings, asserted, info.status === 'passed');
        const [code, video] = await Promise.all([recorder.readCode(), encodeVideo?.()]);
        Object.assign(evidence.observations, code);
        const capture: Capture = { ...evidence, ...recorded, saved: readSavedPictures(), video };
        await info.attach(captureAttachment, { body: JSON.stringify(capture) });
      }
      let looked: Promise<void> | undefined;
      await use(() => (looked ??= look()));
      await (looked ?? look());
    },
    { auto: true, box: true, timeout: 0 },
  ],
});

export const test = retitled(hookTest(observedTest));
export default test;

/** A suite's fixtures end before ours do, and may clear the page or close it. A hook comes before them all. */
export const lookBeforeCleanUp = () =>
  test.afterEach(({ _lastLook }, info) => {
    info.setTimeout(0);
    return _lastLook();
  });

hideFunctionConstructors();
