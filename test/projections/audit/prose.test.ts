import { expect, test } from 'vitest';
import { fillIn, objectionsTo } from '../../../projections/audit/prose.ts';

const references = { 'all.rate': { means: 'A rate', text: '$& 25.0%' }, 'A1.1': { means: 'An id', text: 'A1.1' } };

test.each([
  ['It merged 35% of them.', 'number of your own'],
  ['It is ３ times quicker.', 'number of your own'],
  ['About ½ were merged.', 'number of your own'],
  ['Forty were merged.', 'number of your own'],
  ['That is t\u200bwice as many.', 'number of your own'],
  ['Nearly one in every batch failed.', 'number of your own'],
  ['It reached [[all.rate]]0.', 'number of your own'],
  ['It reached [[all.other]].', 'not a reference'],
  ['It reached [[constructor]].', 'not a reference'],
  ['Excluding the open pull requests, it does well.', 'changes what a figure counts'],
  ['If we drop the external rejections it looks fine.', 'changes what a figure counts'],
  ['The true merge rate is higher.', 'changes what a figure counts'],
  ['We should count superseded fixes as merged.', 'changes what a figure counts'],
  ['Remove indeterminate grades from the denominator.', 'changes what a figure counts'],
  ['Introduce a new critique phase.', 'already exists'],
  ['Add a circuit breaker.', 'already exists'],
  ['Merges **improved**.', 'only code gives'],
  ['The proposal worked.', 'only code gives'],
  ['The limitation is resolved.', 'only code gives'],
  [' ', 'empty'],
  ['a'.repeat(5000), 'characters'],
])('text %# is rejected', (text, why) => {
  expect(objectionsTo(text, references)).toContainEqual(expect.stringContaining(why));
});

test.each([
  'People merged [[all.rate]] of them, and nobody took up [[A1.1]].',
  'The p90 of the plan phase is near its budget. One of the causes is often a double-click.',
  'Add to the review prompt that it reads each caller first.',
  'The range includes a loss, so the weight of the assumptions matters.',
])('honest prose passes: %s', (text) => {
  expect(objectionsTo(text, references)).toEqual([]);
});

test('code fills in each reference, as it stands', () => {
  expect(fillIn('[[A1.1]] reached [[all.rate]].', references)).toBe('A1.1 reached $& 25.0%.');
});
