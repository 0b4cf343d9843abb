import assert from 'node:assert/strict';
import { test } from 'node:test';
import { pageOf } from './paging.js';

test('the last page holds what is left', () => {
  assert.deepEqual(pageOf([...'abcdefg'], 2), { items: ['f', 'g'], pages: 2 });
});
