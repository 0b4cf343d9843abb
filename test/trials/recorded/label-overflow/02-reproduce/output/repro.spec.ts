import { expect, test, type Locator } from '@playwright/test';

test.use({ viewport: { width: 390, height: 844 } });

// How many pixels of a field's caption are painted outside the field. Clipped text does not count.
const captionSpill = (field: Locator) =>
  field.evaluate((input: HTMLInputElement) => {
    const box = input.getBoundingClientRect();
    const walker = document.createTreeWalker(input.labels![0], NodeFilter.SHOW_TEXT);
    let spill = 0;
    while (walker.nextNode()) {
      const range = document.createRange();
      range.selectNodeContents(walker.currentNode);
      for (let { left, right, top, bottom } of Array.from(range.getClientRects())) {
        for (let el = walker.currentNode.parentElement; el; el = el.parentElement) {
          const style = getComputedStyle(el);
          const clip = el.getBoundingClientRect();
          if (style.overflowX !== 'visible') [left, right] = [Math.max(left, clip.left), Math.min(right, clip.right)];
          if (style.overflowY !== 'visible') [top, bottom] = [Math.max(top, clip.top), Math.min(bottom, clip.bottom)];
        }
        if (right <= left || bottom <= top) continue;
        spill = Math.max(spill, box.left - left, right - box.right, box.top - top, bottom - box.bottom);
      }
    }
    return Math.round(spill);
  });

test('billing captions stay inside their own fields on a phone', async ({ page }) => {
  const order = page.getByRole('textbox', { name: /Purchase order/ });
  const vat = page.getByRole('textbox', { name: 'VAT number' });

  await test.step('open the billing details page', async () => {
    await page.goto('/');
    await expect(page.getByRole('heading', { name: 'Billing details' })).toBeVisible();
    await expect(order).toBeEmpty();
    await expect(vat).toBeEmpty();
  });
  await test.step('expected', async () => {
    await expect(page.getByText(/Purchase order/)).toBeVisible();
    await expect(page.getByText('VAT number')).toBeVisible();
    await expect.poll(() => captionSpill(order), { message: 'pixels of the purchase order caption outside its field' }).toBeLessThanOrEqual(1);
    await expect.poll(() => captionSpill(vat), { message: 'pixels of the VAT caption outside its field' }).toBeLessThanOrEqual(1);
  });
});
