import { expect, test } from '@playwright/test';

test.use({ timezoneId: 'Europe/Berlin' });

test('Berlin still sees the booked delivery day', async ({ page }) => {
  const date = page.locator('dt:text-is("Delivery") + dd');

  await test.step('open order 1050', async () => {
    await page.goto('/orders/1050');
    await expect(page.getByRole('heading', { name: /1050/ })).toBeVisible();
    await expect(date).toBeVisible();
  });
  await test.step('expected', async () => {
    await expect(date, 'Berlin still sees the booked delivery day').toHaveText('15 March 2027');
  });
});
