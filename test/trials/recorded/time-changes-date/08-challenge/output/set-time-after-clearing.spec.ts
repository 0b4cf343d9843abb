import { expect, test } from '@playwright/test';

test.use({ timezoneId: 'UTC' });

test('raising the hour in an empty field starts from today at noon', async ({ page }) => {
  const field = page.getByRole('textbox', { name: 'Visit date and time' });
  const hour = page.getByRole('spinbutton', { name: 'Hour' });
  await test.step('open the picker', async () => {
    await page.clock.setFixedTime(new Date('2024-06-10T08:00:00Z'));
    await page.goto('/');
    await expect(field).toHaveValue('18/06/2024 09:30');
    await field.click();
    await expect(hour).toBeVisible();
  });
  await test.step('clear the field and reopen the picker', async () => {
    await field.press('Backspace');
    await expect(field).toHaveValue('');
    await field.click();
    await expect(hour).toHaveValue('12');
  });
  await test.step('raise the hour', async () => {
    await hour.hover();
    await hour.locator('..').locator('.arrowUp').click();
  });
  await test.step('expected', async () => {
    await expect(field).toHaveValue('10/06/2024 13:00');
  });
});
