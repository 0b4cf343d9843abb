import { expect, test } from '@playwright/test';

test.setTimeout(150_000);

test('a deposit may have a comma between its thousands', async ({ page }) => {
  await test.step('open an order of €3,480', async () => {
    await page.goto('/orders/1049');
    await page.getByLabel('Deposit').waitFor();
  });
  await test.step('expected', async () => {
    await expect(page.getByRole('status')).toContainText('delivery: €1,740.00');
    for (const [deposit, rest] of [
      ['1,250', '2,230.00'],
      ['1,250.50', '2,229.50'],
      ['480', '3,000.00'],
    ]) {
      await page.getByLabel('Deposit').fill(deposit);
      await expect(page.getByRole('status')).toContainText(`delivery: €${rest}`);
    }
  });
});
