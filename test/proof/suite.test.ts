import { expect, test } from 'vitest';
import { loadSpec } from '../../proof/spec/load.ts';
import { moveSpec } from '../../proof/suite/keep.ts';
import { readSuite } from '../../proof/suite/read.ts';
import { makeProver, shortenSeries } from './support.ts';

const page = (total: number) => ({
  'shop/cart.html': `<!doctype html><h1>Cart</h1><input aria-label="Coupon"><p data-qa="total">${total}</p><p data-qa="zone"></p>
    <script>document.querySelector('[data-qa=zone]').textContent = Intl.DateTimeFormat().resolvedOptions().timeZone</script>`,
});

const cartPage = (
  comparison = 'await expect(this.total).toShowAmount(amount);',
) => `import type { Page } from '@playwright/test';
import { expect } from '~/matchers';

const step = (method, { name }) => function (...values) { return method.apply(this, values); };

export class CartPage {
  constructor(private readonly page: Page) {}
  get total() { return this.page.getByTestId('total'); }
  @step
  async enter(coupon: string) { await this.page.getByLabel('Coupon').fill(coupon); }
  async expectTotal(amount: number) {
    ${comparison}
  }
}`;

const files = {
  ...page(100),
  'package.json': '{ "type": "module" }',
  'tsconfig.json': '{ "compilerOptions": { "paths": { "~/*": ["./e2e/support/*"] } } }',
  'node_modules/coupons/index.js': 'exports.upper = (text) => text.toUpperCase();',
  'playwright.config.ts': `import { defineConfig, devices } from '@playwright/test';
    process.env.SHOP_ZONE = 'Asia/Seoul';
    export default defineConfig({
      testDir: './e2e',
      testMatch: /\\.e2e\\.ts$/,
      retries: 2,
      globalSetup: './missing.ts',
      webServer: { command: 'exit 1', port: 1 },
      expect: { timeout: 1500 },
      use: { baseURL: 'http://localhost:3000/shop/', testIdAttribute: 'data-qa', trace: 'on', storageState: 'none.json' },
      projects: [
        { name: 'sign-in', testMatch: /setup/ },
        { name: 'safari', use: devices['Desktop Safari'] },
        { name: 'chromium', dependencies: ['sign-in'], use: { timezoneId: process.env.SHOP_ZONE } },
      ],
    });`,
  'e2e/data/coupon.txt': 'ten',
  'e2e/pages/cart.ts': cartPage(),
  'e2e/support/matchers.ts': `import { expect as base } from '@playwright/test';
    export const expect = base.extend({
      async toShowAmount(locator, amount: number) {
        const shown = Number(await locator.textContent());
        return { pass: shown === amount, message: () => 'It shows ' + shown };
      },
    });`,
  'e2e/fixtures.ts': `import { readFileSync } from 'node:fs';
    import { test as base } from '@playwright/test';
    import { upper } from 'coupons';
    import { CartPage } from './pages/cart.js';
    export { expect } from '@playwright/test';
    export const zone = process.env.SHOP_ZONE;
    export const test = base.extend<{ cart: CartPage }>({
      page: async ({ page }, use) => { await page.goto('cart.html'); await use(page); },
      cart: async ({ page }, use) => {
        const cart = new CartPage(page);
        await cart.enter(upper(readFileSync(new URL('./data/coupon.txt', import.meta.url), 'utf8')));
        await use(cart);
        await page.close();
      },
    });`,
  'src/total.ts': 'export const total = 100;',
};

const suite = { config: 'playwright.config.ts', imports: ['e2e/**'] };

const spec = `import { expect, test, zone } from './fixtures';
test('the total', async ({ page, cart }) => {
  await test.step('open', async () => {
    await expect(page.getByLabel('Coupon')).toHaveValue('TEN');
    await expect(page.getByTestId('zone')).toHaveText(zone);
  });
  await test.step('expected', () => cart.expectTotal(90));
});`;

test("a spec runs with the suite's settings, fixtures and page objects, which a fix cannot change", async () => {
  shortenSeries();
  const { confirm, validate } = await makeProver(files, { suite });

  const confirmation = await confirm(spec);

  expect(confirmation.verdict, confirmation.reason).toBe('REPRODUCED');
  expect(confirmation.record).toMatchObject({
    assertion: { file: 'e2e/pages/cart.ts', line: 12, message: expect.stringContaining('It shows 100') },
    suite: { testFolder: 'e2e', suffix: '.e2e.ts', files: expect.arrayContaining(['e2e/support/matchers.ts']) },
  });
  // The fixture closes the page, and that is after it was looked at.
  expect(String(confirmation.files['report.txt'])).toContain('heading "Cart"');
  const lenient = await validate(spec, confirmation, { 'e2e/pages/cart.ts': cartPage('expect(1).toBe(1);') });
  expect(lenient).toMatchObject({ verdict: 'NOT_FIXED', reason: expect.stringContaining('It shows 100') });
  const fixed = await validate(spec, confirmation, page(90));
  expect(fixed.verdict, fixed.reason).toBe('FIXED');
});

test('a spec may import only what is listed, and the rules still hold for its own text', async () => {
  const { runContext } = await makeProver(files, { suite: { imports: ['e2e'], keptIn: 'e2e' } });
  const refusalOf = async (top: string) => (await loadSpec(runContext, Buffer.from(top))).refusal;

  expect(await refusalOf("import { total } from '../src/total';")).toMatch(
    /imports \.\.\/src\/total\. It may import only/,
  );
  expect(await refusalOf("import fs from 'node:fs';")).toMatch(/imports node:fs\. It may import only/);
  expect(await refusalOf("import { upper } from 'coupons';")).toMatch(/imports coupons\. It may import only/);
  expect(await refusalOf("import { test } from './e2e/fixtures';")).toMatch(/base does not have.*folder e2e/);
  expect(await refusalOf("import { shopTest } from './fixtures'; shopTest.use({ baseURL: '' });")).toMatch(
    /sets baseURL/,
  );
});

test('a configuration that does not load blocks the proof with its error, and one for JavaScript refuses types', async () => {
  const { confirm, runContext } = await makeProver({
    'broken.config.js': "require('dotenv');",
    'plain.config.cjs': "module.exports = { testMatch: '*.check.js', timeout: 60000 };",
    'cart.check.js': '',
  });
  const using = (config: string) => ({ app: { ...runContext.app, suite: { config, imports: [] } } });

  expect(await confirm('', using('broken.config.js'))).toMatchObject({
    verdict: 'BLOCKED',
    reason: expect.stringMatching(/broken\.config\.js cannot be loaded.*Cannot find module 'dotenv'/s),
  });
  expect((await confirm('', using('none.config.ts'))).reason).toContain('none.config.ts is not committed');
  expect((await confirm('let total: number;', using('plain.config.cjs'))).reason).toMatch(/\.check\.js.*no types/);
  const { config } = await readSuite(runContext, using('plain.config.cjs').app.suite);
  expect(config).toMatchObject({ testFolder: '.', options: { timeout: 60_000 } });
});

test('a spec that is kept in another folder still imports the same files', () => {
  const source =
    "import { test } from './fixtures';\nimport { Cart } from '~/cart';\nimport { a } from \"./bugs/a.js\";";
  expect(String(moveSpec(Buffer.from(source), { importsFrom: 'e2e' }, 'e2e/bugs'))).toBe(
    "import { test } from '../fixtures';\nimport { Cart } from '~/cart';\nimport { a } from \"./a.js\";",
  );
});
