import { expect, test } from '@playwright/test';

test('lengths with a decimal point and a unit are still estimated', async ({ page }) => {
  await test.step('open the flooring page', async () => {
    await page.goto('/flooring');
    await expect(page.getByRole('heading', { name: 'Flooring' })).toBeVisible();
  });
  await test.step('enter a room of 3.125 m by 4 m', async () => {
    await page.getByLabel('Length (m)').fill('3.125 m');
    await page.getByLabel('Width (m)').fill('4 m');
    await expect(page.getByLabel('Width (m)')).toHaveValue('4 m');
  });
  await test.step('expected', async () => {
    await expect(page.getByRole('status'), 'lengths with a decimal point and a unit are still estimated').toHaveText('12.5 m²: 7 packs, €448.00');
  });
});
