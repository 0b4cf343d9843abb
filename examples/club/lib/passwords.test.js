import assert from 'node:assert/strict';
import { test } from 'node:test';
import { hashPassword, matchesHash } from './passwords.js';

test('a hash matches its own password and no other', () => {
  const hash = hashPassword('wet-clay');
  assert.equal(matchesHash('wet-clay', hash), true);
  assert.equal(matchesHash('dry-clay', hash), false);
});
