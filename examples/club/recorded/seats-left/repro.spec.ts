import { expect, test } from '@playwright/test';

test('a class that nobody has booked has all its seats', async ({ page }) => {
  await test.step('open the list of classes', async () => {
    await page.goto('/');
  });
  await test.step('expected', async () => {
    await expect(page.getByRole('listitem').filter({ hasText: 'Glazing' })).toContainText('8 seats left');
  });
});
