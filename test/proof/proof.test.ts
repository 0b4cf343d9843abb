import { createServer } from 'node:http';
import { expect, test } from 'vitest';
import { proofLimits } from '../../proof/limits.ts';
import { proofRecordSchema } from '../../proof/record.ts';
import { listening } from '../apps/sandbox/support.ts';
import { lowerLimits } from '../support/lower-limits.ts';
import { makeProver, outcomesOf, shop, shortenSeries, specOf, totalIsRight } from './support.ts';

/** A server whose page shows `total`, an expression in its counts of `visits` and `posts`. */
const counting = (total: string) => ({
  'serve.mjs': `import { createServer } from 'node:http';
    let [visits, posts] = [-1, 0]; // The first visit is the warm-up.
    createServer((request, response) => {
      if (request.method === 'POST') posts++;
      if (request.url === '/cart') visits++;
      response.writeHead(200, { 'content-type': 'text/html' }).end('<p id="total">' + (${total}) + '</p>');
    }).listen(process.env.PORT);`,
});
const cartSpec = specOf({ before: "await page.goto('/cart');" });

test('a fix is proven by seven runs, and the report says what it changed', async () => {
  const { confirm, validate } = await makeProver(shop(100, '<script>throw new Error("old " + Date.now())</script>'));
  const confirmation = await confirm(specOf());
  expect(confirmation).toMatchObject({ verdict: 'REPRODUCED', flaky: false, passesOnBase: false });
  expect(confirmation.record.assertion).toMatchObject({ line: 6, message: expect.stringContaining('Received: "100"') });

  const fixed = await validate(
    specOf(),
    confirmation,
    shop(90, '<script>throw new Error("old " + Date.now())</script>'),
  );
  expect(fixed.verdict, fixed.reason).toBe('FIXED');
  expect(fixed.record.runs).toHaveLength(7);
  expect(fixed.files['report.txt'].toString()).toContain('-- paragraph: "100"\n+- paragraph: "90"');
  expect(fixed.files['after.png'].equals(confirmation.files['before.png'])).toBe(false);
  expect(fixed.files['side-by-side.png'].readUInt32BE(16)).toBe(2 * (1280 + 16));
  expect(fixed.files['after.webm'].toString('latin1', 0, 64)).toContain('webm');

  shortenSeries();
  const noisy = await validate(specOf(), confirmation, shop(90, '<script>Promise.reject(new Error("new"))</script>'));
  expect(noisy).toMatchObject({ verdict: 'REGRESSION', reason: expect.stringContaining('Error: new') });

  await expect(validate(`${specOf()} `, confirmation, shop(90))).rejects.toThrow(/byte for byte/);
});

test('a spec that passes on the base is told apart from one that is broken or refused', async () => {
  shortenSeries();
  const { confirm } = await makeProver(shop(90));
  expect(await confirm(specOf())).toMatchObject({ verdict: 'NOT_REPRODUCED', passesOnBase: true });
  expect(await confirm(specOf({ expected: '' }))).toMatchObject({ verdict: 'NOT_REPRODUCED', passesOnBase: false });
  expect(await confirm("import 'node:fs';")).toMatchObject({ verdict: 'NOT_REPRODUCED', passesOnBase: false });
});

test('a change that only gets around the failed assertion is no fix', async () => {
  shortenSeries();
  const spec = specOf({
    expected: `expect(1).toBe(1);
      if (await page.locator('#skip').count()) return;
      try { ${totalIsRight} } catch (error) { if (!(await page.locator('#swallow').count())) throw error; }`,
  });
  const { confirm, validate } = await makeProver(shop(100));
  const confirmation = await confirm(spec);
  const refusalOf = async (changes) => {
    const { verdict, reason } = await validate(spec, confirmation, changes);
    return `${verdict} ${reason}`;
  };
  expect(await refusalOf(shop(100, '<i id="skip"></i>'))).toMatch(/^NOT_FIXED.*on line 8, did not run/);
  expect(await refusalOf(shop(100, '<i id="swallow"></i>'))).toMatch(/^NOT_FIXED.*the spec hid that/);
  expect(await refusalOf({ 'index.html': null })).toMatch(/^NOT_FIXED.*did not pass/);
  expect(await refusalOf({ 'serve.mjs': 'throw new Error("no port")' })).toMatch(/^BLOCKED[\s\S]*no port/);
});

test('a fix that blanks the page is refused, and a base that someone broke is not already fixed', async () => {
  shortenSeries();
  const cart = (code: string) => ({
    'index.html':
      '<!doctype html><nav>Shop</nav><h1>Cart</h1><a href="/">Home</a><p>Help</p><div></div><script type="module" src="/app.js"></script>',
    'app.js': `${code} document.querySelector('div').innerHTML = '<p>Items: 2</p><p>Total: ' + total + '</p>';`,
  });
  const spec = specOf({
    before: "await page.goto('/'); await page.waitForLoadState('networkidle');",
    expected: "await expect(page.getByText('NaN')).toBeHidden({ timeout: 500 });",
  });
  const { confirm, validate, commit, slot } = await makeProver(cart('const total = NaN;'));
  const confirmation = await confirm(spec);
  // As 0.1.0 stored it.
  const { isolation, routes, discarded, ...kept } = confirmation.record;
  const record = proofRecordSchema.parse({
    ...kept,
    assertion: { ...kept.assertion, waitedMs: undefined },
    pace: 'together',
  });

  const refused = await validate(spec, { record, flaky: false }, cart("import { total } from './missing.js';"));
  expect(refused).toMatchObject({ verdict: 'REGRESSION', reason: expect.stringContaining('GET /missing.js: 404') });

  const movedTo = async (changes) => {
    const base = await commit(changes);
    await slot.setBase(base);
    return confirm(spec, { base, confirmed: record });
  };
  expect(await movedTo({ 'app.js': '' })).toMatchObject({
    verdict: 'BLOCKED',
    passesOnBase: false,
    reason: expect.stringContaining('Total: NaN'),
  });
  expect(await movedTo(cart('const total = 3;'))).toMatchObject({ passesOnBase: true });
});

test('a spec that passes on a blank base does not say that there is no bug', async () => {
  shortenSeries();
  const { confirm } = await makeProver({ 'index.html': '<h1>Cart</h1><main></main><script src="/app.js"></script>' });
  expect(await confirm(specOf({ expected: "await expect(page.getByText('NaN')).toBeHidden();" }))).toMatchObject({
    verdict: 'BLOCKED',
    passesOnBase: false,
    reason: expect.stringMatching(/main region is blank.*app\.js: 404/),
  });
});

test('a spec that passes because the world changed between the sides proves nothing', async () => {
  shortenSeries();
  const { confirm, validate, runContext } = await makeProver(counting('process.env.TOTAL'), { env: { TOTAL: '100' } });
  const confirmation = await confirm(cartSpec);
  runContext.app.env.TOTAL = '90';
  lowerLimits(proofLimits, { flakyProofRuns: 1 });
  expect(await validate(cartSpec, confirmation, { 'a.txt': '' })).toMatchObject({
    verdict: 'NOT_FIXED',
    flaky: true,
    reason: expect.stringContaining('With the fix taken away'),
  });
});

test('no file or stored value passes from one run to another', async () => {
  shortenSeries(2);
  const spec = specOf({
    expected: `const seen = await page.evaluate(() => localStorage.seen);
      const found = await context.setStorageState('/tmp/kept.json').then(() => true, () => false);
      await page.evaluate(() => { localStorage.seen = 1; });
      await context.storageState({ path: '/tmp/kept.json' });
      expect(Boolean(seen || found), String(performance.now())).toBe(true);`,
  });
  const { confirm } = await makeProver(shop(100));
  const confirmation = await confirm(spec);
  expect(confirmation.record.isolation).toBe('sequential');
  expect(outcomesOf(confirmation)).toEqual(Array(2).fill('base failed'));
});

test('a spec that changes the server gets a fresh one for every run', async () => {
  shortenSeries(2);
  const spec = specOf({
    before: "await page.goto('/'); await page.evaluate(() => fetch('/', { method: 'POST' })); await page.reload();",
  });
  const { confirm, validate } = await makeProver(counting('posts === 1 ? 100 : 90'));
  const confirmation = await confirm(spec);
  expect(confirmation).toMatchObject({ verdict: 'REPRODUCED', flaky: false, record: { isolation: 'freshServer' } });
  expect(await validate(spec, confirmation, counting('posts * 90'))).toMatchObject({ verdict: 'FIXED' });
});

test('a run that the dev server disturbed by recompiling is made again, and kept on record', async () => {
  shortenSeries();
  const { confirm } = await makeProver({
    'serve.mjs': `import { createServer } from 'node:http';
      let asked = 0;
      createServer((request, response) => {
        if (request.url === '/lazy.js') return response.writeHead(asked++ ? 200 : 504, { 'content-type': 'text/javascript' }).end('total.append(90)');
        response.writeHead(200, { 'content-type': 'text/html' }).end('<p id="total"></p><button onclick="import(\\'/lazy.js\\')">Sum</button>');
      }).listen(process.env.PORT);`,
  });
  const expected = "await page.click('button'); await expect(page.locator('#total')).toHaveText('90');";
  expect(await confirm(specOf({ expected }))).toMatchObject({
    passesOnBase: true,
    record: { discarded: [{ outcome: 'failed', detail: expect.stringContaining('recompiled') }] },
  });
});

test('a bug that comes and goes is proven by counting, with the evidence of a run that failed', async () => {
  shortenSeries(2);
  lowerLimits(proofLimits, { countPValueMax: 0.25, sampleFailuresMin: 1 });
  const { confirm, validate } = await makeProver(counting('visits % 3 === 1 ? 90 : 100'));

  const confirmation = await confirm(cartSpec);
  expect(confirmation).toMatchObject({ verdict: 'REPRODUCED', flaky: true, record: { intermittent: true } });
  expect(String(confirmation.files['report.txt'])).toContain('paragraph: "100"');
  const fixed = await validate(cartSpec, confirmation, counting('90'));

  expect(fixed.reason).toContain('failed 2 of 3 runs without the fix, and 0 of 3 with it');
  expect([fixed.verdict, ...Object.keys({ ...confirmation.files, ...fixed.files })]).toEqual(
    expect.arrayContaining(['FIXED', 'before.webm', 'after.webm', 'side-by-side.png']),
  );
});

test('once a fix has worked only sometimes, the longer series is needed on both sides', async () => {
  shortenSeries(2);
  lowerLimits(proofLimits, { flakyProofRuns: 3 });
  const { confirm, validate } = await makeProver(counting('100'));
  const confirmation = await confirm(cartSpec);
  const sometimes = await validate(cartSpec, confirmation, counting('visits === 2 ? 100 : 90'));
  expect(sometimes).toMatchObject({ verdict: 'NOT_FIXED', flaky: true });

  const flaky = { record: confirmation.record, flaky: true };
  expect(await validate(cartSpec, flaky, counting('visits === 3 ? 100 : 90'))).toMatchObject({ verdict: 'NOT_FIXED' });
  const always = await validate(cartSpec, flaky, counting('90'));
  expect(always.verdict).toBe('FIXED');
  expect(outcomesOf(always)).toEqual([
    ...Array(3).fill('base failed'),
    ...Array(3).fill('candidate passed'),
    'reverted failed',
  ]);
});

test('a base that does not start blocks the proof', async () => {
  const { confirm } = await makeProver({});
  const app = { name: 'shop', serve: 'echo no such script; exit 1' };
  expect(await confirm(specOf(), { app })).toMatchObject({
    verdict: 'BLOCKED',
    reason: expect.stringContaining('no such'),
  });
});

test('a browser that does not start blocks the proof', async () => {
  shortenSeries();
  const { confirm } = await makeProver(shop(100), {}, { browser: 'false' });
  expect(await confirm(specOf())).toMatchObject({
    verdict: 'BLOCKED',
    reason: expect.stringContaining('did not start'),
  });
});

test('the full Chromium serves as well as the headless shell', async () => {
  shortenSeries();
  const { confirm } = await makeProver(shop(100), {}, { browser: 'chromium' });
  expect((await confirm(specOf())).verdict).toBe('REPRODUCED');
});

test('the proof also runs with the sandbox turned off', async () => {
  shortenSeries();
  const { confirm, validate } = await makeProver(shop(100), {}, { kind: 'off' });
  expect((await validate(specOf(), await confirm(specOf()), shop(90))).verdict).toBe('FIXED');
});

test('an aborted proof gives no verdict', async () => {
  const { confirm } = await makeProver(shop(100));
  const spec = specOf({ before: 'await page.waitForTimeout(25_000);' });
  await expect(confirm(spec, { signal: AbortSignal.timeout(1000) })).rejects.toThrow(/aborted/);
});

test('a page that is blank for a bad install gets a new install', async () => {
  shortenSeries();
  let installs = 0;
  const registry = createServer((_, response) => response.writeHead(installs++ === 0 ? 503 : 200).end());
  const host = `localhost:${await listening(registry)}`;
  const command = `node -e 'fetch("http://${host}").then(({ ok }) => ok && fs.copyFileSync("source.js", "built.js"))'`;
  const files = {
    'index.html': '<!doctype html><body><script src="built.js"></script>',
    'source.js': `document.body.innerHTML = '<h1>Cart</h1><p id="total">100</p>';`,
  };
  const { confirm } = await makeProver(files, {}, { setup: { command, hosts: [host] } });
  const spec = specOf({ expected: "await expect(page.getByText('100')).toBeHidden({ timeout: 3000 });" });

  const verdicts = [(await confirm(spec)).verdict, (await confirm(spec)).verdict];

  expect([verdicts, installs]).toEqual([['BLOCKED', 'REPRODUCED'], 2]);
});
