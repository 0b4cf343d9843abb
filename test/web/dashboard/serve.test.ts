import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { addHistory, auditScript, poorHistory } from '../../support/auditing.ts';
import { counter } from '../../support/counter-app.ts';
import { eventually, makeProject } from '../../support/project.ts';
import { see, visit } from './support.ts';

const urlOf = async (project) => (await project.json('status')).urls.dashboard;

/** The trace opens with one click and shows the app's own page, on a host that has none of the dashboard's authority. */
async function seeTrace(page) {
  const dashboard = new URL(page.url());
  const link = page.getByRole('link', { name: 'Open the trace: Before' });
  const [viewer] = await Promise.all([page.context().waitForEvent('page'), link.click()]);
  viewer.setDefaultTimeout(120_000);
  await viewer.getByRole('treeitem', { name: /^Click/ }).click();
  await see(viewer.getByRole('treeitem', { name: /Screenshot|Evaluate/ }), 'our own calls').toHaveCount(0);
  await viewer.getByRole('tab', { name: 'After' }).click();
  await see(viewer.frameLocator('iframe.snapshot-visible').locator('output')).toHaveText('2');

  const { origin, searchParams } = new URL(viewer.url());
  expect(origin).not.toBe(dashboard.origin);
  expect(await page.context().cookies(origin + dashboard.pathname)).toEqual([]);
  expect(await viewer.evaluate(() => [window.opener, document.referrer])).toEqual([null, '']);
  const statusOf = async (address: string) => (await viewer.goto(address)).status();
  expect(await statusOf(origin + dashboard.pathname)).toBe(404);
  expect(await statusOf(searchParams.get('trace').replace(/[^/]+\/trace\.zip$/, 'unsigned/trace.zip'))).toBe(404);
  await viewer.close();
}

test('a ticket is followed live to its proof, replayed by keyboard, and the tab outlives a restart', async () => {
  let letFixEnd: () => void;
  const held = new Promise<void>((resolve) => {
    letFixEnd = resolve;
  });
  const fix = ({ round }) => held.then(() => ({ edits: round === 1 ? counter.stillWrong : counter.fixed, usd: 0.5 }));
  const project = await makeProject({ script: { fix }, config: { caps: { dayUsd: 40 } } });
  const service = await project.serve();
  const url = await urlOf(project);
  const { page, faults } = await visit(url, { permissions: ['clipboard-read', 'clipboard-write'] });

  const lane = page.locator('.lane', { has: page.getByRole('heading', { name: 'Fix 1' }) });
  await see(lane.getByRole('link')).toContainText('Add counts in twos');
  await see(page.locator('#slots')).toContainText('1 of 2 busy');
  expect(page.url()).not.toContain('token');
  letFixEnd();
  await see(page.locator('#finished li')).toContainText('published');
  await see(page.locator('#day')).toContainText('$1.00 of $40.00');

  await page.locator('#finished li a').press('Enter');
  await see(page.locator('#proof table').first().locator('.badge')).toHaveText(
    'failed failed failed passed passed passed failed'.split(' '),
  );
  await see(page.locator('#diff .added')).toContainText('+ 1;');
  for (const label of ['Before', 'After']) {
    const video = page.getByLabel(label, { exact: true });
    await video.evaluate((element) => element.play());
    await eventually(() => video.evaluate(({ currentTime, videoWidth }) => currentTime > 0 && videoWidth > 0));
  }
  const address = await page
    .locator('video source')
    .first()
    .evaluate(({ src }) => src);
  const mp4 = await page.request.get(address, { headers: { range: 'bytes=0-' } });
  expect([mp4.status(), mp4.headers()['content-type']]).toEqual([206, 'video/mp4']);
  // A pipe cannot be sought in, so this also shows that the index comes first.
  const probe = ['-v', 'error', '-show_entries', 'stream=codec_name,pix_fmt', '-of', 'csv=p=0', '-'];
  expect(String(spawnSync('ffprobe', probe, { input: await mp4.body() }).stdout).trim()).toBe('h264,yuv420p');

  const steps = page.getByRole('list', { name: 'Step by step' });
  await see(steps.getByRole('heading')).toHaveText(['1. open the page and click', '2. expected']);
  await see(steps.locator('.badge')).toHaveText(['passed', 'passed', 'failed', 'passed']);
  await see(steps.getByRole('img')).toHaveCount(4);
  await page.getByText('The spec', { exact: true }).click();
  await page.getByRole('button', { name: 'Copy' }).click();
  await see(page.getByRole('status')).toHaveText('Copied.');
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(counter.spec);
  await seeTrace(page);

  const events = (await project.events('twos')).filter(({ actor }) => actor === 'issue');
  const refusal = events.findIndex(({ data }) => data.verdict === 'NOT_FIXED') + 1;
  const slider = page.getByRole('slider');
  await slider.press('Home');
  await see(page.locator('#ticket-status')).toContainText('Queued.');
  await see(page.locator('#proof')).toHaveCount(0);
  for (let number = 1; number < refusal; number++) await page.keyboard.press('ArrowRight');
  await see(page.locator('#replay')).toContainText(`Event ${refusal} of ${events.length}`);
  await see(slider).toHaveValue(String(refusal));
  await see(page.locator('#diff')).toContainText('unproven');
  await see(page.locator('#diff .added')).toContainText('+ 3;');
  await see(page.locator('#ticket-status')).toContainText('$0.50');
  await see(page.getByRole('button', { name: 'Retry' })).toHaveCount(0);
  await page.keyboard.press('End');
  await see(page.locator('#ticket-status')).toContainText('published');

  await page.locator('#timeline').getByRole('link', { name: 'fix' }).first().click();
  await see(page.locator('.added')).toContainText('+ 3;');
  await see(page.getByRole('region', { name: 'Result' })).toContainText('Count in ones');
  await see(page.getByRole('region', { name: 'Transcript' })).toContainText('PHASE_COMPLETE');
  const { prompt } = project.agent.runs.find(({ phase }) => phase === 'fix');
  expect(await page.getByRole('region', { name: 'Prompt' }).locator('pre').textContent()).toBe(prompt);
  expect(faults).toEqual([]);

  service.child.kill('SIGTERM');
  expect((await service.done).code).toBe(0);
  expect(service.stderr).not.toContain(new URL(url).searchParams.get('token'));
  await see(page.getByRole('status')).toContainText('does not answer');
  await project.run('pause');
  await project.serve();
  await see(page.getByText('Work is paused')).toBeVisible();
  await see(page.locator('#offline')).toBeHidden();
  expect(await urlOf(project)).toBe(url);
});

test('the figures are those of `kpi`, and an audit can be read', async () => {
  const project = await makeProject({ files: { 'tickets/twos.md': null }, script: auditScript() });
  await addHistory(project, poorHistory());
  await project.serve();
  const { page, faults } = await visit(await urlOf(project));

  await page.getByRole('link', { name: 'Figures' }).click();
  const { count, of } = (await project.json('kpi')).figures.mergeRateReviewed;
  expect([count, of]).toEqual([75, 250]);
  await see(page.getByRole('img', { name: /^Merged, of those reviewed: 30\.0% \(75 of 250/ })).toBeVisible();

  await page.getByRole('link', { name: 'Audits' }).click();
  await see(page.getByText('No audit has reported yet.')).toBeVisible();
  expect((await project.run('audit')).code).toBe(0);
  await page.getByRole('link', { name: /Audit 1.*published.*in force/ }).click();
  await page.locator('a[href="#roadmap"]').click();
  await see(page.locator('#roadmap').getByText('Have the review read every caller')).toBeInViewport();
  expect((await page.pdf()).toString('latin1').match(/\/Type \/Page\b/g).length).toBeGreaterThan(3);
  await page.getByRole('link', { name: 'Back to the dashboard' }).click();
  const [download] = await Promise.all([page.waitForEvent('download'), page.getByText('Download').click()]);
  expect(readFileSync(await download.path())).toEqual(readFileSync(join(project.home, 'reports/audit-1.html')));
  expect(faults).toEqual([]);
});
