import { expect, test } from '@playwright/test';

test.use({ timezoneId: 'America/Vancouver' });

test('an evening order is shown as placed on the local day', async ({ page }) => {
  const date = page.locator('dt:text-is("Placed") + dd');

  await test.step('open order 1050', async () => {
    await page.goto('/orders/1050');
    await expect(page.getByRole('heading', { name: /1050/ })).toBeVisible();
    await expect(date).toBeVisible();
  });
  await test.step('expected', async () => {
    await expect(date, 'an evening order is shown as placed on the local day').toHaveText('15 February 2027');
  });
});
