import { expect, test } from 'vitest';
import { readSpec } from '../../proof/spec/read.ts';
import { bugNames, realBug } from '../support/bugs.ts';
import { specOf } from './support.ts';

const read = (parts, signedIn = false) =>
  readSpec(Buffer.from(typeof parts === 'string' ? parts : specOf(parts)), { signedIn });

test.each([
  ['imports a module of Node', { top: "import fs from 'node:fs';" }, /Line 2: .*may not use Node/],
  ['imports the source', { top: "import { total } from '../src/cart';" }, /import only/],
  ['passes on another module', { top: "export * from 'node:fs';" }, /import only/],
  ['imports late', { before: "await import('node:fs');" }, /import only/],
  ['requires a module', { before: "require('fs');" }, /may not use Node/],
  ['writes its own report', { before: "process.stdout.write('{}');" }, /may not use Node/],
  ['reaches Node through globalThis', { before: "globalThis['pro' + 'cess'];" }, /may not use Node/],
  ["reaches Node through its module's arguments", { top: 'arguments[1];' }, /may not use Node/],
  ['evaluates text', { before: "eval('1');" }, /may not use Node/],
  ['makes a function from text', { before: "new Function('return 1');" }, /may not use Node/],
  ['climbs to a constructor', { before: 'const { constructor: make } = page.goto;' }, /constructor is not allowed/],
  ['changes a built-in', { before: "JSON.stringify = () => '';" }, /only to its own variables/],
  ["adds a step through Playwright's insides", { before: 'info._addStep({});' }, /private members/],
  ['defines its own matcher', { top: 'expect.extend({ toBe: () => ({ pass: true }) });' }, /extend is not allowed/],
  ['defines its own fixtures', { top: 'test.extend({});' }, /extend is not allowed/],
  ['sets the content', { before: "await page.setContent('<p>1</p>');" }, /setContent is not allowed/],
  ['adds a script', { before: "await page['addScriptTag']({ content: '' });" }, /addScriptTag/],
  ['adds a style', { before: "await page.addStyleTag({ content: '' });" }, /addStyleTag/],
  ['writes the body', { before: "await page.evaluate(() => { document.body.innerHTML = ''; });" }, /rewrites/],
  ['writes a text', { before: "await page.$eval('p', (p) => { p.textContent = '1'; });" }, /rewrites/],
  ['writes the document', { before: 'await page.evaluate("document.write(1)");' }, /rewrites/],
  ['starts its own browser', { before: 'await context.browser().browserType().launch();' }, /browserType is not/],
  ['asks for Playwright', { top: 'test.beforeEach(async ({ playwright }) => {});' }, /playwright is not allowed/],
  ['turns the observer off', { top: 'test.use({ _observer: undefined });' }, /sets _observer/],
  ['asks for our settings', { top: 'test.beforeEach(async ({ _settings }) => {});' }, /private members/],
  ['takes a private member by a detour', { before: 'const [it] = [page]; it._channel;' }, /private members/],
  ['moves its base URL', { top: "test.use({ baseURL: 'https://staging.example.test' });" }, /sets baseURL/],
  ['makes up a location', { before: "await test.step('a', () => {}, { location: {} });" }, /location/],
  ['is the only test', { top: "test.only('a', () => {});" }, /only is not allowed/],
  ['is marked to fail', { before: 'test.fail();' }, /fail is not allowed/],
  ['is skipped', { before: 'test.skip();' }, /skip is not allowed/],
  ['is marked to be fixed', { before: 'test.fixme();' }, /fixme is not allowed/],
  ['asks for retries', { top: 'test.describe.configure({ retries: 2 });' }, /Retries/],
  ['looks at which run it is', { before: 'info.repeatEachIndex;' }, /Every run must do the same/],
  ['fetches the source', { expected: "expect(await request.get('/src/cart.ts')).toBeOK();" }, /source/],
  ['needs a stored picture', { expected: 'await expect(page).toHaveScreenshot();' }, /No stored picture/],
  ['expects one thing or another', { expected: 'expect(1).toBe(page.url() ? 1 : 2);' }, /depends on a condition/],
  ['chooses what to expect', { expected: 'let n = 1; if (page.url()) n = 2; expect(1).toBe(n);' }, /condition/],
  ['chooses its matcher', { expected: 'expect(1)[page.url()](1);' }, /depends on a condition/],
  ['does not parse', { top: 'const = ;' }, /does not compile.*\(2:6\)/],
  ['is huge', { top: `// ${'x'.repeat(200_000)}` }, /Keep it under/],
])('a spec that %s is refused unread by any browser', (_what, parts, reason) => {
  expect(read(parts).refusal).toMatch(reason);
});

test.each([
  ['imports types', { top: "import type { Page } from '@playwright/test'; let later: Function | Page;" }],
  ['emulates a phone', { top: "test.use({ ...devices['iPhone 13'], timezoneId: 'Asia/Seoul' });" }],
  [
    'uses everyday words',
    { top: 'const process = { only: 1, skip: 2, browser: 3, _id: 4 }; process.only + process._id;' },
  ],
  ['names a source file in a query', { before: "await page.goto('/?file=main.ts');" }],
  ['reads a field of JSON', { expected: "const json = JSON.parse(await page.innerText('p')); json._type;" }],
  ['reads fields of rows', { expected: "(await (await request.get('/a')).json()).map((row) => row._type);" }],
  ['asserts on a field of any object', { expected: "let row; expect(row._type).toBe('a');" }],
  ['looks up the name of a source file', { before: "new Map().get('main.ts'); request.get('/api/files/main.ts');" }],
  ['is a second user', { top: 'test.beforeEach(async ({ browser }) => { await browser.newContext(); });' }],
  ['looks inside the page', { before: 'await page.evaluate(() => globalThis.picker._input.constructor.name);' }],
  [
    'patches the page',
    { top: 'function seed() { Math.random = () => 0.5; }', before: 'await page.addInitScript(seed);' },
  ],
  ['branches while measuring', { expected: 'const n = await page.evaluate(() => (a ? 1 : 2)); expect(1).toBe(n);' }],
  ['sets its timeouts', { top: 'test.describe.configure({ timeout: 9000 }); expect.configure({ timeout: 1 });' }],
])('a spec that %s is accepted', (_what, parts) => {
  expect(read(parts).refusal).toBeUndefined();
});

test.each(bugNames)('the spec of %s is accepted, and its runs may overlap', (name) => {
  expect(read(realBug(name).spec.toString())).toMatchObject({ timed: false, writes: false, invented: [] });
});

test('a spec with a byte order mark and Windows line ends is accepted', () => {
  expect(read(`\uFEFF${specOf().replaceAll('\n', '\r\n')}`).refusal).toBeUndefined();
});

test('a stopwatch, a write and a stand-in for fetch are noticed', () => {
  expect(read({ before: 'await page.evaluate(() => performance.now());' }).timed).toBe(true);
  expect(read({ before: "await request.post('/api/reset');" }).writes).toBe(true);
  const standIn = "await page.addInitScript(() => { window.fetch = async () => new Response('1'); });";
  expect(read({ before: standIn }).invented).toEqual(['window.fetch']);
});

test('only what a spec closes last is left open', () => {
  const kept = (parts) => read(parts).source.match(/\w+(?=\.close\()/g);
  const before = 'await first.close();';
  expect(
    kept({ before, expected: 'try { expect(1).toBe(1); } finally { await Promise.all([a.close(), b.close()]); }' }),
  ).toEqual(['first']);
  expect(
    kept({ top: 'test.afterEach(async () => { await a.close(); });', expected: 'await b.close(); expect(1).toBe(1);' }),
  ).toEqual(['b']);
  expect(kept({ top: 'async function leave(a) { await a.close(); }' })).toEqual(['a']);
});

test('a spec may read cookies only where the harness does not sign in', () => {
  const parts = { before: 'await context.cookies();' };
  expect(read(parts).refusal).toBeUndefined();
  expect(read(parts, true).refusal).toMatch(/may not read the session/);
});

test('the routes to warm up are those that a spec opens, and those that it plainly waits for', () => {
  const before = `await page.goto('/sign-up'); await page.waitForURL('**/welcome'); await page.waitForURL('**/teams/*');
    await expect(page).toHaveURL(/\\/teams\\/new$/); await expect(page).toHaveURL(/\\/orders\\/\\d+/);`;
  expect(read({ before }).routes).toEqual(['/sign-up', '/welcome', '/teams/new']);
});
