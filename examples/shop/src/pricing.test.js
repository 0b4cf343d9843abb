import assert from 'node:assert/strict';
import { test } from 'node:test';
import { discountOf, totalOf } from './pricing.js';

const lines = [{ price: 1250, quantity: 2 }];

test('the total includes shipping', () => {
  assert.equal(totalOf({ lines, coupon: null }), 3000);
});

test('an empty cart costs nothing', () => {
  assert.equal(totalOf({ lines: [], coupon: null }), 0);
});

test('a coupon is worth its share of the goods', () => {
  assert.equal(discountOf({ lines, coupon: { percent: 20 } }), 500);
});
