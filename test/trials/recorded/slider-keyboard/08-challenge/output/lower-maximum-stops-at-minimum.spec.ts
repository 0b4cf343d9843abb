import { expect, test } from '@playwright/test';

test('lowering the maximum stops at the minimum', async ({ page }) => {
  const price = page.getByText(/^Price:/);
  const minimum = page.getByRole('slider', { name: 'Minimum price' });
  const maximum = page.getByRole('slider', { name: 'Maximum price' });
  await test.step('open the bike listing', async () => {
    await page.goto('/');
    await expect(price).toHaveText('Price: $200 to $300');
  });
  await test.step('press left four times on the maximum', async () => {
    for (let i = 0; i < 4; i++) await maximum.press('ArrowLeft');
    await expect(maximum).toBeFocused();
  });
  await test.step('expected', async () => {
    await expect(price).toHaveText('Price: $200 to $200');
    await expect(maximum).toHaveAttribute('aria-valuetext', '200.00');
  });
});
