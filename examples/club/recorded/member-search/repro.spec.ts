import { expect, test } from '@playwright/test';

test('a late answer does not replace a newer one', async ({ page }) => {
  const members = page.getByRole('listitem');
  const isEarlier = (url: URL) => url.searchParams.get('name') === 'Mar';
  let release = () => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });

  await test.step('open the members', async () => {
    await page.route(isEarlier, (route) => released.then(() => route.continue()));
    await page.goto('/members');
    await members.first().waitFor();
  });
  await test.step('type "Marta", while the answer for "Mar" is slow', async () => {
    const earlier = page.waitForRequest((request) => isEarlier(new URL(request.url())));
    await page.getByLabel('Name').fill('Mar');
    const request = await earlier;
    await page.getByLabel('Name').fill('Marta');
    await page.getByText('Marco Reis').waitFor({ state: 'hidden' });
    release();
    await request.response();
    await page.waitForTimeout(1000);
  });
  await test.step('expected', async () => {
    await expect(members).toHaveText(['Marta Silva']);
  });
});
