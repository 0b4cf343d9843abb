import { staticServer } from './bugs.ts';

const script = (step: number, reset = 0) => `const count = document.querySelector('output');
document.querySelector('#add').onclick = () => { count.textContent = Number(count.textContent) + ${step}; };
document.querySelector('#reset').onclick = () => { count.textContent = ${reset}; };
`;

const spec = (clicks: string[], expected: string) => `import { expect, test } from '@playwright/test';

test('the counter', async ({ page }) => {
  await test.step('open the page and click', async () => {
    await page.goto('/');
${clicks.map((name) => `    await page.getByRole('button', { name: '${name}' }).click();`).join('\n')}
  });
  await test.step('expected', async () => {
    expect(await page.locator('output').textContent(), 'the count').toBe('${expected}');
  });
});
`;

/** The smallest app with a bug that a browser can show: Add counts in twos. */
export const counter = {
  files: {
    ...staticServer.files,
    'index.html':
      '<!doctype html><title>Counter</title><output>0</output> <button id="add">Add</button> <button id="reset">Reset</button><script src="app.js"></script>\n',
    'app.js': script(2),
  },
  serve: staticServer.serve,
  ticket: '# Add counts in twos\n\nClick Add once. Expected 1, and it shows 2.\n',
  spec: spec(['Add'], '1'),
  resetSpec: spec(['Add', 'Reset'], '0'),
  fixed: { 'app.js': script(1) },
  stillWrong: { 'app.js': script(3) },
  fixedButBreaksReset: { 'app.js': script(1, 5) },
};
