import { expect, test, type Page } from '@playwright/test';

test.use({ viewport: { width: 960, height: 680 } });

// Names the furniture in the 3D view by its colour, once the picture has settled.
async function furnitureInPicture(page: Page) {
  const view = page.getByRole('img', { name: '3D view' });
  let last = '';
  await expect.poll(async () => {
    const previous = last;
    last = (await view.screenshot()).toString('base64');
    return last === previous;
  }, { timeout: 20_000 }).toBe(true);
  return page.evaluate(async (png) => {
    const bytes = Uint8Array.from(atob(png), (c) => c.charCodeAt(0));
    const image = await createImageBitmap(new Blob([bytes], { type: 'image/png' }));
    const context = new OffscreenCanvas(image.width, image.height).getContext('2d')!;
    context.drawImage(image, 0, 0);
    const { data } = context.getImageData(0, 0, image.width, image.height);
    const colours = {
      armchair: [47, 158, 85],
      desk: [45, 98, 200],
      shelf: [92, 92, 92],
      sofa: [200, 55, 45],
      'stool or coffee table': [138, 106, 74],
    };
    return Object.entries(colours).filter(([, colour]) => {
      let count = 0;
      for (let i = 0; i < data.length; i += 4) {
        // The sides of a piece are darker shades of its colour.
        const shade = (data[i] + data[i + 1] + data[i + 2]) / (colour[0] + colour[1] + colour[2]);
        if (shade > 0.6 && shade < 1.1 && colour.every((c, k) => Math.abs(data[i + k] - c * shade) < 8)) count++;
      }
      return count > 300;
    }).map(([name]) => name);
  }, last);
}

test('the Study picture shows only its own furniture after the Living room', async ({ page }) => {
  const list = page.getByRole('list', { name: 'Furniture' }).getByRole('listitem');
  await test.step('open the Living room', async () => {
    await page.goto('/rooms/living');
    await expect(list).toHaveCount(5);
    expect(await furnitureInPicture(page)).toEqual(['armchair', 'shelf', 'sofa', 'stool or coffee table']);
  });
  await test.step('switch to the Study', async () => {
    await page.getByRole('button', { name: 'Study' }).click();
    await expect(list).toHaveText(['Oak desk', 'Maple stool']);
  });
  await test.step('expected', async () => {
    expect(await furnitureInPicture(page), 'the picture shows only the desk and stool').toEqual(['desk', 'stool or coffee table']);
  });
});
