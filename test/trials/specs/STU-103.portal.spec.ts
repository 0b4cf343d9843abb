import { expect, test } from '@playwright/test';

test.setTimeout(150_000);

test('delivery is on one day everywhere, and an order was placed on the local day', async ({ page, context }) => {
  const seen = {};
  await test.step('open the order in three time zones', async () => {
    const devTools = await context.newCDPSession(page);
    for (const timezoneId of ['America/Vancouver', 'Europe/Berlin', 'Pacific/Kiritimati']) {
      await devTools.send('Emulation.setTimezoneOverride', { timezoneId });
      await page.goto('/orders/1050');
      const fact = (name) => page.locator(`dt:text-is("${name}") + dd`).textContent();
      seen[timezoneId] = [await fact('Placed'), await fact('Delivery')];
    }
  });
  await test.step('expected', async () => {
    expect(seen).toEqual({
      'America/Vancouver': ['15 February 2027', '15 March 2027'],
      'Europe/Berlin': ['16 February 2027', '15 March 2027'],
      'Pacific/Kiritimati': ['16 February 2027', '15 March 2027'],
    });
  });
});
