import { setTimeout as sleep } from 'node:timers/promises';
import type { Locator, Page } from '@playwright/test';
import { proofLimits } from '../../limits.ts';
import { finishFadingIn, readNotices, readShownText } from './page-content.js';

/** Undefined if the work fails, or the page is frozen. */
export const attempt = <T>(work: Promise<T>, ms = proofLimits.stepLookMs) =>
  Promise.race([work.catch(() => undefined), sleep(ms, undefined, { ref: false })]);

/** Undefined if the page did not say, so that nobody can tell whether a picture of it shows a secret. */
export function readShown(page: Page) {
  const frames = page.frames().filter((frame) => frame.url());
  return attempt(Promise.all(frames.map((frame) => frame.evaluate(readShownText))).then((texts) => texts.join('\n')));
}

/** Takes pictures, in base64. Where there are secrets, it keeps the text that they show in `shown`. */
export function createCamera(hasSecrets: boolean) {
  const shown = new Set<string>();
  async function take(page: Page) {
    const before = hasSecrets ? await readShown(page) : '';
    const picture = await attempt(page.screenshot({ timeout: proofLimits.stepLookMs, caret: 'initial' }));
    const after = hasSecrets && picture ? await readShown(page) : '';
    if (before === undefined || after === undefined) return undefined;
    shown.add(before).add(after);
    return picture?.toString('base64');
  }
  return { take, shown };
}

type Camera = ReturnType<typeof createCamera>;

/** What is on show and may soon be gone: the page's messages, and the element that is asserted on. */
async function listFleeting(page: Page, locator?: Locator) {
  const [notices = [], count] = await Promise.all([
    attempt(page.evaluate(readNotices)),
    locator && attempt(locator.filter({ visible: true }).count()),
  ]);
  return count ? [...notices, String(locator)] : notices;
}

const hasMore = (these: string[], those: string[]) => these.some((each) => !those.includes(each));

/** A picture of an assertion that has just passed. `showsSomething` is false if it may only show an absence. */
export async function picturePass(camera: Camera, page: Page, locator?: Locator) {
  await attempt(page.evaluate(finishFadingIn, proofLimits.fadeInMs), proofLimits.fadeInMs * 2);
  const [picture, fleeting] = await Promise.all([camera.take(page), listFleeting(page, locator)]);
  return { picture, showsSomething: fleeting.length > 0 };
}

/** A failing assertion waits longer than a toast stays. So each new message is pictured while it waits. */
export function watchAssertion(camera: Camera, page: Page, locator?: Locator) {
  let kept: { picture: string; fleeting: string[] } | undefined;
  let waits = true;

  async function watch() {
    let [earlier, wasNew]: [string[], boolean] = [[], false];
    for (let count = 0; count < proofLimits.waitingPicturesMax; ) {
      await sleep(proofLimits.pageQuietMs);
      if (!waits) return;
      const fleeting = await listFleeting(page, locator);
      const isNew = hasMore(fleeting, earlier);
      // It is pictured twice, since at first it may still be fading in.
      if (waits && (isNew || (wasNew && !hasMore(earlier, fleeting)))) {
        const picture = await camera.take(page);
        count++;
        if (picture && !hasMore(fleeting, await listFleeting(page, locator))) kept = { picture, fleeting };
      }
      [earlier, wasNew] = [fleeting, isNew];
    }
  }
  void watch();

  return {
    stop() {
      waits = false;
    },
    /** The page as it is now, unless it has since only lost something. */
    async pictureFailure() {
      const [picture, now] = await Promise.all([camera.take(page), listFleeting(page, locator)]);
      return kept && hasMore(kept.fleeting, now) && !hasMore(now, kept.fleeting) ? kept.picture : picture;
    },
  };
}
