import { expect, test } from '@playwright/test';

test('a class with a teacher still names them', async ({ page }) => {
  await test.step('open the page of Glazing', async () => {
    await page.goto('/classes/2');
  });
  await test.step('expected', async () => {
    await expect(page.getByText('Taught by Marta Silva')).toBeVisible();
  });
});
