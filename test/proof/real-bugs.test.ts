import { expect, test } from 'vitest';
import { bugNames, realBug } from '../support/bugs.ts';
import { makeProver, outcomesOf, shortenSeries } from './support.ts';

test.each(bugNames)('%s is refused with a change that does nothing, and proven with its upstream fix', async (name) => {
  shortenSeries();
  const bug = realBug(name);
  const { confirm, validate } = await makeProver(bug.files);

  const confirmation = await confirm(bug.spec);
  expect(confirmation.verdict, confirmation.reason).toBe('REPRODUCED');
  expect(Object.keys(confirmation.files)).toEqual(
    expect.arrayContaining(['before.png', 'before.webm', 'before-trace.zip']),
  );

  const idle = await validate(bug.spec, confirmation, bug.idleChange);
  expect(idle.verdict, idle.reason).toBe('NOT_FIXED');

  const fixed = await validate(bug.spec, confirmation, bug.fix);
  expect(fixed.verdict, fixed.reason).toBe('FIXED');
  expect(fixed.record.inventsAnswers).toBe(false);
  expect(Object.keys(fixed.files)).toEqual(
    expect.arrayContaining(['after.png', 'after.webm', 'after-trace.zip', 'side-by-side.png']),
  );
  expect(outcomesOf(fixed)).toEqual(['base failed', 'candidate passed', 'reverted failed']);
});
