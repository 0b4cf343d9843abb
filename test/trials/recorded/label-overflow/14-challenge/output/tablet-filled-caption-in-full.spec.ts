import { expect, test } from '@playwright/test';

test.use({ viewport: { width: 768, height: 1024 } });

test('a floated caption that fits is shown in full on a tablet', async ({ page }) => {
  const order = page.getByRole('textbox', { name: /Purchase order/ });
  const caption = page.getByText('Purchase order or cost centre reference');

  await test.step('enter a purchase order', async () => {
    await page.goto('/');
    await order.fill('PO-1');
    await expect(order).toHaveValue('PO-1');
    await expect.poll(() => caption.evaluate((el) => el.getAnimations().length)).toBe(0);
  });
  await test.step('expected', async () => {
    await expect(caption).toBeVisible();
    const field = (await order.boundingBox())!;
    const text = await caption.evaluate((el) => {
      const range = document.createRange();
      range.selectNodeContents(el);
      return { right: range.getBoundingClientRect().right, cut: el.scrollWidth - el.clientWidth };
    });
    const room = field.x + field.width - text.right;
    await expect(room, 'the whole caption fits inside its field').toBeGreaterThan(0);
    await expect(text.cut, 'pixels cut from a caption with ' + room.toFixed(1) + ' px to spare').toBe(0);
  });
});
