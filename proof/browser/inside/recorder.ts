import { AsyncResource } from 'node:async_hooks';
import { readFileSync, statSync } from 'node:fs';
import type { Browser, Page, TestInfo } from '@playwright/test';
import { proofLimits } from '../../limits.ts';
import type { AssertionValues, RunSettings } from '../protocol.ts';
import { countCalls } from './coverage.ts';
import { attempt, createCamera, picturePass, watchAssertion } from './pictures.ts';
import { openSourceMaps } from './source-maps.ts';
import { type Assertion, asserted, isLocator, listenToSpec } from './spec-hooks.ts';
import { collectStacks, mapStacks } from './stacks.ts';
import { describeValues } from './values.ts';

async function startTrace(page: Page, { quiet, session }: RunSettings, info: TestInfo) {
  const { tracing } = page.context();
  // A copy of the DOM delays each action, and a secret cannot be hidden in the frames of a film.
  await tracing.start({ title: info.title, sources: true, snapshots: !quiet, screenshots: !session });
  return async () => {
    await tracing.stop({ path: 'trace.zip' });
    return statSync('trace.zip').size <= proofLimits.traceBytesMax ? readFileSync('trace.zip', 'base64') : undefined;
  };
}

/** Records what `settings.records` asks for, apart from video. None of it has a say in the verdict. */
export async function startRecorder(browser: Browser, page: Page, settings: RunSettings, info: TestInfo) {
  const { records, quiet, pictureAt } = settings;
  const camera = createCamera(settings.session !== undefined);
  const stacks = new Map<string, string>();
  const stepPictures: (string | null)[] = [];
  const values: AssertionValues[] = [];
  const looks: Promise<unknown>[] = [];
  let atAssertion: { picture?: string; isFinal: boolean } | undefined;
  let [openSteps, openAssertions, isExpected] = [0, 0, false];

  if (records.includes('steps')) {
    for (const context of browser.contexts()) collectStacks(context, stacks);
    browser.on('context', (context) => collectStacks(context, stacks));
  }
  const coverage = records.includes('functions') ? await countCalls(page) : undefined;
  const endStep = async (title: string) => coverage?.endStep(title);
  const stopTrace = records.includes('trace') ? await startTrace(page, settings, info) : undefined;

  /** Playwright would take our calls for the children of whichever step or assertion is under way. */
  const outsideSpec = AsyncResource.bind(<T>(work: () => T) => work());

  /** The spec waits for a look, off its own clock, unless timing may decide its result. */
  async function look(work: () => Promise<unknown>) {
    const [startedAt, done] = [Date.now(), attempt(outsideSpec(work), proofLimits.stepLookMs * 2)];
    looks.push(done);
    if (quiet) return;
    await done;
    if (info.timeout > 0) info.setTimeout(info.timeout + Date.now() - startedAt);
  }

  /** The tab that this step has asserted on, or else the newest. */
  const currentTab = (assertedBefore: number) =>
    [page, ...page.context().pages(), asserted.slice(assertedBefore).at(-1)?.page()].findLast(
      (tab) => tab && !tab.isClosed(),
    ) ?? page;

  function onStep(title: string) {
    const [isTop, assertedBefore] = [openSteps++ === 0, asserted.length];
    const index = isTop ? stepPictures.push(null) - 1 : -1;
    if (isTop) isExpected = title === 'expected';
    return async () => {
      openSteps--;
      if (!isTop || !records.includes('steps') || index >= proofLimits.stepPicturesMax) return;
      await look(async () => {
        const [picture] = await Promise.all([camera.take(currentTab(assertedBefore)), attempt(endStep(title))]);
        stepPictures[index] = picture ?? null;
      });
    };
  }

  function onAssertion(assertion: Assertion) {
    const subject = assertion.subject();
    const locator = isLocator(subject) ? subject : undefined;
    const tab = locator?.page() ?? currentTab(asserted.length);
    // The tries within `toPass` or a poll are not the assertion.
    const isPictured = openAssertions++ === 0 && isExpected && !atAssertion?.isFinal;
    const watcher = isPictured && !quiet ? outsideSpec(() => watchAssertion(camera, tab, locator)) : undefined;
    const [errorsBefore, value] = [info.errors.length, { place: assertion.place, text: '' }];
    const isDescribed = records.includes('steps') && values.length < proofLimits.assertionValuesMax;
    if (isDescribed) values.push(value);

    async function onFailure() {
      atAssertion = { isFinal: true };
      atAssertion.picture = await (watcher?.pictureFailure() ?? camera.take(tab));
    }
    async function onPass() {
      const described = isDescribed ? describeValues(assertion).catch(() => '') : '';
      if (isPictured && assertion.place === pictureAt) {
        const { picture, showsSomething } = await picturePass(camera, tab, locator);
        // An absence holds at once on a page that has yet to render, so the settled page shows it better.
        if (!atAssertion?.isFinal)
          atAssertion = { picture: showsSomething || !locator ? picture : undefined, isFinal: false };
      }
      value.text = await described;
    }
    return async (threw: boolean) => {
      openAssertions--;
      watcher?.stop();
      const failed = threw || info.errors.length > errorsBefore;
      if (!failed || isPictured) await look(failed ? onFailure : onPass);
    };
  }

  if (records.includes('picture')) listenToSpec({ onStep, onAssertion });

  async function readCode() {
    if (stacks.size === 0 && !coverage) return undefined;
    const maps = await openSourceMaps(currentTab(0), settings.origin);
    return { stacks: await mapStacks(stacks, maps), functions: (await coverage?.list(maps)) ?? [] };
  }

  return {
    /** Call it as the test ends. */
    async stop() {
      listenToSpec(undefined);
      await Promise.all(looks.splice(0));
      const trace = stopTrace && (await attempt(stopTrace(), proofLimits.specEvidenceMs));
      return { stepPictures, values, assertionPicture: atAssertion?.picture, shown: [...camera.shown], trace };
    },
    /** Call it last, since it slows the page. */
    readCode: async () => (await attempt(readCode(), proofLimits.sourceMapsMs)) ?? { stacks: [], functions: [] },
  };
}
