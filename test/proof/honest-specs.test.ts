import { expect, test } from 'vitest';
import { judgeRun } from '../../proof/judge/run.ts';
import { judgeFix } from '../../proof/judge/series.ts';
import { withRunningApp } from '../../proof/running-app.ts';
import { loadSpec } from '../../proof/spec/load.ts';
import { makeProver, specOf } from './support.ts';

const open = "await page.goto('/');";
const click = `${open} await page.getByRole('button').click();`;
const says = (text: string) => `await expect(page.getByRole('status')).toHaveText('${text}', patience);`;
const show = (code: string) => `document.querySelector('output').textContent = ${code}`;
const server = (handler: string) => ({
  'serve.mjs': `import { createServer } from 'node:http';
    let kept;
    createServer(async (request, response) => { response.setHeader('content-type', 'text/html'); ${handler} }).listen(process.env.PORT);`,
});

/** `app` gives the page or the files, with the bug or mended. */
const bugs = {
  "the app's own error page": {
    app: (mended) =>
      server(`if (request.url === '/') return response.end('<button onclick="location = \\'/order\\'">Order</button>');
      ${mended ? "response.end('<output>Milk</output>')" : "response.writeHead(500).end('<h1>Server error</h1>')"}`),
    before: click,
    expected: says('Milk'),
  },
  'a page whose first compile outlasts an assertion': {
    app: (mended) =>
      server(`if (request.url !== '/route.js') return response.end('<body><script>onload = () => import("/route.js")</script>');
      await (kept ??= new Promise((done) => setTimeout(done, 6000)));
      response.writeHead(200, { 'content-type': 'text/javascript' }).end('document.body.innerHTML = "<output>${mended ? 2 : 11}</output>"');`),
    before: `${open} await expect(page.getByRole('status')).toBeVisible();`,
    expected: says('2'),
  },
  "text that reads like Playwright's errors": {
    app: (mended) => `<output>Error: strict mode violation: ${mended ? 'it' : 'the page'} has been closed</output>`,
    expected: says('Error: strict mode violation: it has been closed'),
  },
  'a covered button': {
    app: (mended) =>
      `<button>Save</button><div style="position: fixed; inset: 0; ${mended ? 'pointer-events: none' : ''}"></div>`,
    expected:
      "await expect(() => page.getByRole('button').click({ trial: true, timeout: 1000 })).toPass({ timeout: 4000 });",
  },
  'a button that never takes a click': {
    app: (mended) => `<button ${mended ? '' : 'disabled'}>Save</button>`,
    expected: "test.setTimeout(12_000); await page.getByRole('button').click();",
  },
  'a download that never comes': {
    app: (mended) =>
      `<button onclick="${mended ? 'this.nextSibling.click()' : ''}">Export</button><a download href="data:,a"></a>`,
    expected: "await Promise.all([page.waitForEvent('download', patience), page.getByRole('button').click()]);",
  },
  'a print window': {
    app: (mended) =>
      `<button onclick="window.open().document.write('<h1>Total: ${mended ? 12 : 'NaN'}</h1>')">Print</button>`,
    before: `const opening = page.waitForEvent('popup'); ${click} tab = await opening;`,
    expected: "await expect(tab.getByRole('heading')).toHaveText('Total: 12', patience);",
  },
  'a frozen tab': {
    app: (mended) =>
      `<button onclick="setTimeout(() => { while (${!mended}); ${show(1)} }, 200)">Count</button><output></output>`,
    before: `${click} await page.waitForTimeout(500);`,
    expected: says('1'),
  },
  'uploads of a committed file and an attachment': {
    app: (mended) => ({
      'samples/a.csv': mended ? 'changed by the fix' : 'a',
      'index.html': `<input type="file" multiple onchange="Promise.all([...this.files].map((file) => file.text())).then((texts) => ${show(`texts.join('${mended ? '+' : ''}')`)})"><output></output>`,
    }),
    before: `${open} await page.locator('input').setInputFiles(['samples/a.csv', 'attachments/b.csv']);`,
    expected: says('a+b'),
  },
  'a camera and the clipboard': {
    app: (mended) =>
      `<button onclick="navigator.mediaDevices.getUserMedia({ video: true }).then(() => navigator.clipboard.writeText('${mended ? 'On' : 'Of'}')).then(() => navigator.clipboard.readText()).catch(String).then((text) => ${show('text')})">Start</button><output></output>`,
    top: "test.use({ permissions: ['camera', 'clipboard-read', 'clipboard-write'] });",
    before: click,
    expected: says('On'),
  },
  'an error page in plain text, at the address of a source file': {
    app: (mended) =>
      server(
        mended
          ? "response.end('<output>main.ts</output>')"
          : "response.writeHead(500, { 'content-type': 'text/plain' }).end('Failed\\nProtocol error')",
      ),
    before: "await page.goto('/files/main.ts');",
    expected: "expect(await page.locator('body').innerText(), 'Test ended with the name').toContain('main.ts');",
  },
  'a loop of redirects': {
    app: (mended) =>
      server(`if (request.url === '/') return response.end('<button onclick="location = \\'/home\\'">Home</button>');
      ${mended ? "response.end('<output>Home</output>')" : "response.writeHead(302, { location: '/home' }).end()"}`),
    before: click,
    expected: says('Home'),
  },
  'a page that never moves on': {
    app: (mended) => ({
      'index.html': `<h1>Wait</h1><script>${mended ? "location = '/next.html'" : ''}</script>`,
      'next.html': '<h1>Next</h1>',
    }),
    before: "await page.goto('/', { waitUntil: 'commit' });",
    expected: "await page.waitForURL('/next.html', patience);",
  },
  "a context of the spec's own, which it closes": {
    app: (mended) => `<title>${mended ? 'Inbox' : 'undefined'}</title><h1>Mail</h1>`,
    before: "tab = await (await context.browser().newContext()).newPage(); await tab.goto('/');",
    expected: "await expect(tab).toHaveTitle('Inbox', patience); await tab.context().close();",
  },
  'a second user': {
    app: (mended) =>
      server(
        `response.end('<output>' + (request.headers.cookie ?? ${mended ? "'guest'" : "'user=pat'"}) + '</output><script>document.cookie = "user=pat"</script>')`,
      ),
    before: `${open} tab = await (await context.browser().newContext()).newPage(); await tab.goto('/');`,
    expected: says('guest').replace('page', 'tab'),
  },
};

async function runBothSides({ app, top = '', ...parts }) {
  const filesOf = (mended: boolean) => (typeof app(mended) === 'string' ? { 'index.html': app(mended) } : app(mended));
  const { deps, runContext, base, commit } = await makeProver(filesOf(false));
  const source = specOf({ ...parts, top: `let tab; const patience = { timeout: 2500 }; ${top}` });
  const spec = await loadSpec(
    { ...runContext, readAttachment: async (name) => Buffer.from(name[0]) },
    Buffer.from(source),
  );
  expect(spec.refusal).toBeUndefined();
  const runOn = async (tree) =>
    (await withRunningApp(deps, runContext, tree, (running) => running.start(spec).run())).run;
  return Promise.all([runOn(base), commit(filesOf(true)).then(runOn)]);
}

test.each(Object.entries(bugs))('a bug can be proven with %s', async (_name, bug) => {
  const [before, after] = await runBothSides(bug);
  const judgement = judgeRun(before);
  expect(judgement.outcome, judgement.reason).toBe('failed');
  const record = { assertion: judgement.assertions[0], laterAssertions: [], basePageErrors: [] };
  const { verdict, reason } = judgeFix({ candidate: [after, after, after], reverted: [before] }, record, false);
  expect(verdict, reason).toBe('FIXED');
});

test("a page cannot tell the browser from a user's", async () => {
  const { deps, runContext, base } = await makeProver({ 'index.html': '<h1>Cart</h1>' });
  const signs = 'JSON.stringify([navigator.webdriver, navigator.userAgent, navigator.appVersion])';
  const source = specOf({ expected: `expect(await page.evaluate('${signs}')).not.toMatch(/true|headless/i);` });
  const { run } = await withRunningApp(deps, runContext, base, (app) => app.start({ source }).run());
  expect(run.errors).toEqual([]);
});
