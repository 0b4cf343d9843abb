import fc from 'fast-check';
import { expect, test } from 'vitest';
import { type Mark, nextStep } from '../../../proof/bisect/search.ts';
import { proofLimits } from '../../../proof/limits.ts';
import { lowerLimits } from '../../support/lower-limits.ts';

/** Searches a history whose every commit's answer is known, newest first. */
function search(truth: Mark[]) {
  const line = truth.map((mark, index) => (index === 0 ? mark : undefined));
  for (let runs = 0; ; runs++) {
    const step = nextStep(line);
    if (!step || 'found' in step) return { found: step?.found ?? null, runs };
    if (!(step.try in truth) || line[step.try])
      throw new Error(`Commit ${step.try} is not there, or was tried before.`);
    line[step.try] = truth[step.try];
  }
}

const brokenAt = (culprit: number, length: number) =>
  Array.from({ length }, (_, index): Mark => (index <= culprit ? 'bad' : 'good'));

test('whatever the commits answer, it ends, and names only a bad commit whose parent is good', () => {
  fc.assert(
    fc.property(fc.array(fc.constantFrom<Mark>('bad', 'bad', 'skipped', 'good'), { size: 'large' }), (older) => {
      const truth: Mark[] = ['bad', ...older];
      const { found } = search(truth);
      if (found !== null) expect(truth.slice(found, found + 2)).toEqual(['bad', 'good']);
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test('it finds a commit among any others that cannot be judged, if it may skip them', () => {
  lowerLimits(proofLimits, { bisectSkipsMax: Infinity });
  fc.assert(
    fc.property(fc.array(fc.boolean(), { minLength: 2, maxLength: 80, size: 'max' }), fc.nat(), (skips, chosen) => {
      const culprit = chosen % (skips.length - 1);
      const isNeeded = (index: number) => [0, culprit, culprit + 1].includes(index);
      const truth = brokenAt(culprit, skips.length).map((mark, index) =>
        skips[index] && !isNeeded(index) ? 'skipped' : mark,
      );
      expect(search(truth).found).toBe(culprit);
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test.each([
  [40, 8],
  [2000, 17],
])('any one of %i commits is found in at most %i runs', (length, runsMax) => {
  for (let culprit = 0; culprit < length - 1; culprit += Math.ceil(length / 200)) {
    const { found, runs } = search(brokenAt(culprit, length));
    expect(found).toBe(culprit);
    expect(runs).toBeLessThanOrEqual(runsMax);
  }
});

test('a feature that is newer than most of the history does not hide a regression in it', () => {
  for (let age = 2; age < 100; age++) {
    for (let culprit = 0; culprit < age - 1; culprit++)
      expect(search([...brokenAt(culprit, age), ...Array(500).fill('skipped')]).found, `${culprit} of ${age}`).toBe(
        culprit,
      );
  }
});

test('a bug that was always there, or is as old as its feature, is given up soon', () => {
  expect(search(Array(40).fill('bad'))).toEqual({ found: null, runs: 4 });
  const { found, runs } = search([...Array(20).fill('bad'), ...Array(1980).fill('skipped')]);
  expect(found).toBeNull();
  expect(runs).toBeLessThanOrEqual(12);
});
