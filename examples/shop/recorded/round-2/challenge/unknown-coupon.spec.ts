import { expect, test } from '@playwright/test';

test('an unknown coupon leaves the cart at full price', async ({ page }) => {
  await test.step('try an unknown coupon', async () => {
    await page.goto('/');
    await page.getByLabel('Coupon code').fill('WINTER50');
    await page.getByRole('button', { name: 'Apply' }).click();
    await expect(page.getByText('We do not know that code.')).toBeVisible();
  });
  await test.step('add a third pot', async () => {
    await page.getByLabel('Quantity of Terracotta pot').fill('3');
    await expect(page.getByLabel('Subtotal')).toHaveText('$80.00');
  });
  await test.step('expected', async () => {
    await expect(page.getByLabel('Total', { exact: true }), 'nothing is taken off').toHaveText('$85.00');
  });
});
