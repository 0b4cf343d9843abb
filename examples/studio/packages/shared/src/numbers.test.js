import assert from 'node:assert/strict';
import { test } from 'node:test';
import { formatMoney, formatNumber, parseNumber } from './numbers.js';

test('money is shown in euros', () => assert.equal(formatMoney(5900), '€59.00'));

test('a number has at most two decimals', () => assert.equal(formatNumber(7.2549), '7.25'));

test('a typed number may have a unit', () => assert.equal(parseNumber(' 4.2 m'), 4.2));

test('text without digits is no number', () => assert.equal(parseNumber('wide'), null));
