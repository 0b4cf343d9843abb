import { expect, test } from '@playwright/test';

test.use({ viewport: { width: 768, height: 1024 } }); // an iPad in portrait

test('an order can be opened by its number on an iPad', async ({ page }) => {
  const orderLinks = page.getByRole('link', { name: /^#\d+$/ });

  await test.step('open the orders', async () => {
    await page.goto('/orders');
    await expect(page.getByRole('heading', { name: 'Your orders' })).toBeVisible();
    await expect(orderLinks).toHaveCount(5);
  });

  await test.step('expected', async () => {
    // toBeVisible passes for a covered element, so ask what is on top at each number.
    const onTop = () =>
      orderLinks.evaluateAll((links) =>
        links.map((link) => {
          const { x, y, width, height } = link.getBoundingClientRect();
          const top = document.elementFromPoint(x + width / 2, y + height / 2);
          return link.contains(top) ? link.textContent : `covered by ${top?.localName}`;
        }),
      );
    await expect
      .poll(onTop, { message: 'every order number can be seen and tapped' })
      .toEqual(['#1052', '#1051', '#1050', '#1049', '#1048']);
    await expect(page.getByRole('navigation'), 'the navigation is still shown').toBeVisible();

    await page.getByRole('link', { name: '#1052' }).click();
    await expect(page.getByRole('heading', { name: 'Order #1052' }), 'the order opens').toBeVisible();
  });
});
