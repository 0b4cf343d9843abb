import { expect, test } from '@playwright/test';

test.use({ viewport: { width: 768, height: 1024 } });

test('a filled field shows its whole caption on a tablet', async ({ page }) => {
  const field = page.getByRole('textbox', { name: 'Purchase order or cost centre reference' });
  const caption = page.getByText('Purchase order or cost centre reference');

  await test.step('open the billing details page', async () => {
    await page.goto('/');
    await expect(field).toBeEmpty();
  });
  await test.step('fill in the field', async () => {
    await field.fill('12345');
    await expect(field).toHaveValue('12345');
    await caption.evaluate((el) => Promise.all(el.getAnimations().map((a) => a.finished)).then(() => {}));
  });
  await test.step('expected', async () => {
    await expect(caption).toBeVisible();
    const box = (await field.boundingBox())!;
    const text = await caption.evaluate((el) => {
      const range = document.createRange();
      range.selectNodeContents(el);
      const { right, width } = range.getBoundingClientRect();
      const label = el.getBoundingClientRect();
      const style = getComputedStyle(el);
      const scale = label.width / (el as HTMLElement).offsetWidth;
      const edge = label.right - parseFloat(style.paddingRight) * scale;
      return { right, width, cut: style.overflowX === 'visible' ? 0 : right - edge };
    });
    expect(text.right, 'the whole caption fits in its field').toBeLessThanOrEqual(box.x + box.width);
    expect(text.cut, 'pixels cut off the caption').toBeLessThanOrEqual(1);
  });
});
