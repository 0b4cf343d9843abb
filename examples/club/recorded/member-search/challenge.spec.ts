import { expect, test } from '@playwright/test';

test('clearing the search brings everyone back', async ({ page }) => {
  await test.step('search for Tomas, and clear the search', async () => {
    await page.goto('/members');
    await page.getByText('Marco Reis').waitFor();
    await page.getByLabel('Name').fill('Tomas');
    await page.getByText('Marco Reis').waitFor({ state: 'hidden' });
    await page.getByLabel('Name').clear();
  });
  await test.step('expected', async () => {
    await expect(page.getByRole('listitem')).toHaveCount(5);
  });
});
