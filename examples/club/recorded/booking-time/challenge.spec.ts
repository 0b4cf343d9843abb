import { expect, test } from '@playwright/test';

test.use({ timezoneId: 'Pacific/Auckland' });

test('a booking keeps its day where it is already tomorrow', async ({ page }) => {
  await test.step('open my bookings', async () => {
    await page.goto('/bookings');
  });
  await test.step('expected', async () => {
    await expect(page.getByRole('time')).toHaveText('4 June 2030, 18:30');
  });
});
