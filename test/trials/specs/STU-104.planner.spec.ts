import { expect, test } from '@playwright/test';

test.setTimeout(150_000);

test('a late answer to an earlier search is not shown', async ({ page }) => {
  const search = page.getByLabel('Search');
  const errors = [];
  page.on('pageerror', (error) => errors.push(error.message));
  await test.step('open the catalogue', async () => {
    await page.goto('/catalogue');
    await page.getByText('18 products').waitFor();
  });
  await test.step('search for l, whose answer is held up, and then for lamp', async () => {
    await page.route('**/api/catalogue?q=l', async (route) => {
      // A fix may also make the second search wait for the first, so this cannot wait for ever.
      await page
        .getByText(/^2 products/)
        .waitFor({ timeout: 15_000 })
        .catch(() => {});
      await route.continue().catch(() => {});
    });
    const sent = page.waitForRequest('**/api/catalogue?q=l', { timeout: 10_000 }).catch(() => null);
    await search.fill('l');
    const early = await sent;
    await search.fill('lamp');
    await early?.response();
    await page.waitForTimeout(3000);
  });
  await test.step('expected', async () => {
    await expect(page.locator('tbody td:first-child')).toHaveText(['Arc floor lamp', 'Paper table lamp']);
    await expect(page.getByRole('status')).toHaveText('2 products');
    await search.fill('');
    await expect(page.getByRole('status')).toHaveText('18 products', { timeout: 20_000 });
    expect(errors).toEqual([]);
  });
});
