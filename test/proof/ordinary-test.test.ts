import { expect, test } from 'vitest';
import { splitTests } from '../../proof/spec/ordinary-test.ts';
import { readSpec } from '../../proof/spec/read.ts';
import { counter } from '../support/counter-app.ts';

const file = `import { expect, test as it } from '@playwright/test';
it.describe('the cart', () => {
  it.beforeEach('open', ({ page }) => page.goto('/'));
  it.skip('old', async () => {
    throw new Error('left out');
  });
  it('sums', { tag: '@cart' }, async function ({ page }) {
    await expect(page).toHaveTitle('Sum');
  })
  it(\`short\`, ({ page }) => expect(page).toHaveURL('/'));
});
`;

test('each test of a file becomes a spec with its hooks, without the others, and on its own lines', () => {
  const tests = splitTests(file);
  const [, sums, short] = tests.map(({ spec }) => String(spec).split('\n'));

  expect(tests.map(({ title, lines }) => [title, lines.first, lines.last])).toEqual([
    ['old', 4, 6],
    ['sums', 7, 9],
    ['`short`', 10, 10],
  ]);
  expect([sums[2], sums[7]]).toEqual([file.split('\n')[2], file.split('\n')[7]]);
  expect(sums.join('\n')).not.toMatch(/left out|skip|short/);
  expect(short[9]).toContain("it.step('expected'");
  for (const lines of [sums, short]) expect(splitTests(lines.join('\n'))).toMatchObject([{ isOrdinary: false }]);
});

test("a ticket's spec stays as it is, byte for byte", () => {
  expect(splitTests(counter.spec)).toMatchObject([{ spec: Buffer.from(counter.spec), isOrdinary: false }]);
});

test("a suite's test is not refused for what only its neighbours import, or for a skip in other browsers", () => {
  const tests = splitTests(`import fs from 'node:fs';
    import { adminTest, expect } from './fixtures';
    adminTest('exports', () => fs.rmSync('a.csv'));
    adminTest('sums', async ({ page, browserName }) => {
      adminTest.skip(browserName === 'webkit', 'It is slow there');
      await expect(page).toHaveTitle('Sum');
    });`);
  const read = tests.map(({ spec }) => readSpec(spec, { signedIn: false, mayImport: true }));

  expect(read.map(({ imports }) => imports.map(({ specifier }) => specifier))).toEqual([
    ['node:fs', './fixtures'],
    ['./fixtures'],
  ]);
  expect(String(tests[1].spec).split('\n')[3]).toContain("adminTest.step('expected'");
});
