import { expect, test } from '@playwright/test';

test('choosing Delivered on page 2 lists the delivered orders from page 1', async ({ page }) => {
  const orders = page.getByRole('table').getByRole('link');
  const position = page.getByRole('status');

  await test.step('open the orders', async () => {
    await page.goto('/orders');
    await expect(orders).toHaveText(['#1052', '#1051', '#1050', '#1049', '#1048']);
  });
  await test.step('go to page 2', async () => {
    await page.getByRole('button', { name: 'Next' }).click();
    await expect(position).toContainText('Page 2');
    await expect(orders).toHaveText(['#1047', '#1046', '#1045', '#1044', '#1043']);
  });
  await test.step('filter by Delivered', async () => {
    const delivered = page.getByRole('button', { name: 'Delivered' });
    await delivered.click();
    await expect(delivered).toHaveAttribute('aria-pressed', 'true');
  });
  await test.step('expected', async () => {
    await expect(orders, 'the delivered orders are listed').toHaveText(['#1045', '#1043', '#1042']);
    await expect(position, 'the pager is on page 1').toHaveText(/^Page 1\b/);
  });
});
