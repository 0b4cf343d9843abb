import { expect, test } from '@playwright/test';

test.use({ locale: 'de-DE' });

test('a room of 3,5 by 4 is estimated at 14 m² in a German browser', async ({ page }) => {
  await test.step('open the flooring page', async () => {
    await page.goto('/flooring');
    await expect(page.getByRole('heading', { name: 'Flooring' })).toBeVisible();
  });
  await test.step('enter a room of 3,5 by 4', async () => {
    await page.getByLabel('Length (m)').pressSequentially('3,5');
    await page.getByLabel('Width (m)').pressSequentially('4');
    await expect(page.getByRole('status')).toContainText('m²');
  });
  await test.step('expected', async () => {
    // 3.5 × 4 = 14 m². With 10% for offcuts, 15.4 m²: 8 packs of 2 m² at €64, so €512.
    await expect(page.getByRole('status'), 'the estimate is 14 m², 8 packs, €512').toHaveText(
      /^14 m²: 8 packs, (€\s?512[.,]00|512[.,]00\s€)$/,
    );
  });
});
