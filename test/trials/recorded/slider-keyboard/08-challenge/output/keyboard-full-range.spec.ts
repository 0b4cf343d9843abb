import { expect, test } from '@playwright/test';

test('arrow keys widen the filter to both ends', async ({ page }) => {
  const price = page.getByText(/^Price:/);
  const minimum = page.getByRole('slider', { name: 'Minimum price' });
  const maximum = page.getByRole('slider', { name: 'Maximum price' });
  await test.step('open the bike listing', async () => {
    await page.goto('/');
    await expect(price).toHaveText('Price: $200 to $300');
  });
  await test.step('press each handle past its end of the track', async () => {
    for (let i = 0; i < 5; i++) await minimum.press('ArrowLeft');
    for (let i = 0; i < 15; i++) await maximum.press('ArrowRight');
    await expect(maximum).toBeFocused();
  });
  await test.step('expected', async () => {
    await expect(price).toHaveText('Price: $0 to $1000');
    await expect(page.getByRole('listitem')).toHaveCount(5);
  });
});
