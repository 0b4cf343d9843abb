// Shows the app to a person in a window and records what they do, inside a sandbox: a request on stdin, a recording on stdout.

import { mkdtempSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import type * as Playwright from '@playwright/test';
import { proofLimits } from '../../limits.ts';
import type { Recording, RecordingRequest } from '../demonstration.ts';
import { originArguments, proxyArguments, restoreSessionStorage } from './launch.ts';
import { recordVideo } from './video.ts';

/** Runs in the page. What is typed into a password field is never reported. */
const reportInputs = `{
  const nameOf = (element) => {
    const control = element.closest?.('a, button, input, select, textarea, label, summary, [role]') ?? element;
    const label = control.getAttribute?.('aria-label') || control.labels?.[0]?.innerText || control.placeholder || control.innerText || '';
    return control.localName + (control.id ? '#' + control.id : '') + (label ? ' ' + JSON.stringify(label.trim().slice(0, 60)) : '');
  };
  const on = (type, describe) => addEventListener(type, (event) => event.isTrusted && reportInput(describe(event, event.composedPath()[0])), true);
  const at = (event) => ' at ' + event.clientX + ',' + event.clientY + ' of ' + innerWidth + 'x' + innerHeight;
  let pressed;
  addEventListener('pointerdown', (event) => { pressed = event; }, true);
  on('pointerup', (event, target) =>
    pressed && Math.hypot(event.clientX - pressed.clientX, event.clientY - pressed.clientY) > 5
      ? 'drag from ' + pressed.clientX + ',' + pressed.clientY + ' to ' + nameOf(target) + at(event)
      : (event.button === 2 ? 'right-click ' : 'click ') + nameOf(target) + at(event));
  on('keydown', (event, target) => 'press ' + (target.type === 'password' ? 'a key' : event.key) + ' in ' + nameOf(target));
  on('change', (event, target) => 'change ' + nameOf(target) + (target.type === 'password' ? '' : ' to ' + JSON.stringify(target.value)));
}`;

const { browser: programs, origin, route, session, timeZone } = (await json(process.stdin)) as RecordingRequest;
const { chromium }: typeof Playwright = createRequire(import.meta.url)('@playwright/test');
process.chdir(mkdtempSync(join(tmpdir(), 'demonstration-')));

const browser = await chromium.launch({
  executablePath: programs.chromium,
  headless: false,
  args: [...originArguments(origin), ...proxyArguments()],
});
const context = await browser.newContext({
  viewport: null,
  storageState: session?.storageState,
  timezoneId: timeZone,
  ignoreHTTPSErrors: origin.startsWith('https:'),
});
await restoreSessionStorage(context, origin, session);

const recording: Recording = { inputs: [] };
let startedAt = performance.now();
const note = (what: unknown) => {
  if (recording.inputs.length >= proofLimits.demonstrationInputsMax) return;
  recording.inputs.push({
    timeMs: Math.round(performance.now() - startedAt),
    what: String(what).slice(0, proofLimits.demonstrationInputCharsMax),
  });
};
await context.exposeFunction('reportInput', note);
await context.addInitScript(reportInputs);

const page = await context.newPage();
const closed = page.waitForEvent('close', { timeout: proofLimits.demonstrationMs }).catch(() => {});
const framesMax = (proofLimits.demonstrationMs / 1000) * proofLimits.videoFramesPerSecond;
const encode = await recordVideo(page, programs.ffmpeg, { framesMax, encodeMs: proofLimits.demonstrationMs });
startedAt = performance.now();
page.on('framenavigated', (frame) => frame.parentFrame() === null && note(`open ${frame.url().replace(origin, '')}`));
await page.goto(origin + route).catch(() => {});
process.stdout.write(' '); // Says that the window is open.

await closed;
await browser.close();
recording.video = await encode();
process.stdout.write(JSON.stringify(recording), () => process.exit(0));
