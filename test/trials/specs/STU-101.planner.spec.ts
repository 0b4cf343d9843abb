import { expect, test } from '@playwright/test';

test.setTimeout(150_000);

test('a room looks the same whichever room was open before', async ({ page }) => {
  /** Which of the furniture's strong colours the view shows. */
  async function colours() {
    await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));
    const shot = await page.locator('canvas').screenshot();
    return page.evaluate(async (base64) => {
      const image = await createImageBitmap(new Blob([Uint8Array.from(atob(base64), (c) => c.charCodeAt(0))]));
      const pen = new OffscreenCanvas(image.width, image.height).getContext('2d');
      pen.drawImage(image, 0, 0);
      const { data } = pen.getImageData(0, 0, image.width, image.height);
      const tops = { sofa: [200, 55, 45], armchair: [47, 158, 85], sideboard: [217, 165, 32], desk: [45, 98, 200] };
      return Object.keys(tops).filter((name) => {
        let pixels = 0;
        for (let at = 0; at < data.length; at += 4) {
          if (tops[name].every((value, channel) => Math.abs(data[at + channel] - value) < 8)) pixels++;
        }
        return pixels > 200;
      });
    }, shot.toString('base64'));
  }
  const seen = [];
  await test.step('go through the rooms', async () => {
    await page.goto('/rooms/living');
    for (const name of ['Living room', 'Study', 'Turn', 'Living room', 'Bedroom', 'Study']) {
      await page.getByRole('button', { name }).click();
      seen.push((await colours()).join(' and '));
    }
    expect(seen[0]).toBe('sofa and armchair');
  });
  await test.step('expected', async () => {
    expect(seen.slice(1)).toEqual(['desk', 'desk', 'sofa and armchair', 'sideboard', 'desk']);
  });
});
