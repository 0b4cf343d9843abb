import { expect, test } from '@playwright/test';

test('raising the minimum price by keyboard stops at the maximum', async ({ page }) => {
  const price = page.getByText(/^Price:/);
  const minimum = page.getByRole('slider', { name: 'Minimum price' });
  await test.step('open the bike listing', async () => {
    await page.goto('/');
    await expect(price).toHaveText('Price: $200 to $300');
  });
  await test.step('tab to the left handle', async () => {
    await page.keyboard.press('Tab');
    await expect(minimum).toBeFocused();
  });
  await test.step('press the right arrow twice to reach the maximum', async () => {
    await page.keyboard.press('ArrowRight');
    await page.keyboard.press('ArrowRight');
    await expect(price).toHaveText('Price: $300 to $300');
  });
  await test.step('press the right arrow twice more', async () => {
    await page.keyboard.press('ArrowRight');
    await page.keyboard.press('ArrowRight');
    await expect(minimum).toBeFocused();
  });
  await test.step('expected', async () => {
    await expect(price, 'the minimum stops at the maximum').toHaveText('Price: $300 to $300');
    await expect(page.getByRole('listitem'), 'only bikes within budget are listed').toHaveText(['Folding commuter, $300']);
  });
});
