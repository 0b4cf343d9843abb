import { chromium } from '@playwright/test';
import { expect, onTestFinished, test } from 'vitest';
import { sectionNames } from '../../../events/audit.ts';
import { rankRoadmap } from '../../../projections/audit/roadmap.ts';
import { findBrowser } from '../../../proof/browser/browser.ts';
import { renderReport } from '../../../web/report/render.ts';
import { ago, findingsOf, landed, proposed } from '../../support/findings.ts';
import { period } from '../../support/history.ts';

const text = `<img src="x"> ![x](x) ${'w'.repeat(200)}`;
const prose = Object.fromEntries(sectionNames.map((name) => [name, { text }]));

test('the report fits a phone and a desk, loads nothing, and keeps text as text', async () => {
  const findings = await findingsOf(period(40, ago(60), ago(1), 3), [proposed('A4.1', { title: text })], {
    'A4.1': landed(30),
  });
  const roadmap = rankRoadmap(findings, [{ limitation: 'few-merges', title: text, change: text }]);
  const { html, md } = renderReport({ findings, roadmap, prose }, 'shop');
  expect(md).not.toMatch(/<img|!\[/);

  const browser = await chromium.launch({ executablePath: (await findBrowser()).chromium });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  await page.setContent(html);
  expect(await page.locator('img, script, link, [src]').count()).toBe(0);
  expect(await page.locator('h2').first().textContent()).toBe('Did the last proposals work?');
  expect(await page.locator('.trend circle').count()).toBe(4 * 5);
  for (const width of [320, 1280]) {
    await page.setViewportSize({ width, height: 800 });
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(width);
    const cutOff = await page
      .locator('body *')
      .evaluateAll((all) =>
        all
          .filter((one) => one.getBoundingClientRect().left < 0 || one.getBoundingClientRect().right > innerWidth)
          .map((one) => one.outerHTML),
      );
    expect(cutOff).toEqual([]);
  }

  // Columns break as pages do, and can be measured. These are the printable sizes of A4 and of Letter.
  await page.emulateMedia({ media: 'print' });
  for (const [width, height] of [
    [718, 1047],
    [740, 980],
  ]) {
    await page
      .locator('body')
      .evaluate(
        (body, style) => body.setAttribute('style', style),
        `max-width: none; padding: 0; columns: ${width}px 1; column-fill: auto; width: ${width}px; height: ${height}px; margin: 0`,
      );
    const broken = await page.evaluate(() => {
      const pageOf = (one: Element) => Math.floor(one.getClientRects()[0].left / document.body.clientWidth + 0.01);
      const split = [...document.querySelectorAll('.tile, .bar, .trend, .card, tbody tr')].filter(
        (one) => one.getClientRects().length > 1,
      );
      const alone = [...document.querySelectorAll('h2')].filter(
        (one) => pageOf(one) !== pageOf(one.nextElementSibling),
      );
      return [...split, ...alone].map(({ textContent }) => textContent);
    });
    expect(broken).toEqual([]);
  }
});

test('a report names its repository, says how to act on a proposal, and credits no model that wrote nothing', async () => {
  const findings = await findingsOf(period(40, ago(60), ago(1), 3));
  const roadmap = rankRoadmap(findings, [{ limitation: 'few-merges', title: 'Read callers', change: 'All of them.' }]);
  const missing = Object.fromEntries(sectionNames.map((name) => [name, { missing: 'There is no model.' }]));

  const { html, md } = renderReport({ findings, roadmap, prose: missing }, 'shop');

  expect(md).toMatch(/^# Issue-Fixer audit 5: shop/);
  expect(md).toContain('Against the limitation "People reject many pull requests"');
  expect(md).toMatch(/`Audit-Proposal: A5\.2`.*"Observation only" means.*A cycle is the 14 days/);
  expect(md).not.toContain('a model wrote');
  expect(html).not.toContain('&#x60;');
  expect(renderReport({ findings, roadmap, prose }, 'shop').md).toContain('a model wrote the commentary');
});

test('an empty log gives a report that says there is no data', async () => {
  const findings = await findingsOf([]);
  const { html, md } = renderReport({ findings, roadmap: rankRoadmap(findings, []), prose }, 'shop');
  expect(md).toContain('| Cost per merged fix | no data |');
  expect(md + html).not.toMatch(/NaN|undefined|null|Infinity|0\.0%|\$0/);
});
