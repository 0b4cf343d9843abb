import { expect, test } from 'vitest';
import { compareSides } from '../../proof/judge/page.ts';
import { judgeRun } from '../../proof/judge/run.ts';
import { withRunningApp } from '../../proof/running-app.ts';
import { makeProver, specOf } from './support.ts';

const page = (body: string) => ({
  'index.html': `<!doctype html><meta charset="utf-8"><link rel="stylesheet" href="/style.css"><h1>Shop</h1>${body}`,
});
const others = {
  'style.css': 'h1 { color: navy }',
  'prices.json': '[]',
  'thanks.html': '<!doctype html><h1>Thank you</h1><p>Your order is on its way.</p>',
};
const hidden = (locator: string) => `await expect(page.${locator}).toBeHidden({ timeout: 300 });`;
const press = (name: string) => `await page.goto('/'); await page.getByRole('button', { name: '${name}' }).click();`;

/** Runs a spec on a page with a bug, and then on each change, all of which make it pass. Null: a right fix. */
async function expectJudged(
  spec: object,
  bug: string,
  changes: Record<string, [body: string, refusal: RegExp | null]>,
) {
  const { deps, runContext, base, commit } = await makeProver({ ...others, ...page(bug) });
  const runOn = async (tree: string, lingerMs = 0) => {
    const start = (app) => app.start({ source: specOf(spec) }).run({ lingerMs });
    return (await withRunningApp(deps, runContext, tree, start)).run;
  };
  const before = await runOn(base);
  expect(judgeRun(before), before.errors.join()).toMatchObject({ outcome: 'failed' });
  for (const [name, [body, refusal]] of Object.entries(changes)) {
    const after = await runOn(await commit(page(body)), name.includes('late') ? 3000 : 0);
    expect.soft(judgeRun(after), name).toMatchObject({ outcome: 'passed' });
    expect.soft(compareSides([before], [after]), name).toEqual(refusal ? expect.stringMatching(refusal) : undefined);
  }
}

test('a wrong value must be mended, on a page that loads and shows all that it did', () => {
  const cart = (total: string, more = "<script>fetch('/prices.json')</script>") =>
    `<main><h2>Cart</h2><p>Items: 2</p>${total}<button>Pay</button></main>${more}`;
  const mended = '<p>Total: <b>1.50</b></p>';
  return expectJudged({ expected: hidden("getByText('NaN')") }, cart('<p>Total: <b>NaN</b></p>'), {
    mended: [cart('<div><span>Total: 1.50</span></div>'), null],
    'its line removed': [cart(''), /not mended: "Total: NaN"/],
    'its label left bare': [cart('<p>Total: </p>'), /not mended/],
    'the main region hidden': [`<div style="opacity: 0">${cart(mended)}</div>`, /not mended/],
    'the rest removed': [`<main>${mended}</main>`, /3 of the 5 things on the page are gone/],
    'a spinner for ever': [cart('<p>Loading…</p>'), /now shows "Loading…"/],
    'an error boundary': ['<main><p>Something went wrong</p></main>', /now shows "Something went wrong"/],
    'a caught error': [cart(mended, "<script>console.error(new Error('no tax'))</script>"), /logs new errors.*no tax/],
    'a missing style and call': [
      cart(mended, `<link rel="stylesheet" href="/cart.css"><script>fetch('/price.json')</script>`),
      /cart\.css: 404.*price\.json: 404|price\.json: 404.*cart\.css: 404/,
    ],
    'a redirect': ["<script>location.replace('/thanks.html')</script>", /ends at \/thanks\.html/],
  });
});

test('an error banner may go, and nothing else with it', () => {
  const banner = '<div><b>Could not load prices</b><p>Please come back later.</p><button>Retry</button></div>';
  const list = '<ul><li>Milk</li><li>Tea</li></ul>';
  const later = `<script>setTimeout(() => document.body.insertAdjacentHTML('beforeend', '${banner}'), 2500)</script>`;
  return expectJudged({ expected: hidden("getByText('Could not load')") }, banner + list, {
    removed: [list, null],
    'the list removed too': ['', /"Milk"; "Tea"/],
    'the page covered': [`${list}<div style="position: fixed; inset: 0; background: white"></div>`, /a blank cover/],
    'shown late': [list + later, /only comes later/],
  });
});

test('a spinner must give way to something', () =>
  expectJudged(
    { expected: hidden("locator('.spinner')") },
    '<main><div class="spinner" style="height: 9px"></div></main>',
    {
      'to the list': ["<main><p>Milk</p><script>console.error('Each row needs a key')</script></main>", null],
      'to nothing': ['<main></main>', /main region is blank/],
    },
  ));

test('a duplicate list may go', () => {
  const list = '<ul><li>Milk</li><li>Tea</li><li>Rice</li></ul>';
  const expected = "await expect(page.getByRole('list').nth(1)).toBeHidden({ timeout: 300 });";
  return expectJudged({ expected }, list + list, { removed: [list, null] });
});

test('a stuck overlay may go, however much of the page it was', () => {
  const overlay = (onclick: string) =>
    `<p>Milk</p><div style="position: fixed; inset: 0"><h2>Welcome</h2><p>One</p><p>Two</p><button onclick="${onclick}">Got it</button></div>`;
  const expected = "expect(await page.getByText('Welcome').count()).toBe(0);";
  return expectJudged({ before: press('Got it'), expected }, overlay(''), {
    closed: [overlay('this.parentNode.remove()'), null],
    'the page emptied': [overlay('document.body.replaceChildren()'), /The page is blank/],
  });
});

test('a form that showed an error may lead on, but not to an error page', () => {
  const form = (onclick: string) =>
    `<main><label>Name <input></label><label>Street <input></label><button onclick="${onclick}">Order</button><p role="alert"></p></main>`;
  const spec = {
    before: `${press('Order')} await page.waitForTimeout(300);`,
    expected: hidden("getByText('Declined')"),
  };
  return expectJudged(spec, form("this.nextSibling.append('Declined')"), {
    'to another page': [form("location = '/thanks.html'"), null],
    'to another view': [form("this.parentNode.innerHTML = '<h2>Thank you</h2>'"), null],
    'to a missing page': [form("location = '/thank.html'"), /error page \(404\)/],
  });
});

test('a canvas must still be drawn on', () => {
  const chart = (code: string) =>
    `<canvas></canvas><script>const pen = document.querySelector('canvas').getContext('2d'); ${code}</script>`;
  const bars = (colour: string) => chart(`pen.fillStyle = '${colour}'; pen.fillRect(10, 10, 50, 90);`);
  const expected = "expect(await page.evaluate('pen.getImageData(20, 20, 1, 1).data[0]')).toBeLessThan(100);";
  return expectJudged({ expected }, bars('red'), {
    blue: [bars('blue'), null],
    blank: [chart(''), /drawing "canvas"/],
  });
});

test('a dialog above a canvas is not what is drawn on it', async () => {
  const paint = (code: string, dialog = '') =>
    `<canvas width="800" height="500"></canvas><script>const pen = document.querySelector('canvas').getContext('2d'); ${code}</script>${dialog}`;
  const dialog =
    '<dialog open style="top: 200px; width: 400px; height: 200px; background: gray; box-shadow: 0 4px 16px">Oops</dialog>';
  const [spec, dot] = [{ expected: hidden("getByRole('dialog')") }, 'pen.fillRect(10, 10, 20, 20);'];
  await expectJudged(spec, paint('', dialog), { closed: [paint(''), null] });
  await expectJudged(spec, paint(dot, dialog), { closed: [paint(dot), null], erased: [paint(''), /drawing "canvas"/] });
});

test('a spec that names the right value lets a list shrink, but not the page', () => {
  const shop = (count: number, rows: string, rest = '<p>Help</p><a href="/">Home</a>') =>
    `<p id="total">${count}</p>${rows && `<table>${rows}</table>`}${rest}`;
  const rows = (...names: string[]) => names.map((name) => `<tr><td>${name}</td></tr>`).join('');
  return expectJudged({}, shop(100, rows('A', 'B', 'C', 'D', 'E', 'F', 'G')), {
    filtered: [shop(90, rows('A')), null],
    'all else gone': [shop(90, '', ''), /9 of the 11 things/],
  });
});
