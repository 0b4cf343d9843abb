import { expect, test } from '@playwright/test';

test('a coupon lowers the cart total', async ({ page }) => {
  const total = page.getByLabel('Total', { exact: true });

  await test.step('open the cart', async () => {
    await page.goto('/');
    await expect(total).toHaveText('$73.00');
  });
  await test.step('apply the coupon SPRING20', async () => {
    await page.getByLabel('Coupon code').fill('SPRING20');
    await page.getByRole('button', { name: 'Apply' }).click();
    await expect(page.getByLabel('Discount')).toHaveText('-$13.60');
  });
  await test.step('expected', async () => {
    await expect(total, 'the total is the goods, less the discount, plus shipping').toHaveText('$59.40');
  });
});
