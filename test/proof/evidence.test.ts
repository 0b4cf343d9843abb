import { execFileSync } from 'node:child_process';
import { unzipSync } from 'fflate';
import { build } from 'rolldown';
import { expect, test } from 'vitest';
import { scrubFiles } from '../../proof/evidence.ts';
import { makeProver, shortenSeries } from './support.ts';

const sources = (word: string) => ({
  'src/main.ts': `import { listen } from '../node_modules/framework/index.js';
import { save, unused } from './notes.ts';
function greet(): void {
  document.title = 'Notes';
}
greet();
listen('#save', save);
listen('#other', unused);`,
  'src/notes.ts': `type Note = { title: string };

function showToast(text: string) {
  const toast = document.body.appendChild(document.createElement('div'));
  toast.style.cssText = 'position: fixed; left: 0; top: 0; width: 200px; height: 50px; background: #f00';
  toast.textContent = text;
  setTimeout(() => toast.remove(), 4000);
}
function titleOf(note?: Note) {
  return note!.title;
}
export function save() {
  showToast('${word}');
  void fetch('/missing', { headers: { authorization: 'Bearer short', 'x-team': 'team-value-4711-abc' } });
  document.title = titleOf((window as any).note);
}
export function unused() {
  document.title = 'Other';
}`,
  'node_modules/framework/index.js': `export function listen(selector, handler) {
  document.querySelector(selector).addEventListener('click', function dispatch() { handler(); });
}`,
});

/** An app whose own code and framework are in one bundle, with a source map. */
async function app(word: string) {
  const files = sources(word);
  const inMemory = {
    name: 'in-memory',
    resolveId: (id: string, from = '/') => new URL(id, `file://${from}`).pathname,
    load: (id: string) => files[id.slice(1)],
  };
  const { output } = await build({
    input: '/src/main.ts',
    cwd: '/',
    plugins: [inMemory],
    write: false,
    output: { dir: '/built', sourcemap: true },
  });
  const { 'node_modules/framework/index.js': _, ...own } = files;
  return {
    ...own,
    ...Object.fromEntries(output.map((file) => [`built/${file.fileName}`, 'code' in file ? file.code : file.source])),
    'index.html': `<!doctype html><h1 style="margin-top: 80px">My notes</h1><button id="save">Save</button>
      <button id="other">Other</button><script type="module" src="/built/main.js"></script>`,
  };
}

const spec = `import { expect, test } from '@playwright/test';
test('saving says so', async ({ page }) => {
  await test.step('open', async () => {
    await page.goto('/');
    await expect(page.getByRole('heading')).toContainText('notes');
    for (const least of [0, 1]) expect(await page.getByRole('button').count()).toBeGreaterThan(least);
    await expect.poll(() => page.title()).toMatch(/^No/);
  });
  await test.step('save', () => page.getByRole('button', { name: 'Save' }).click());
  await test.step('expected', async () => {
    await expect(page.getByText('Saved')).toBeVisible();
    await expect(page.getByText('Saved')).toBeHidden({ timeout: 20_000 });
  });
});`;

function showsToast(picture: Buffer) {
  const pixel = ['-vf', 'crop=2:2:180:40', '-f', 'rawvideo', '-pix_fmt', 'rgb24', '-'];
  return (
    execFileSync('ffmpeg', ['-v', 'error', '-i', '-', ...pixel], { input: picture }).toString('hex', 0, 3) === 'ff0000'
  );
}

const textIn = (trace: Buffer) => Buffer.concat(Object.values(unzipSync(trace))).toString();

test('a proof shows what a developer would look at first', async () => {
  shortenSeries();
  const { confirm, validate } = await makeProver(await app('Svaed'));
  const before = await confirm(spec);
  const after = await validate(spec, before, await app('Saved'));
  expect(after.verdict, after.reason).toBe('FIXED');
  const report = String(before.files['report.txt']);

  expect(report).toMatch(
    /TypeError: .*\n {4}at titleOf \(src\/notes.ts:10:\d+\)\n {4}at save \(src\/notes.ts:15:\d+\)\n\n/,
  );
  expect(report.match(/toBeVisible\(\) failed|element\(s\) not found|404/g)).toHaveLength(3);
  expect(report).toMatch(/^ok open \(line 3, \d+ ms\)$/m);
  expect(report.match(/(?<=ms\): ).*/g)).toEqual([
    'expected "notes", received "My notes"',
    'expected 0, received 2',
    'expected 1, received 2',
    'expected /^No/, received "Notes"',
  ]);

  const functions = String(before.files['functions.txt']);
  expect(functions).toMatch(
    /"save".*\nsrc\/notes.ts: showToast:3, titleOf:9, save:12\n\n.*"open".*\nsrc\/main.ts: greet:3\n/,
  );
  expect(functions).not.toMatch(/unused|dispatch|listen/);

  // On both sides the toast is gone when the test ends.
  expect([before.files['before.png'], after.files['after.png']].map(showsToast)).toEqual([true, true]);
  const steps = JSON.parse(String(after.files['after-steps.json']));
  expect(steps.map(({ title, picture }) => [title, showsToast(after.files[picture])])).toEqual([
    ['open', false],
    ['save', true],
    ['expected', false],
  ]);

  for (const trace of [before.files['before-trace.zip'], after.files['after-trace.zip']]) {
    expect(textIn(trace)).toMatch(/"method":"click"[\s\S]*frame-snapshot/);
    expect(textIn(trace)).toContain('{"name":"authorization","value":"[hidden]"}');
    expect(textIn(trace)).not.toContain('Bearer short');
  }
  const scrubbed = scrubFiles(before.files, { TEAM_KEY: 'team-value-4711-abc' });
  expect(textIn(scrubbed['before-trace.zip'])).toContain('{"name":"x-team","value":"[TEAM_KEY]"}');
  expect(scrubbed['before.png']).toBe(before.files['before.png']);
});
