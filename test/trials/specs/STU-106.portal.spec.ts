import { expect, test } from '@playwright/test';

test.setTimeout(150_000);

test('a filter that is chosen on a later page shows its orders', async ({ page }) => {
  const press = (name) => page.getByRole('button', { name, exact: true }).click();
  const orders = page.locator('tbody a');
  await test.step('go to the second page, and choose Delivered', async () => {
    await page.goto('/orders');
    await press('Next');
    await expect(orders.first()).toHaveText('#1047');
    await press('Delivered');
  });
  await test.step('expected', async () => {
    await expect(orders).toHaveText(['#1045', '#1043', '#1042']);
    await expect(page.getByRole('status')).toContainText('Page 1');
    await press('Open');
    await press('Next');
    await expect(orders).toHaveText(['#1044', '#1041']);
  });
});
