// These read the data of db/seed.js, in the database at DATABASE_URL.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { listClasses } from './classes.js';

const seatsLeftIn = async (title) => (await listClasses()).find((each) => each.title === title).seatsLeft;

test('each booking takes a seat', async () => {
  assert.equal(await seatsLeftIn('Wheel throwing'), 3);
});
