import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { counter } from '../support/counter-app.ts';
import { makeProject } from '../support/project.ts';

const fixtures = `import { test as base } from '@playwright/test';
export { expect } from '@playwright/test';
export const test = base.extend({
  add: ({ page }, use) => use(() => page.getByTestId('add').click()),
});
`;

const spec = `import { expect, test } from './fixtures';

test('the counter', async ({ page, add }) => {
  await test.step('add one', async () => {
    await page.goto('/');
    await add();
  });
  await test.step('expected', async () => {
    await expect(page.getByRole('status')).toHaveText('1');
  });
});
`;

test("a spec that uses the repository's suite is kept in it, and the description's command proves it again", async () => {
  const project = await makeProject({
    config: { playwright: { config: 'playwright.config.ts', imports: ['e2e/**'] }, rules: { specs: 'e2e/bugs' } },
    files: {
      'app.js': `${counter.files['app.js']}document.querySelector('#add').onclick = function add() { count.value.plus(1); };\n`,
      'e2e/fixtures.ts': fixtures,
      'playwright.config.ts':
        "export default { testDir: 'e2e', testMatch: '*.e2e.ts', expect: { timeout: 2000 }, use: { testIdAttribute: 'id' } };",
    },
    script: {
      reproduce: { files: { 'repro.spec.ts': spec }, shell: 'run-spec "$ISSUE_FIXER_OUTPUT/repro.spec.ts"' },
      fix: ({ nth }) => (nth === 1 ? { edits: { 'e2e/fixtures.ts': `${fixtures}// Mended\n` } } : undefined),
    },
  });

  const { ticket, stderr } = await project.fix();

  expect(ticket, stderr).toMatchObject({ outcome: 'published', rounds: 2 });
  const { prompt, printed } = project.agent.runs.find(({ phase }) => phase === 'reproduce');
  expect(prompt).toMatch(/`e2e\/\*\*`\. Write each import as if the spec lay in `e2e`/);
  expect(printed).toContain('FAILED in "expected"');
  expect(stderr).toMatch(/REFUSED The fix changes what the spec imports/);
  const description = readFileSync(ticket.description, 'utf8');
  expect(description).toContain('1. Add one: open `/`, click "add".');
  expect(description).toMatch(/removes this error.*TypeError: count\.value\.plus is not a function\n +at .*app\.js:4/s);
  expect(description).not.toContain('Call log');

  project.git('switch', '--quiet', ticket.branch);
  const [, ...command] = /^issue-fixer prove e2e\/bugs\/twos\.e2e\.ts .*/m.exec(description)[0].split(' ');
  const proof = await project.run(...command);
  expect(proof).toMatchObject({ code: 0, stderr: expect.stringContaining('run 3 of 3 with the fix passed') });
});
