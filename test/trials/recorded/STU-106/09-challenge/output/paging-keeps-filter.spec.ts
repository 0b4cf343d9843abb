import { expect, test } from '@playwright/test';

test('paging through Open orders keeps the filter', async ({ page }) => {
  const orders = page.getByRole('table').getByRole('link');
  const open = page.getByRole('button', { name: 'Open' });
  const next = page.getByRole('button', { name: 'Next' });

  await test.step('filter the orders by Open', async () => {
    await page.goto('/orders');
    await open.click();
    await expect(open).toHaveAttribute('aria-pressed', 'true');
  });
  await test.step('expected', async () => {
    await expect(orders).toHaveText(['#1052', '#1051', '#1050', '#1049', '#1046']);
    await expect(next).toBeEnabled();
    await next.click();
    await expect(orders, 'page 2 lists the remaining open orders').toHaveText(['#1044', '#1041']);
    await expect(page.getByRole('status')).toHaveText(/^Page 2\b/);
    await expect(next).toBeDisabled();
    await page.getByRole('button', { name: 'Previous' }).click();
    await expect(orders, 'Previous keeps the filter').toHaveText(['#1052', '#1051', '#1050', '#1049', '#1046']);
  });
});
