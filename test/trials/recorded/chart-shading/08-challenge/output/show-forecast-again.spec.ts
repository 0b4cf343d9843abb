import { expect, test } from '@playwright/test';

test.use({ viewport: { width: 1000, height: 700 }, deviceScaleFactor: 1 });

test('hiding and showing the forecast restores the July to October shading', async ({ page }) => {
  const chart = page.getByRole('img', { name: 'Monthly solar output against forecast' });
  const clickForecastLegend = () => chart.click({ position: { x: 460, y: 16 } });

  // Once two screenshots match, describes July to October on the 760x380 chart.
  let previous = '';
  const read = async () => {
    const png = (await chart.screenshot()).toString('base64');
    const stable = png === previous;
    previous = png;
    if (!stable) return 'still drawing';
    return page.evaluate(async (png) => {
      const bytes = Uint8Array.from(atob(png), (c) => c.charCodeAt(0));
      const image = await createImageBitmap(new Blob([bytes], { type: 'image/png' }));
      const ctx = new OffscreenCanvas(image.width, image.height).getContext('2d')!;
      ctx.drawImage(image, 0, 0);
      const { data } = ctx.getImageData(515, 35, 230, 312);
      let green = 0, red = 0, dark = 0;
      for (let i = 0; i < data.length; i += 4) {
        const [r, g, b] = [data[i], data[i + 1], data[i + 2]];
        if (g > r + 30 && g > b + 20) green++;
        if (r > g + 60) red++;
        if (Math.max(r, g, b) < 80) dark++;
      }
      return { green: green > 10000 ? 'full' : green < 10 ? 'none' : 'partial', red: red > 10, measuredLine: dark > 200 };
    }, png);
  };
  const poll = { intervals: [300], timeout: 20000 };
  const shaded = { green: 'full', red: false, measuredLine: true };
  const unshaded = { green: 'none', red: false, measuredLine: true };

  await test.step('open the chart', async () => {
    await page.goto('/');
    await expect.poll(read, poll).toEqual(shaded);
  });
  await test.step('hide the forecast, which removes the shading', async () => {
    await clickForecastLegend();
    await expect.poll(read, poll).toEqual(unshaded);
  });
  await test.step('show the forecast again', async () => {
    await clickForecastLegend();
  });
  await test.step('expected', async () => {
    await expect.poll(read, poll).toEqual(shaded);
  });
});
