import { expect, test } from '@playwright/test';

test.use({ timezoneId: 'America/Toronto' });

test('a booking keeps the time of the club for a member abroad', async ({ page }) => {
  const errors: string[] = [];
  page.on('pageerror', ({ message }) => errors.push(message.split('.')[0]));

  await test.step('open my bookings, and wait until the page responds', async () => {
    await page.goto('/bookings');
    await expect(async () => {
      await page.getByRole('button', { name: 'Show the' }).click();
      await expect(page.getByRole('button', { name: 'Show the soonest first' })).toBeVisible();
    }).toPass();
  });
  await test.step('expected', async () => {
    expect(errors, 'the page hydrates without an error').toEqual([]);
    await expect(page.getByRole('time')).toHaveText('4 June 2030, 18:30');
  });
});
