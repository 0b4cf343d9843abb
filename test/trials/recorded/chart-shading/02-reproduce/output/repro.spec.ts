import { expect, test } from '@playwright/test';

test.use({ viewport: { width: 1000, height: 700 }, deviceScaleFactor: 1 });

test('the solar chart is green between the lines wherever there are readings', async ({ page }) => {
  const chart = page.getByRole('img', { name: 'Monthly solar output against forecast' });

  // Reads the colour of the chart at points in each month-to-month stretch.
  const read = (png: string) => page.evaluate(async (png) => {
    const bytes = Uint8Array.from(atob(png), (c) => c.charCodeAt(0));
    const image = await createImageBitmap(new Blob([bytes], { type: 'image/png' }));
    const ctx = new OffscreenCanvas(image.width, image.height).getContext('2d')!;
    ctx.drawImage(image, 0, 0);
    // Plot area of the 760x380 chart. Month 0 is January; the y axis is 0 to 100.
    const [left, right, top, bottom] = [32, 749, 32, 352];
    const colour = (month: number, value: number) => {
      const x = Math.round(left + (right - left) * month / 9);
      const y = Math.round(bottom - (bottom - top) * value / 100);
      const [r, g, b] = ctx.getImageData(x, y, 1, 1).data;
      if (g > r + 30 && g > b + 20) return 'green';
      return Math.min(r, g, b) > 200 ? 'blank' : 'other';
    };
    const measured = [32, 46, 63, 78, 90, NaN, 94, 83, 66, 44];
    const forecast = [18, 30, 44, 58, 70, NaN, 74, 62, 46, 26];
    const at = (s: number[], m: number, t: number) => s[m] + (s[m + 1] - s[m]) * t;
    const points = (months: number[], value: (hi: number, lo: number) => number) =>
      months.map((m) => [0.2, 0.5, 0.8]
        .map((t) => colour(m + t, value(at(measured, m, t), at(forecast, m, t)))).join(' '));
    const middle = (hi: number, lo: number) => (hi + lo) / 2;
    const { data } = ctx.getImageData(left, top, right - left, bottom - top);
    let red = 0;
    for (let i = 0; i < data.length; i += 4) if (data[i] > data[i + 1] + 60) red++;
    return {
      redShading: red > 10,
      janToMay: points([0, 1, 2, 3], middle),
      julToOct: points([6, 7, 8], middle),
      juneGap: [4.5, 5, 5.5].map((m) => colour(m, 82)).join(' '),
      belowForecast: points([0, 1, 2, 3, 6, 7, 8], (_, lo) => lo - 8),
    };
  }, png);
  const green = 'green green green';
  const blank = 'blank blank blank';
  let shot = '';

  await test.step('open the solar output page', async () => {
    await page.goto('/');
    await expect(chart).toBeVisible();
  });
  await test.step('wait for the chart to finish drawing', async () => {
    await expect.poll(async () => {
      const previous = shot;
      shot = (await chart.screenshot()).toString('base64');
      return shot === previous ? (await read(shot)).julToOct : 'still drawing';
    }, { intervals: [300], timeout: 20000 }).toEqual([green, green, green]);
  });
  await test.step('expected', async () => {
    expect(await read(shot), 'only the space between the lines is green, Jan to May and Jul to Oct').toEqual({
      janToMay: Array(4).fill(green),
      julToOct: Array(3).fill(green),
      juneGap: blank,
      redShading: false,
      belowForecast: Array(7).fill(blank),
    });
  });
});
