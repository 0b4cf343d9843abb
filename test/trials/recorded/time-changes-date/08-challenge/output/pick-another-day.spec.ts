import { expect, test } from '@playwright/test';

test.use({ timezoneId: 'UTC' });

test('picking another day keeps the time', async ({ page }) => {
  const field = page.getByRole('textbox', { name: 'Visit date and time' });
  const hour = page.getByRole('spinbutton', { name: 'Hour' });
  await test.step('open the picker', async () => {
    await page.clock.setFixedTime(new Date('2024-06-10T08:00:00Z'));
    await page.goto('/');
    await expect(field).toHaveValue('18/06/2024 09:30');
    await field.click();
    await expect(hour).toBeVisible();
  });
  await test.step('pick 20 June', async () => {
    await page.getByLabel('June 20, 2024').click();
  });
  await test.step('expected', async () => {
    await expect(field).toHaveValue('20/06/2024 09:30');
  });
});
