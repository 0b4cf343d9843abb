import { expect, test } from '@playwright/test';

test.setTimeout(150_000);

test('a side of a room may have a decimal comma or a decimal point', async ({ page }) => {
  await test.step('open the estimate', async () => {
    await page.goto('/flooring');
    await page.getByLabel('Width').fill('4');
  });
  await test.step('expected', async () => {
    for (const [length, area] of [
      ['3,5', 14],
      ['2,75', 11],
      ['3.5', 14],
      ['12', 48],
    ]) {
      await page.getByLabel('Length').fill(length);
      await expect(page.getByRole('status')).toHaveText(new RegExp(`^${area} m²`));
    }
  });
});
