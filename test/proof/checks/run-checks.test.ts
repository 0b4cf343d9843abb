import { createServer } from 'node:http';
import { describe, expect, test } from 'vitest';
import { AppStartError } from '../../../apps/workspace/slot.ts';
import { runChecks } from '../../../proof/checks/run-checks.ts';
import { proofLimits } from '../../../proof/limits.ts';
import { listening } from '../../apps/sandbox/support.ts';
import { lowerLimits } from '../../support/lower-limits.ts';
import { makeSlotPool, signal } from '../../support/slot-pool.ts';

async function check(before, after, checks, options = {}) {
  const { repository, slot, base, commit } = await makeSlotPool(before, options);
  const candidate = await commit(after);
  const opened: string[] = [];
  const watched = {
    ...slot,
    checkout(commit, how) {
      opened.push({ [base]: 'base', [candidate]: 'candidate' }[commit] ?? 'mixed');
      return slot.checkout(commit, how);
    },
  };
  return { ...(await runChecks({ repository, slot: watched, base, candidate, checks, signal })), opened };
}

const nodeTest = { run: 'node --test --test-reporter=junit --test-reporter-destination=junit.xml', junit: 'junit.xml' };
const suite = (tests: Record<string, boolean>) => ({
  'cart.test.js': Object.entries(tests)
    .map(([name, passes]) => `require('node:test')('${name}', () => require('assert').ok(${passes}));`)
    .join('\n'),
});

test('checks that pass never run on the base, and with none there is nothing to do', async () => {
  expect(await check({ a: '1' }, { a: '2' }, ['grep 2 a'])).toEqual({
    verdict: 'PASSED',
    reason: '`grep 2 a` passes.',
    record: [{ command: 'grep 2 a', outcome: 'passed', summary: 'passes.' }],
    silenced: [],
    opened: ['candidate'],
  });
  expect(await check({ a: '1' }, { a: '2' }, [])).toMatchObject({ verdict: 'PASSED', record: [], opened: [] });
});

test('a check that the fix breaks fails it, also when it needs what an earlier check built', async () => {
  const { verdict, reason, record } = await check({ a: '1' }, { a: '2' }, [
    'cp a built',
    'cat built; grep -q 1 built',
    'true',
  ]);
  expect([verdict, reason]).toEqual([
    'FAILED',
    '`cat built; grep -q 1 built` fails with the fix, and passes without it.',
  ]);
  expect(record).toMatchObject([{ outcome: 'passed' }, { outcome: 'failed', output: '2' }]);
});

test('a check that fails on both sides is not held against the fix, and is not called a pass', async () => {
  expect(await check({ a: '1' }, { a: '2' }, ['false'])).toMatchObject({
    verdict: 'PASSED',
    reason: '`false` fails with and without the fix, so it says nothing about the fix.',
    record: [{ outcome: 'fails on both' }],
  });
});

test('with JUnit an old failure neither blocks the fix nor hides a new one', async () => {
  const before = suite({ old: false, total: true });
  expect(await check(before, suite({ old: false, total: true, added: true }), [nodeTest])).toMatchObject({
    verdict: 'PASSED',
    record: [
      { outcome: 'old failures', summary: 'has no new failure. It fails 1 test with and without the fix: test > old.' },
    ],
  });
  expect(await check(before, suite({ old: false, total: false }), [nodeTest])).toMatchObject({
    verdict: 'FAILED',
    record: [{ summary: 'fails 1 test only with the fix: test > total.' }],
  });
});

test('a committed report does not speak for a run that crashed', async () => {
  const report = '<testsuite><testcase name="old"><failure/></testcase><testcase name="total"/></testsuite>';
  const before = { report, 'test.sh': 'cp report junit.xml; exit 1' };
  const result = await check(before, { 'test.sh': 'exit 1', 'junit.xml': report }, [
    { run: 'sh test.sh', junit: '*.xml' },
  ]);
  expect(result.reason).toBe('`sh test.sh` no longer runs 1 test that passed without the fix: junit.xml: total.');
});

test('a fix that makes a failing check hang is refused', async () => {
  lowerLimits(proofLimits, { checkMs: 3000 });
  const result = await check({ 'test.sh': 'exit 1' }, { 'test.sh': 'sleep 100' }, ['sh test.sh']);
  expect(result).toMatchObject({ verdict: 'FAILED', reason: expect.stringContaining('runs out of time') });
});

test('a setup that fails is the fault of the fix only if it works on the base', async () => {
  const setup = 'cat yarn.lock; grep -q good yarn.lock';
  expect(await check({ 'yarn.lock': 'good' }, { 'yarn.lock': 'bad' }, ['true'], { setup })).toMatchObject({
    verdict: 'FAILED',
    record: [{ command: 'setup', output: 'bad' }],
  });
  await expect(check({ 'yarn.lock': 'bad' }, { a: '2' }, ['true'], { setup })).rejects.toBeInstanceOf(AppStartError);
});

const passing = (name: string, options = '') => `test('${name}', ${options}() => assert.ok(app.${name}));\n`;
const testFile = (...tests: string[]) =>
  `const [test, assert, app] = [require('node:test'), require('assert'), require('../app.json')];\n${tests.join('')}`;
const manifest = (files: string) =>
  JSON.stringify({
    scripts: {
      test: `node --test --test-reporter=tap --test-reporter-destination=stdout --test-reporter=junit --test-reporter-destination=junit.xml ${files}`,
    },
  });
const shop = {
  'app.json': '{ "total": 1, "clear": 1 }',
  'package.json': manifest('test/*.js'),
  'test/total.js': testFile(passing('total'), "test.skip('some day', () => {});"),
  'test/clear.js': testFile(passing('clear')),
};
const breaksClear = { 'app.json': '{ "total": 2 }' };
const script = 'sh -c "$(node -p "require(\'./package.json\').scripts.test")"';

describe.each([
  ['with a report', { run: script, junit: 'junit.xml' }],
  ['without one', script],
])('%s', (_, command) => {
  test.each([
    ['deleted', { ...breaksClear, 'test/clear.js': null }, /clear/],
    [
      'moved out of reach',
      { ...breaksClear, 'test/clear.js': null, 'old/clear.test.js': shop['test/clear.js'] },
      /clear/,
    ],
    ['configured away', { ...breaksClear, 'package.json': manifest('test/total.js') }, /clear|package\.json/],
    ['configured away while it still passes', { 'package.json': manifest('test/total.js') }, /clear|package\.json/],
  ])('a test that is %s is listed once', async (_, changes, name) => {
    const { verdict, silenced } = await check(shop, changes, [command]);
    expect([verdict, silenced]).toEqual(['PASSED', [{ name: expect.stringMatching(name), how: expect.any(String) }]]);
  });

  test('a fix that adds tests runs the checks once, and one that moves or retitles them silences none', async () => {
    const adding = {
      'test/clear.js': testFile(passing('clear'), passing('total')),
      'test/new.js': shop['test/total.js'],
    };
    expect(await check(shop, adding, [command])).toMatchObject({ silenced: [], opened: ['candidate'] });
    const moving = { 'test/clear.js': null, 'test/reset.js': shop['test/clear.js'].replace("'clear'", "'resets'") };
    expect(await check(shop, moving, [command])).toMatchObject({ verdict: 'PASSED', silenced: [] });
  });
});

test("a report shows a test that a change to the app's own code has switched off", async () => {
  const before = { ...shop, 'test/clear.js': testFile(passing('clear', '{ skip: !app.clear }, ')) };
  const { silenced } = await check(before, breaksClear, [{ run: script, junit: 'junit.xml' }]);
  expect(silenced).toEqual([{ name: 'test > clear', how: expect.stringContaining('is no longer run by') }]);
});

test('a failing test that is skipped is listed, beside old failures too', async () => {
  const before = suite({ old: false, older: false });
  const after = { 'cart.test.js': before['cart.test.js'].replace("('old'", ".skip('old'") };
  expect((await check(before, after, [nodeTest])).silenced).toMatchObject([{ name: 'test > old' }]);
});

test('a check that fails on both sides for a bad install is run again on a new one', async () => {
  let installs = 0;
  const registry = createServer((_, response) => response.writeHead(installs++ === 0 ? 503 : 200).end());
  const host = `localhost:${await listening(registry)}`;
  const command = `node -e 'fetch("http://${host}").then(({ ok }) => ok && fs.writeFileSync("optional", ""))'`;
  const setup = { command, hosts: [host] };
  const { reason } = await check({ a: '1' }, { a: '2' }, ['test -e optional && grep 1 a'], { setup });
  expect([reason, installs]).toEqual([expect.stringContaining('fails with the fix, and passes without it'), 2]);
});

test("checks have the app's databases, on the seed of their own commit", async () => {
  const { repository, slot, base, commit } = await makeSlotPool({ 'schema.sql': 'create table notes (text text);' });
  const app = { name: 'notes', serve: '', services: ['postgres'], seed: 'psql -qf schema.sql' };
  const checks = [`psql -qc "insert into notes (text) values ('new')"`, 'psql -qAtc "table notes" | grep new'];
  const checkWith = async (schema: string) =>
    runChecks({ repository, slot, base, candidate: await commit({ 'schema.sql': schema }), checks, app, signal });

  expect((await checkWith('create table notes (text text, done boolean);')).verdict).toBe('PASSED');
  const { verdict, record } = await checkWith('create table notes (body text);');
  expect(verdict).toBe('FAILED');
  expect(record[0].output).toMatch(/^ERROR: +column "text"/);
  expect(record[0].output).not.toContain('[postgres]');
});
