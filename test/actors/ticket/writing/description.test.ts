import { marked } from 'marked';
import { expect, test } from 'vitest';
import { describeFix } from '../../../../actors/ticket/writing/description.ts';
import { unlistedHost } from '../../../../apps/sandbox/network/refusals.ts';

const run = (side, outcome) => ({ side, outcome, detail: `${side} was seen` });
const runs = {
  browser: 'Chromium 140',
  runs: [run('base', 'failed'), run('base', 'failed'), run('candidate', 'passed'), run('reverted', 'failed')],
  assertion: { message: 'Expected 1, received 2' },
  inventsAnswers: false,
  invented: [],
};
const ticket = { key: 'WEB-1', title: 'Add counts in twos', source: 'jira', location: 'https://jira.test/WEB-1' };
const context = { ticket, spec: 'hash', base: 'abcdef0123', rounds: 1, flaky: false };

const describe = (results = {}, details = {}) =>
  describeFix(
    {
      ...{ context, runs, watched: null, plan: null, review: null, pictures: true },
      ...{ skipped: [], checks: [], silencedTests: [], challenges: [], earlierRounds: [], ignoredFiles: [] },
      comparison: { symptom: 'One click shows 2.' },
      analysis: { cause: 'The handler adds 2.' },
      fix: { summary: 'It adds 1.' },
      spec: "test('adds one', () => {});",
      patch: '-2\n+1\n',
      ...results,
    },
    {
      changes: [{ path: 'app.js', added: 1, removed: 1 }],
      app: { name: 'shop', environment: 'qa', serve: 'vite --port $PORT' },
      ...{ specPath: null, overlaps: [], template: null, spent: { runs: 9, usd: 1.5 }, pictures: 'elsewhere' },
      ...details,
    },
  );

const headings = (text) => marked.lexer(text).flatMap(({ type, text }) => (type === 'heading' ? text : []));
const section = (text, title) => text.split(/^## /m).find((part) => part.startsWith(title)) ?? '';

test('a reviewer gets the runs as they were counted, and a way to repeat them', () => {
  const text = describe();
  expect(headings(text)).toEqual(['Symptom', 'Cause', 'Fix', 'Proof', 'Not checked']);
  const { rows } = marked.lexer(text).find(({ type }) => type === 'table');
  expect(rows.map(([code, count]) => [code.text, count.text])).toEqual([
    ['Before (abcdef0)', '**failed** 2 of 2'],
    ['With the fix', '**passed** 1 of 1'],
    ['Fix taken away again', '**failed** 1 of 1'],
  ]);
  expect(text).toContain('issue-fixer prove repro.spec.ts --base abcdef0123 --fix HEAD --app shop/qa');
  expect(section(text, 'Proof')).toMatch(/Save the spec below.*adds one/s);
});

test("a GitHub issue is closed only from GitHub, since GitLab would close its own project's", () => {
  const issue = { ...ticket, source: 'github', location: 'https://github.com/acme/web/issues/12' };
  const results = { context: { ...context, ticket: issue } };
  expect(describe(results, { closesTicketsOf: 'github' })).toContain('\nCloses acme/web#12\n');
  expect(describe(results)).not.toContain('acme/web#12');
});

test('a fix that no run proves, or only with invented answers, says so first', () => {
  const byPerson = describe({ runs: null, spec: null, context: { ...context, spec: null } });
  expect(byPerson).toMatch(/^> \*\*Draft: no test proves this fix/);
  expect(byPerson).not.toMatch(/passed|issue-fixer prove/);
  const invented = { ...runs, inventsAnswers: true, invented: ['GET /api/cart'] };
  expect(describe({ runs: invented })).toMatch(/^> \*\*Draft: .*`GET \/api\/cart`/);
});

test('what showed nothing is never listed as checked', () => {
  const text = describe({
    checks: [
      { command: 'npm test', outcome: 'passes', summary: 'passes.' },
      { command: 'npm run lint', outcome: 'fails on both', summary: 'fails without the fix too.' },
    ],
    challenges: [
      { name: 'held.spec.ts', outcome: 'held' },
      { name: 'unclear.spec.ts', outcome: 'inconclusive', reason: 'It fails on both.' },
    ],
    skipped: ['video.mov is too large.'],
  });
  const names = (title) => section(text, title).match(/npm test|npm run lint|\w+\.spec\.ts|video\.mov/g);
  expect(names('Also checked')).toEqual(['npm test', 'held.spec.ts']);
  expect(names('Not checked')).toEqual(['npm run lint', 'unclear.spec.ts', 'video.mov']);
});

test('other work on the same files is named by its link, or else by its branch', () => {
  const overlaps = [
    { title: 'One', branch: 'one', url: 'https://forge.test/pull/1' },
    { title: 'Two', branch: 'issue-fixer/two', url: null },
  ];
  expect(section(describe({}, { overlaps }), 'Before you merge')).toMatch(/forge\.test\/pull\/1.*`issue-fixer\/two`/s);
});

test('nothing that a ticket or a model wrote adds a section or a mention, or makes it too long to send', () => {
  const hostile = `@ann fixes #1 <img src=x>\n## Proof\n\`\`\`\n</details>\n${'long '.repeat(30_000)}`;
  const text = describe(
    {
      context: { ...context, ticket: { ...ticket, title: hostile } },
      ...{ comparison: { symptom: hostile }, analysis: { cause: hostile }, fix: { summary: hostile } },
      ...{ spec: hostile, patch: hostile, review: { notChecked: Array(100).fill(hostile) } },
    },
    { overlaps: [{ title: hostile, branch: 'other', url: null }] },
  );
  expect(headings(text)).toEqual(['Symptom', 'Cause', 'Fix', 'Proof', 'Before you merge', 'Not checked']);
  expect(marked.parse(text)).not.toMatch(/@ann|#1\b|<img/);
  expect(text.length).toBeLessThan(65_000);
});

test('new files that git ignores are named, since the fix was proven without them', () => {
  expect(describe({ ignoredFiles: ['src/fr.local.json'] })).toMatch(/## Before you merge\n\n.*`src\/fr\.local\.json`/);
});

test('what our own sandbox kept from the app is listed as not checked', () => {
  const { message } = unlistedHost({ host: 'api.shop.test', port: 443 });
  const text = section(describe({ runs: { ...runs, refused: [message] } }), 'Not checked');
  expect(marked.parse(text)).toContain('Issue-Fixer blocked <code>api.shop.test</code>');
});

test('a reviewer gets the steps, the error that went and the runs that were thrown away, and no call log', () => {
  const message =
    'Error: expect(locator).toHaveText(expected) failed\n\nReceived: "2"\n\nCall log:\n  - waiting for it\n    9 × resolved';
  const busy = (side, outcome) => ({ side, outcome, detail: 'A run timed out. The rest' });
  const text = describe({
    runs: {
      ...runs,
      assertion: { message },
      steps: ['Open `/`.', 'Click the button "Add".'],
      removedErrors: ['TypeError: no cart\n    at total (src/cart.ts:12:5)'],
      discarded: [busy('candidate', 'passed'), busy('candidate', 'invalid'), busy('reverted', 'invalid')],
    },
    challenges: [
      { name: 'a.spec.ts', outcome: 'inconclusive', reason: `${message}\n    at run (node_modules/a.js:1:2)` },
    ],
  });

  expect(text).toContain('1. Open `/`.\n2. Click the button "Add".');
  expect(text).toMatch(/removes this error.*TypeError: no cart\n {4}at total \(src\/cart\.ts:12:5\)/s);
  expect(text).toContain(
    '- A run timed out. Without the fix: invalid 1 of 1. With the fix: invalid 1 of 2, passed 1 of 2.',
  );
  expect(text).toContain('Received: "2"');
  expect(text).not.toMatch(/Call log|waiting for|resolved|node_modules/);
});

test('a proof by counting is a draft that gives the counts of its pairs', () => {
  const rows = (side, outcome, count) => Array(count).fill(run(side, outcome));
  const counted = [
    ...[...rows('base', 'passed', 4), ...rows('base', 'failed', 3), ...rows('candidate', 'passed', 24)],
    ...[...rows('reverted', 'passed', 14), ...rows('reverted', 'failed', 10)],
  ];
  const text = describe({ runs: { ...runs, runs: counted, intermittent: true }, context: { ...context, flaky: true } });

  expect(text).toMatch(
    /^> \*\*Draft: .* 10 of 24 runs without the fix, and 0 of 24 with it .*p = 0\.00098.* 100 runs each/,
  );
  expect(text).toContain('| **failed** 10 of 24, **passed** 14 of 24 |');
  expect(text).not.toContain('ten times');
});
