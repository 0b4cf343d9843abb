import { expect, test } from '@playwright/test';

test('moving a visit by one hour keeps its date', async ({ page }) => {
  const field = page.getByRole('textbox', { name: 'Visit date and time' });
  const hour = page.getByRole('spinbutton', { name: 'Hour' });
  await test.step('open the reschedule page', async () => {
    await page.goto('/');
    await expect(field).toHaveValue('18/06/2024 09:30');
  });
  await test.step('click the date field', async () => {
    await field.click();
    await expect(hour).toBeVisible();
    await expect(hour).toHaveValue('09');
  });
  await test.step('click the up arrow of the hour once', async () => {
    await hour.hover();
    // The arrow has no role or label.
    await hour.locator('..').locator('.arrowUp').click();
  });
  await test.step('save the visit', async () => {
    await page.getByRole('button', { name: 'Save visit' }).click();
    await expect(page.getByRole('status')).toContainText('Visit booked for');
  });
  await test.step('expected', async () => {
    await expect(page.getByRole('status'), 'same day, one hour later').toHaveText('Visit booked for 2024-06-18 10:30');
  });
});
