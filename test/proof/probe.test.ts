import { expect, test } from 'vitest';
import { speaksOfBrokenPage } from '../../actors/ticket/broken-on-load.ts';
import { AppStartError } from '../../apps/workspace/slot.ts';
import { proofLimits } from '../../proof/limits.ts';
import { lowerLimits } from '../support/lower-limits.ts';
import { makeProver } from './support.ts';

const analytics = '<script async src="https://stats.shop.test/count.js"></script>';
const inShadow = (tag: string, html: string) =>
  `<${tag}><template shadowrootmode="open">${html}</template></${tag}><h1>Shop</h1>`;
const nextOverlay = (label: string) =>
  inShadow(
    'nextjs-portal',
    `<div data-nextjs-dialog><span id="nextjs__container_errors_label">${label}</span> cart.js</div>`,
  );
const webpackOverlay = (text: string) =>
  `<h1>Shop</h1><iframe id="webpack-dev-server-client-overlay" srcdoc="${text}"></iframe>`;

const pages = {
  working: `<h1>Shop</h1>${analytics}`,
  blank: `<div id="root"></div>${analytics}`,
  slow: `<body><script>setTimeout(() => document.body.append('Shop'), 7000)</script>`,
  crashing: '<nav>Shop</nav><main></main><script>cart.render()</script>',
  scriptless: '<h1>Shop</h1><script src="/main.js"></script>',
  elsewhere: '<script>location = "https://id.shop.test/"</script>',
  map: `<script src="https://maps.shop.test/map.js"></script>${analytics}`,
  noisy: `<h1>Shop</h1>${analytics}<script>fetch('/down'); fetch('http://localhost:4000/cart'); cart.render()</script>`,
  vite: inShadow('vite-error-overlay', '<pre class="message">Unexpected token</pre><pre class="file">cart.js</pre>'),
  next: nextOverlay('Build Error'),
  webpack: webpackOverlay('Compiled with problems: ERROR in cart.js'),
  runtimeErrors: nextOverlay('Runtime TypeError') + webpackOverlay('Uncaught runtime errors: ERROR cart'),
};

/** Serves each page under its name, and the one that $ROOT names at the root. */
const server = `const pages = ${JSON.stringify(pages)};
require('http').createServer(({ url }, response) => {
  const name = url.split('/')[1] || process.env.ROOT;
  if (name === 'down') console.log('connect ECONNREFUSED 127.0.0.1:5432');
  if (+name) return response.writeHead(+name, { 'content-type': 'text/html' }).end(process.env.SAYS);
  response.writeHead(name === 'down' ? 500 : pages[name] ? 200 : 404, { 'content-type': 'text/html' });
  response.end(pages[name] ?? '<h1>Sorry</h1>');
}).listen(process.env.PORT, () => console.log('Listening'));`;

async function makeProbe() {
  const { prover, runContext } = await makeProver({ 'server.cjs': server }, { serve: 'node server.cjs' });
  return (ROOT: string, request = {}, SAYS = '') =>
    prover.probe({ ...runContext, app: { ...runContext.app, env: { ROOT, SAYS } }, ...request }).then(
      (warnings) => ({ warnings: warnings.join('\n') }),
      (error) =>
        error instanceof AppStartError ? { failure: error.message, log: error.output } : Promise.reject(error),
    );
}

const matching = (pattern: RegExp) => expect.stringMatching(pattern);

test("an app whose only page does not work fails, with the cause and the server's log", async () => {
  lowerLimits(proofLimits, { probeSlowPageMs: 0 });
  const probe = await makeProbe();
  const causes = {
    blank: /^The page \/ is blank/,
    crashing: /crashes as it loads: ReferenceError: cart is not defined/,
    scriptless: /lacks a script: GET \/main.js: 404/,
    elsewhere: /leads to https:\/\/id.shop.test.*`signIn/,
    down: /answers with status 500/,
    vite: /Vite says: Unexpected token cart.js/,
    next: /Next.js says: Build Error cart.js/,
    webpack: /webpack says: .*ERROR in cart.js/,
  };
  for (const [root, cause] of Object.entries(causes)) {
    expect.soft(await probe(root), root).toEqual({ failure: matching(cause), log: matching(/Listening/) });
  }
});

test('a server that rejects our host name fails, and one that only wants a sign-in does not', async () => {
  const probe = await makeProbe();
  expect(await probe('400', { tolerates: ['broken'] }, 'DisallowedHost at /')).toMatchObject({
    failure: matching(/status 400, and says "DisallowedHost at \/".*`origin: /s),
  });
  expect(await probe('403', {}, 'Blocked hosts: localhost')).toMatchObject({ failure: matching(/`origin: /) });
  expect(await probe('403', {}, 'Forbidden')).toEqual({ warnings: matching(/status 403.*`signIn/s) });
});

test('what does not stop a page is a warning with the line to add', async () => {
  const probe = await makeProbe();
  const { warnings } = await probe('noisy');
  expect(warnings).toMatch(/Issue-Fixer blocked .*`hosts: \[stats.shop.test\]`/);
  expect(warnings).toMatch(/Issue-Fixer blocked .*`services: \[\{ run: COMMAND, port: 4000 \}\]`/);
  expect(warnings).toMatch(/GET \/down: 500.*`services: \[postgres\]`/);
  expect(warnings).toMatch(/The page threw "ReferenceError: cart is not defined"/);
  expect(warnings).toMatch(/last output:\n.*ECONNREFUSED/s);
  expect(warnings.match(/A request failed/g)).toHaveLength(1);
});

test("a slow page, an app under a path and an app's own errors in an overlay are no failures", async () => {
  const probe = await makeProbe();
  expect(await probe('slow')).toEqual({ warnings: '' });
  expect(await probe('down', { links: ['https://shop.test/runtimeErrors/'] })).toEqual({ warnings: '' });
  expect(await probe('nothing')).toEqual({ warnings: matching(/status 404\.\n.*`links: /) });
});

test("a ticket's broken page is its to show, unless we are what stops the page", async () => {
  lowerLimits(proofLimits, { probeSlowPageMs: 0 });
  const probe = await makeProbe();
  expect(await probe('working', { route: '/blank' })).toEqual({ warnings: matching(/The page \/blank is blank/) });
  expect(await probe('down', { tolerates: ['broken'] })).toEqual({ warnings: matching(/status 500.*ECONNREFUSED/s) });
  expect(await probe('working', { routes: ['/map'] })).toMatchObject({
    failure: matching(/The page \/map is blank.*`hosts: \[maps.shop.test\]`/s),
  });
});

test.each([
  ['White screen after the last release', true],
  ['The dashboard is completely blank', true],
  ['The start page answers 500', true],
  ["The editor doesn't load", true],
  ['It crashes on startup', true],
  ['The total is $500 too high', false],
  ['It shows 1,500 points, and 500.25 are due', false],
  ['A blank name is accepted', false],
])('"%s" speaks of a page that does not load: %s', (text, expected) => {
  expect(speaksOfBrokenPage(text)).toBe(expected);
});
