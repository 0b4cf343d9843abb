import { expect, test } from '@playwright/test';

test('a phone number is saved', async ({ page }) => {
  await test.step('enter a phone number and press Save', async () => {
    await page.goto('/profile');
    await expect(page.getByLabel('Phone')).toBeEmpty();
    await page.getByLabel('Phone').fill('210 000 111');
    const answer = page.waitForResponse((response) => response.request().method() === 'POST');
    await page.getByRole('button', { name: 'Save' }).click();
    await answer;
  });
  await test.step('open the profile again', async () => {
    await page.goto('/profile');
  });
  await test.step('expected', async () => {
    await expect(page.getByLabel('Phone')).toHaveValue('210 000 111');
  });
});
