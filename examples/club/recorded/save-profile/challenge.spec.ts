import { expect, test } from '@playwright/test';

test('a member without a phone number still has a profile', async ({ page }) => {
  await test.step('open the profile', async () => {
    await page.goto('/profile');
  });
  await test.step('expected', async () => {
    await expect(page.getByLabel('Name')).toHaveValue('Ines Duarte');
    await expect(page.getByLabel('Phone')).toBeEmpty();
  });
});
