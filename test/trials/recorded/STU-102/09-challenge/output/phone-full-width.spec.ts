import { expect, test } from '@playwright/test';

test.use({ viewport: { width: 390, height: 900 } });

test('orders fill the width below the navigation on a phone', async ({ page }) => {
  await test.step('open the orders', async () => {
    await page.goto('/orders');
    await expect(page.getByRole('link', { name: '#1052' })).toBeVisible();
  });
  await test.step('expected', async () => {
    const nav = (await page.getByRole('navigation').boundingBox())!;
    const main = (await page.getByRole('main').boundingBox())!;
    expect([main.x, main.width], 'the content fills the screen').toEqual([0, 390]);
    expect(main.y, 'the content is below the navigation').toBeGreaterThanOrEqual(nav.y + nav.height);
  });
});
