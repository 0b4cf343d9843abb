import { expect, test } from '@playwright/test';

test('typing lamp quickly lists only the lamps', async ({ page }) => {
  const pending = new Set();
  page.on('request', (request) => {
    if (request.url().includes('/api/catalogue')) pending.add(request);
  });
  page.on('requestfinished', (request) => pending.delete(request));
  page.on('requestfailed', (request) => pending.delete(request));
  const search = page.getByLabel('Search');

  await test.step('open the catalogue', async () => {
    await page.goto('/catalogue');
    await expect(page.getByRole('status')).toHaveText('18 products', { timeout: 15000 });
  });
  await test.step('type lamp quickly', async () => {
    await search.pressSequentially('lamp', { delay: 30 });
    await expect(search).toHaveValue('lamp');
  });
  await test.step('let every search finish or be cancelled', async () => {
    await expect.poll(() => pending.size, { timeout: 15000 }).toBe(0);
    await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
    await expect(page.getByRole('status')).toHaveText(/\d+ products?/);
  });
  await test.step('expected', async () => {
    await expect(page.locator('tbody').getByRole('row'), 'only the two lamps are listed').toHaveText([
      /Arc floor lamp/,
      /Paper table lamp/,
    ]);
    await expect(page.getByRole('status')).toHaveText('2 products');
  });
});
