import { expect, test } from 'vitest';
import { dashboardLimits } from '../../../web/dashboard/limits.ts';
import { asking, openDashboard, see, visit } from './support.ts';

test('every command works by keyboard, and a live update keeps what is being typed', async () => {
  const { url, runtime, addTicket } = await openDashboard();
  const { page, go, faults } = await visit(url);
  await go(await addTicket({ key: 'A-1' }, ...asking('Which browser?')));
  const ticket = () => runtime.load('issue', 'file:A-1');
  async function press(name: string, reply: string) {
    const button = page.getByRole('button', { name });
    await see(button).toBeVisible();
    for (let tabs = 0; tabs < 40 && !(await button.evaluate((one) => one.matches(':focus'))); tabs++) {
      await page.keyboard.press('Tab');
    }
    await page.keyboard.press('Enter');
    await see(page.getByRole('status')).toContainText(reply);
    await see(page.locator('[aria-busy]')).toHaveCount(0);
  }

  await page.getByText('What this event changed').press('Enter');
  await page.getByLabel('Your answer').pressSequentially('Firefox & 100%\n');
  await runtime.send('breaker', 'shared', { type: 'tripped', reason: 'The key is dead.' });
  await see(page.locator('#breaker')).toContainText('The key is dead.');
  await see(page).toHaveTitle(/^Breaker open/);
  await see(page.locator('#recorded table')).toBeVisible();
  await page.keyboard.type('on Linux');

  await press('Send the answer', 'A-1 is queued with your answer.');
  expect((await ticket()).context.answer).toBe('Firefox & 100%\non Linux');
  await see(page.getByRole('button')).toHaveText(['Pause', 'Reset the breaker', 'Cancel']);
  await press('Cancel', 'A-1 is cancelled.');
  await press('Retry', 'A-1 is queued again.');
  expect((await ticket()).context.generation).toBe(2);
  await press('Reset the breaker', 'The breaker is closed.');
  await press('Pause', 'Paused.');
  expect((await runtime.load('breaker', 'shared')).context).toMatchObject({ reason: null, paused: true });
  await press('Resume', 'Resumed.');
  await see(page.locator('.banner')).toHaveCount(0);
  expect(faults).toEqual([]);
});

test('a second click on Pause does not resume, and a reply goes away by itself', async () => {
  const { url, runtime } = await openDashboard();
  const { page } = await visit(url);
  const { x, y, width, height } = await page.getByRole('button', { name: 'Pause' }).boundingBox();
  const click = () => page.mouse.click(x + width / 2, y + height / 2);

  await click();
  await see(page.locator('#paused')).toBeVisible();
  await click();
  await page.getByRole('button', { name: 'Resume' }).click();
  await see(page.locator('#reply')).toHaveText('Resumed.');
  await see(page.locator('#reply')).toBeHidden();
  const events = [];
  await runtime.log.read({ of: { actor: 'breaker', id: 'shared' } }, ({ type }) => events.push(type));
  expect(events).toEqual(['paused', 'resumed']);
});

test('a draft outlasts the slider and a reload, but not its question, and a long answer can be read', async () => {
  const { url, addTicket, advance, text } = await openDashboard();
  const ticket = await addTicket({ key: 'A-1' }, ...asking('Does `npm start` work?'));
  const { page, go } = await visit(url);
  await go(ticket);
  const [box, status] = [page.getByLabel('Your answer'), page.locator('#ticket-status')];
  await see(status.locator('code')).toHaveText('npm start');
  await see(status).toContainText('Edit the ticket, or answer below.');

  await box.fill('It does');
  await page.getByRole('slider').press('Home');
  await see(box).toHaveCount(0);
  await page.getByRole('slider').press('End');
  await see(box).toHaveValue('It does');
  await page.reload();
  await see(box).toHaveValue('It does');

  const answer = `${'A colleague was quicker. '.repeat(30)}The end.`;
  await text(`${ticket}/answer`, { method: 'POST', body: new URLSearchParams({ text: answer }) });
  await advance('file:A-1', ...asking('Which browser?'));
  await see(status).toContainText('Which browser?');
  await see(box).toHaveValue('');

  const said = page.locator('#timeline').getByText(answer);
  const isCut = () => said.evaluate((one) => one.scrollHeight > one.clientHeight);
  expect(await isCut()).toBe(true);
  await said.click();
  expect(await isCut()).toBe(false);
});

test('a command goes to its own ticket, also when another has the same key', async () => {
  const { runtime, addTicket, text } = await openDashboard();
  const older = await addTicket({ key: 'A-1' });
  await addTicket({ key: 'A-1', source: 'jira', id: '10001' });

  expect(await text(`${older}/cancel`, { method: 'POST' })).toBe('A-1 is cancelled.');

  expect((await runtime.load('issue', 'file:A-1')).context.ending.outcome).toBe('cancelled');
  expect((await runtime.load('issue', 'jira:10001')).context.ending).toBe(null);
});

test('a command that cannot be done says why, and writes nothing', async () => {
  const { store, addTicket, ask } = await openDashboard();
  const [queued, waiting] = [await addTicket({ key: 'A-1' }), await addTicket({ key: 'A-2' }, ...asking('Which?'))];
  const end = await store.log.end();
  async function post(path: string, body = '', method = 'POST') {
    const response = await ask(path, { method, ...(body && { body: new Blob([body]).stream(), duplex: 'half' }) });
    return `${response.status} ${await response.text()}`;
  }

  expect(await post(`${queued}/retry`)).toMatch(/^400 A-1 is at collect: only a ticket with an outcome/);
  expect(await post(`${waiting}/answer`, 'text=+')).toMatch(/^400 The answer is empty/);
  expect(await post(`${waiting}/answer`, `text=${'x'.repeat(dashboardLimits.formBytesMax)}`)).toMatch(/^413 /);
  expect(await post('tickets/file:A-3/cancel')).toBe('404 There is no ticket "file:A-3".');
  for (const name of ['retryFailed', 'pause', 'uncancel']) expect(await post(`${waiting}/${name}`)).toMatch(/^404 /);
  expect(await post(`${waiting}/cancel`, '', 'GET')).toMatch(/^404 /);
  expect(await store.log.end()).toBe(end);
});
