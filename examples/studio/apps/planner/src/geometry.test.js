import assert from 'node:assert/strict';
import { test } from 'node:test';
import { floatsPerVertex, verticesOf } from './geometry.js';

test('an empty room is a floor of five faces', () => {
  assert.equal(verticesOf({ size: [4, 3], pieces: [] }).length, 5 * 6 * floatsPerVertex);
});
