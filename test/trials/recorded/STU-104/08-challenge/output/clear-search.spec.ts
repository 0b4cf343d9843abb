import { expect, test } from '@playwright/test';

test('clearing a search with no matches lists every product again', async ({ page }) => {
  const search = page.getByLabel('Search');
  const status = page.getByRole('status');
  const rows = page.locator('tbody').getByRole('row');

  await test.step('open the catalogue', async () => {
    await page.goto('/catalogue');
    await expect(status).toHaveText('18 products', { timeout: 15000 });
  });
  await test.step('search for something that is not sold', async () => {
    await search.fill('zzzz');
    await expect(status).toHaveText('0 products', { timeout: 15000 });
    await expect(rows).toHaveCount(0);
  });
  await test.step('clear the search', async () => {
    await search.clear();
    await expect(search).toHaveValue('');
  });
  await test.step('expected', async () => {
    await expect(status).toHaveText('18 products', { timeout: 15000 });
    await expect(rows, 'every product is listed').toHaveCount(18);
  });
});
