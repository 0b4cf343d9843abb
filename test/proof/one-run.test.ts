import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { proofLimits } from '../../proof/limits.ts';
import { withRunningApp } from '../../proof/running-app.ts';
import { runOnce } from '../../proof/single-run.ts';
import { lowerLimits } from '../support/lower-limits.ts';
import { makeProver, shop, specOf, totalIsRight } from './support.ts';

const total = "page.locator('#total')";
const soon = '{ timeout: 100 }';
const open = "await page.goto('/');";
const files = {
  ...shop(100, '<script src="app.js"></script>'),
  'app.js': "fetch('api.json');",
  'other.js': '',
  'api.json': '{}',
};
const routed = (pattern, action) => ({
  before: `await page.route('**/${pattern}', async (route) => ${action}); const call = page.waitForRequest('**/${pattern}'); ${open} await (await call).response();`,
});

/** Runs each spec once in a real browser, and checks what its author is told. */
async function expectTold(cases: Record<string, [spec: object | string, told: RegExp]>, app = {}) {
  const { deps, runContext, base } = await makeProver(files, app);
  for (const [name, [spec, told]] of Object.entries(cases)) {
    const { parts } = await runOnce(
      deps,
      runContext,
      base,
      Buffer.from(typeof spec === 'string' ? spec : specOf(spec)),
    );
    expect.soft(parts.join('\n'), name).toMatch(told);
  }
}

test('a failure that is not a failed assertion inside "expected" is no reproduction', () =>
  expectTold({
    'a failed set-up': [{ before: `${open} expect(1).toBe(2);` }, /^INVALID.*\nThe step "open" failed outside/],
    'a soft failure in set-up': [{ before: `${open} expect.soft(1).toBe(2);` }, /^INVALID.*\nThe step "open"/],
    'a failed hook': [{ top: `test.afterEach(() => expect(1).toBe(2));` }, /^INVALID.*\n.*failed outside/],
    'a click on one of two': [{ expected: "await page.getByRole('button').click();" }, /not by an assertion/],
    'a type error': [{ expected: 'null.length;' }, /not by an assertion.*\nTypeError/],
    'an error dressed up': [{ expected: "throw new Error('expect(received).toBe(1)');" }, /not by an assertion/],
    'an ambiguous selector': [{ expected: "await expect(page.locator('button')).toHaveText('a');" }, /broke before/],
    'a malformed selector': [{ expected: "await expect(page.locator('a[')).toBeVisible();" }, /broke before/],
    'a type error in a poll': [{ expected: `await expect.poll(() => null.a, ${soon}).toBe(1);` }, /broke before/],
    'a type error in toPass': [{ expected: `await expect(() => null.a).toPass(${soon});` }, /broke before/],
    'a measure that is missing': [{ expected: 'expect(undefined).toBeLessThan(1);' }, /broke before/],
    'a test timeout': [{ expected: `test.setTimeout(1); await expect(${total}).toHaveText('90');` }, /did not finish/],
    'an assertion not awaited': [{ expected: `expect(${total}).toHaveText('90');` }, /was not awaited/],
  }));

test('a last try that outlives its poll does not spoil the run', () => {
  const look = 'let n = 0; const look = () => new Promise((done) => setTimeout(done, n++ ? 520 : 0, 5));';
  const options = '{ timeout: 500, intervals: [1] }';
  const failed = /^FAILED/;
  return expectTold({
    'a poll': [{ expected: `${look} await expect.poll(look, ${options}).toBe(1);` }, failed],
    toPass: [
      { expected: `${look} await expect(async () => expect(await look()).toBe(1)).toPass(${options});` },
      failed,
    ],
    'a soft poll': [
      {
        expected: `${look} await expect.configure({ soft: true }).poll(look, ${options}).toBe(1); await new Promise((done) => setTimeout(done, 300));`,
      },
      failed,
    ],
  });
});

test('a pass that shows nothing is no pass', () =>
  expectTold({
    'a caught assertion': [
      { expected: `try { ${totalIsRight} } catch {}` },
      /^INVALID.*\n.*line 6 failed, and the spec hid/,
    ],
    'an assertion behind an if': [{ expected: `if (!page.url()) ${totalIsRight}` }, /No assertion ran/],
    'a skipped step': [{ expected: `step.skip(); ${totalIsRight}` }, /was skipped/],
    'a skipped test': [{ before: `${open} info.skip();` }, /was skipped/],
    'a test marked to fail': [{ before: `${open} info.fail();` }, /marked to fail/],
    'another last step': [specOf().replace("'expected'", "'check'").replace('90', '100'), /last step must be/],
    'two tests': [{ top: "test('another', () => {});" }, /holds 2 tests/],
    'a spec that does not load': [{ top: 'missing();' }, /did not load.*\nReferenceError: missing/],
  }));

test('a page that is not the app as served is no reproduction', async () => {
  const staging = createServer((_request, response) =>
    response.writeHead(200, { 'content-type': 'text/html' }).end(shop(100)['index.html']),
  ).listen(0, '127.0.0.1');
  onTestFinished(() => void staging.close());
  await once(staging, 'listening');
  const host = `localhost:${staging.address().port}`;
  const fails = { expected: 'expect(1).toBe(2);' };
  const replaced = /^INVALID.*\nThe spec replaced or blocked the app's own code: GET \//;
  await expectTold(
    {
      'no page': [{ ...fails, before: '' }, /never opened the app/],
      'the staging site': [{ before: `${open} await page.goto('http://${host}/');` }, /not the app's server/],
      'the staging site in a second tab': [
        { before: `await (await context.newPage()).goto('http://${host}/'); ${open}` },
        /not the app's server/,
      ],
      'a data address': [{ ...fails, before: "await page.goto('data:text/html,a');" }, /not the app's server/],
      'a blank page': [{ ...fails, before: `${open} await page.goto('about:blank');` }, /last page is about:blank/],
      'a source file': [{ ...fails, before: "await page.goto('/app' + '.js');" }, /file of type text\/javascript/],
      'a fulfilled document': [
        { ...fails, before: `await context.route('/', (route) => route.fulfill({ body: 'a' })); ${open}` },
        replaced,
      ],
      'a rewritten script': [routed('app.js', "route.fulfill({ response: await route.fetch(), body: '' })"), replaced],
      'a swapped script': [
        routed('app.js', "route.continue({ url: route.request().url().replace('app', 'other') })"),
        replaced,
      ],
      'a blocked script': [routed('app.js', 'route.abort()'), replaced],
      'a page changed through DevTools': [
        { before: `${open} await (await context.newCDPSession(page)).send('Runtime.evaluate', { expression: '1' });` },
        /replaced.*Runtime\.evaluate/,
      ],
    },
    { hosts: [host] },
  );
});

test('a spec cannot reach Node by names that it builds, or see the source tree', () =>
  expectTold({
    'a built name': [{ before: "page.goto['constr' + 'uctor']('return process')();" }, /may not make code from text/],
    'a false evaluate': [{ before: '({ evaluate: (f) => f() }).evaluate(() => globalThis.process);' }, /of undefined/],
    'a forged record': [
      { before: `${open} await info.attach('issue-fixer-capture', { body: '{}' });` },
      /^INVALID.*\n.*own record/,
    ],
    'a built name while it loads': [
      { top: "(() => {})['constr' + 'uctor']('return process')();" },
      /may not make code from text/,
    ],
    'the checkout': [{ before: "await page.goto('file:///checkout/index.html');" }, /ERR_FILE_NOT_FOUND/],
  }));

test('sound specs are not refused', () => {
  const [failed, real] = [/^FAILED in "expected"/, /^FAILED in "expected"(?![\s\S]*made up)/];
  return expectTold({
    'a missing element': [
      { expected: `await expect(page.locator('nav')).toBeVisible(${soon});` },
      /^FAILED[\s\S]*not found/,
    ],
    'a poll': [{ expected: `await expect.poll(() => ${total}.textContent(), { timeout: 900 }).toBe('90');` }, failed],
    toPass: [{ expected: `await expect(async () => { ${totalIsRight} }).toPass({ timeout: 900 });` }, failed],
    'a poll that passes late': [{ expected: 'let n = 0; await expect.poll(() => ++n).toBe(2);' }, /^PASSED/],
    'soft assertions': [{ expected: 'expect.soft(1).toBe(2); expect.soft(1, "why").toBe(3);' }, failed],
    'an aria snapshot': [
      { expected: `await expect(${total}).toMatchAriaSnapshot('- paragraph: "90"', ${soon});` },
      failed,
    ],
    'a phone, a hook, a clock and a script': [
      {
        top: "test.use(devices['iPhone 13']); test.beforeEach(({ page }) => page.clock.install());",
        before: `await page.addInitScript(() => { globalThis.seed = 1; }); ${open} await page.clock.pauseAt(4e12);`,
        expected: 'expect(await page.evaluate(() => globalThis.seed)).toBe(2);',
      },
      /^FAILED[\s\S]*Received: 1\n/,
    ],
    WebGL: [
      { expected: `expect(await page.evaluate("!!new OffscreenCanvas(1, 1).getContext('webgl2')")).toBe(true);` },
      /^PASSED/,
    ],
    'a wait that may fail': [{ before: `${open} await page.click('nav', ${soon}).catch(() => {});` }, failed],
    'a late but real answer': [routed('api.json', 'route.fulfill({ response: await route.fetch() })'), real],
    'a made-up answer': [routed('api.json', 'route.fulfill({ json: [] })'), /^FAILED[\s\S]*made up\nGET \/api\.json/],
  });
});

test('a spec that never ends is stopped, and told where it stood', async () => {
  const { deps, runContext, base } = await makeProver(files);
  const source = specOf({ before: `${open} for (;;);` });
  const { run } = await withRunningApp(deps, runContext, base, async (app) => {
    const pending = app.start({ source });
    // Its start has the usual time, however busy the machine is.
    await app.start({ source: specOf() }).run({ alone: true });
    lowerLimits(proofLimits, { specRunMs: 8000 });
    return pending.run();
  });
  expect(run.errors).toEqual(['The run was stopped after 8 seconds. It stood in the step "open".']);
});
