import { expect, test } from '@playwright/test';

test.use({ viewport: { width: 1440, height: 900 } });

test('orders sit beside the sidebar on a laptop', async ({ page }) => {
  await test.step('open the orders', async () => {
    await page.goto('/orders');
    await expect(page.getByRole('link', { name: '#1052' })).toBeVisible();
  });
  await test.step('expected', async () => {
    const nav = (await page.getByRole('navigation').boundingBox())!;
    const main = (await page.getByRole('main').boundingBox())!;
    expect(main.x, 'the content starts where the sidebar ends').toBe(nav.x + nav.width);
    expect(main.width, 'the content keeps its width limit').toBe(960);
  });
});
