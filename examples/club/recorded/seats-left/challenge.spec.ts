import { expect, test } from '@playwright/test';

test('bookings still take seats', async ({ page }) => {
  await test.step('open the list of classes', async () => {
    await page.goto('/');
  });
  await test.step('expected', async () => {
    await expect(page.getByRole('listitem').filter({ hasText: 'Wheel throwing' })).toContainText('3 seats left');
    await expect(page.getByRole('listitem').filter({ hasText: 'Open studio' })).toContainText('11 seats left');
  });
});
