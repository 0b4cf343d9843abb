import { expect, test } from '@playwright/test';

test.setTimeout(150_000);

test('the menu covers no order at any width', async ({ page }) => {
  const covered = [];
  await test.step('look at the orders at each width', async () => {
    await page.goto('/orders');
    const link = page.getByRole('link', { name: '#1052' });
    await link.waitFor();
    for (const width of [390, 767, 768, 769, 1280]) {
      await page.setViewportSize({ width, height: 1024 });
      const isOnTop = await link.evaluate((element) => {
        const { x, y, width, height } = element.getBoundingClientRect();
        return document.elementFromPoint(x + width / 2, y + height / 2) === element;
      });
      const hasMenu = await page.getByRole('link', { name: 'Orders' }).isVisible();
      if (!isOnTop || !hasMenu) covered.push(width);
    }
  });
  await test.step('expected', async () => {
    expect(covered).toEqual([]);
  });
});
