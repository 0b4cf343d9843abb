import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { copyExample } from '../../scripts/example.mjs';

function copy(options) {
  const folder = mkdtempSync(join(tmpdir(), 'shop-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  copyExample(folder, options);
  return folder;
}

test.each([
  [1, 5840],
  [2, 5940],
])('the recorded fix of round %i passes the unit tests, and charges %i cents', (round, cents) => {
  const cwd = copy();
  const run = (program, ...args) => execFileSync(program, args, { cwd, encoding: 'utf8' });
  run('git', 'apply', `recorded/round-${round}/fix.patch`);
  run('node', '--test');
  const cart = { lines: [{ price: 6800, quantity: 1 }], coupon: { percent: 20 } };
  const total = run(
    'node',
    '-e',
    `import('./src/pricing.js').then((m) => console.log('%s', String(m.totalOf(${JSON.stringify(cart)}))))`,
  );
  expect(Number(total)).toBe(cents);
});

test('a live copy uses the default agent, and holds no recorded answers', () => {
  const folder = copy({ live: true });
  expect(Object.keys(parse(readFileSync(join(folder, 'issue-fixer.yaml'), 'utf8')))).toEqual([
    'apps',
    'setup',
    'checks',
  ]);
  expect(existsSync(join(folder, 'recorded'))).toBe(false);
});
