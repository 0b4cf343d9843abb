import { expect, test } from '@playwright/test';

test('a class without a teacher has a page', async ({ page }) => {
  await test.step('open the page of the open studio', async () => {
    await page.goto('/classes/3');
  });
  await test.step('expected', async () => {
    await expect(page.getByRole('heading', { name: 'Open studio' })).toBeVisible();
    await expect(page.getByRole('button', { name: 'Book a seat' })).toBeVisible();
  });
});
