import { setTimeout as sleep } from 'node:timers/promises';
import type { BrowserContext, Frame, Locator, Page } from '@playwright/test';
import { proofLimits } from '../../limits.ts';
import { pageFaults } from '../../page-faults.ts';
import type { PageContent } from '../../runs.ts';
import type { Capture, RunSettings } from '../protocol.ts';
import { findCompileError } from './compile-error.ts';
import type { Observer } from './observer.ts';
import { markNamed, measureInk, readContent } from './page-content.js';
import { isOwn } from './traffic.ts';

const timeout = proofLimits.specEvidenceMs;

const after = (ms: number) => sleep(ms, null, { ref: false });

const readFrame = (frame: Frame) =>
  frame.evaluate(readContent, { itemsMax: proofLimits.pageItemsMax, charsMax: proofLimits.specTextCharsMax });

/** An absence holds at once on a page that has yet to render. So a page is given time to finish what it began. */
export async function waitUntilSettled(page: Page, observer: Observer, passed: boolean) {
  const giveUpAt = Date.now() + (passed ? proofLimits.pageSettleMs : proofLimits.pageSettleMs / 5);
  for (let count = -1; Date.now() < giveUpAt; await sleep(proofLimits.pageQuietMs)) {
    const items = (await readFrame(page.mainFrame()).catch(() => null))?.items;
    const isRendering = !items || (passed && (items.length === 0 || items.some(({ busy }) => busy)));
    if (items?.length === count && !isRendering && !observer.isLoading()) return;
    count = items?.length ?? -1;
  }
}

/** Only a screenshot shows what WebGL has drawn. */
async function measureCanvases(page: Page) {
  const canvases = await page.locator('canvas').filter({ visible: true }).all();
  for (const canvas of canvases.slice(0, proofLimits.pageCanvasesMax)) {
    const picture = await canvas.screenshot({ timeout: proofLimits.pageSettleMs, scale: 'css' });
    await canvas.evaluate(measureInk, picture.toString('base64'));
  }
}

async function readPage(page: Page, asserted: Locator[]): Promise<Omit<PageContent, 'url' | 'arrivedAt' | 'status'>> {
  const named = new Map(asserted.slice(-proofLimits.specLinesMax).map((locator) => [String(locator), locator]));
  await Promise.allSettled([
    ...[...named].map(([name, locator]) => locator.evaluateAll(markNamed, name)),
    measureCanvases(page),
  ]);
  const content = await readFrame(page.mainFrame());
  for (const frame of page.mainFrame().childFrames()) {
    const isShown =
      frame.url() &&
      (await frame
        .frameElement()
        .then(
          async (element) =>
            (await element.isVisible()) && !(await element.getAttribute('id'))?.endsWith('-client-overlay'),
        )
        .catch(() => false));
    const items = (isShown && (await readFrame(frame).catch(() => null))?.items) || [];
    content.items.push(...items.map((item) => ({ ...item, path: `iframe>${item.path}`, parent: -1 })));
  }
  return { ...content, items: content.items.slice(0, proofLimits.pageItemsMax) };
}

/** Why the tab does not show the app. A window or a file that the app opened is the app's. */
async function findPageFault(page: Page, { url, status }: Pick<PageContent, 'url' | 'status'>, origin: string) {
  if (!isOwn(url, origin) && !(await page.opener())) return `the last page is ${url}`;
  const compileError = await findCompileError(page);
  // An error page is often plain text or JSON.
  if (compileError || status >= 400) return compileError || null;
  return page.evaluate<string | null>(
    `/html/.test(document.contentType) || (!/script|css/.test(document.contentType) && (document.referrer || location.protocol === 'blob:')) ? null :
     'it is a file of type ' + document.contentType`,
  );
}

/** Records the tab that the spec last asserted on, or else the newest. */
export async function takeLastLook(
  context: BrowserContext,
  observer: Observer,
  { origin, session, lingerMs }: RunSettings,
  asserted: Locator[],
  passed: boolean,
) {
  const { seen } = observer;
  const evidence: Omit<Capture, 'observations' | 'saved'> = { credentials: [] };
  const [given] = context.pages();
  // A spec may do all its work in contexts of its own.
  const isUnused = given?.url() === 'about:blank' && context.pages().length === 1;
  const tabs = (isUnused ? (context.browser()?.contexts() ?? []) : [context]).flatMap((each) => each.pages());
  const page = [...tabs, asserted.at(-1)?.page()].findLast((tab) => tab && !tab.isClosed());
  const endedAt = Date.now();

  async function lookAt(tab: Page) {
    await waitUntilSettled(tab, observer, passed);
    await Promise.allSettled([
      tab.screenshot({ timeout, caret: 'initial' }).then((picture) => {
        evidence.picture = picture.toString('base64');
      }),
      tab.ariaSnapshot({ timeout }).then((snapshot) => {
        seen.snapshot = snapshot;
      }),
      findPageFault(tab, observer.locate(tab), origin).then((fault) => {
        // An overlay says more than the failed request behind it.
        if (fault?.startsWith(pageFaults.uncompiled)) seen.pageFault = fault;
        else seen.pageFault ??= fault;
      }),
    ]);
    await sleep(Math.max(0, endedAt + lingerMs - Date.now()));
    seen.page = { ...(await readPage(tab, asserted)), ...observer.locate(tab) };
  }

  async function readSession(tab: Page) {
    evidence.credentials.push(...(await observer.readCredentials()));
    evidence.session = { storageState: await context.storageState({ indexedDB: true }), sessionStorage: {} };
    evidence.session.sessionStorage = await tab.evaluate('({ ...sessionStorage })');
  }

  // A frozen page answers nothing, and what the run showed until then still counts.
  await Promise.race([
    Promise.allSettled(page ? [lookAt(page), session && readSession(page)] : []),
    after(timeout + lingerMs),
  ]);
  // The page may have been given new secrets while it was looked at.
  if (page && session && seen.page) await Promise.race([readSession(page).catch(() => {}), after(timeout)]);
  return { ...evidence, observations: observer.finish() };
}
