import { expect, test } from '@playwright/test';

test.use({ timezoneId: 'America/Vancouver' });

test('a client in Vancouver sees the booked delivery day', async ({ page }) => {
  const delivery = page.locator('dt:text-is("Delivery") + dd');

  await test.step('open order 1050', async () => {
    await page.goto('/orders/1050');
    await expect(page.getByRole('heading', { name: /1050/ })).toBeVisible();
    await expect(delivery).toBeVisible();
  });
  await test.step('expected', async () => {
    await expect(delivery, 'the delivery day is the day the van is booked for').toHaveText('15 March 2027');
  });
});
