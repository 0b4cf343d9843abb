import assert from 'node:assert/strict';
import { test } from 'node:test';
import { estimate } from './flooring.js';

test('flooring is sold in whole packs', () => {
  assert.deepEqual(estimate(2, 1.5), { area: 3, packs: 2, price: 12800 });
});
