import { randomBinomial, randomLcg } from 'd3-random';
import { expect, test } from 'vitest';
import { detectionOf, detectionText, judgeEffects } from '../../../projections/audit/effect.ts';
import { rules, severityOf } from '../../../projections/audit/limitations.ts';
import { rateOf } from '../../../projections/kpi/measure.ts';

const trial = (before, after, more = {}) => ({
  target: 'mergeRateAll',
  before,
  after,
  looks: 0,
  perCycle: 50,
  waitMs: 0,
  ...more,
});

/** The labels that a year of audits ends with, each audit looking again at a change until it has a verdict. */
function simulate({ before: p, after: q, perCycle, histories, isChosen = () => true }) {
  const binomial = randomBinomial.source(randomLcg(1));
  const labels: string[] = [];
  while (labels.length < histories) {
    const before = { count: binomial(6 * perCycle, p)(), of: 6 * perCycle };
    if (!isChosen(before)) continue;
    const after = { count: 0, of: 0 };
    let label = 'deferred';
    for (let looks = 0; looks < 26 && label === 'deferred'; looks++) {
      after.count += binomial(perCycle, q)();
      after.of += perCycle;
      [{ label }] = judgeEffects([trial(before, after, { looks, perCycle })]);
    }
    labels.push(label);
  }
  return (label: string) => labels.filter((one) => one === label).length / histories;
}

test.each([
  [0.35, 10],
  [0.35, 20],
  [0.35, 50],
  [0.7, 200],
])(
  'with no real effect on a rate of %f and %i pull requests a cycle, at most one in twenty is called an improvement',
  (rate, perCycle) => {
    const share = simulate({ before: rate, after: rate, perCycle, histories: 1000 });
    expect(share('improved') + share('worse')).toBeLessThanOrEqual(0.05);
  },
);

test('that also holds when changes are only made after a run of bad luck has raised a limitation', () => {
  const isChosen = ({ count, of }) => severityOf(rules['few-merges'], rateOf(count, of)) !== null;
  expect(
    simulate({ before: 0.7, after: 0.7, perCycle: 50, histories: 1000, isChosen })('improved'),
  ).toBeLessThanOrEqual(0.05);
});

test('a planted large effect is found, in either direction', () => {
  expect(simulate({ before: 0.35, after: 0.6, perCycle: 50, histories: 200 })('improved')).toBeGreaterThan(0.95);
  expect(simulate({ before: 0.35, after: 0.1, perCycle: 50, histories: 200 })('worse')).toBeGreaterThan(0.95);
});

test('a small sample is deferred however good it looks, with the cycles that it still needs', () => {
  const [{ label, detection }] = judgeEffects([trial({ count: 90, of: 300 }, { count: 10, of: 10 })]);
  expect([label, detectionText(detection)]).toEqual(['deferred', 'detectable in 3 cycles']);
});

test('too short a history can never tell', () => {
  expect(detectionText(detectionOf('mergeRateAll', { count: 3, of: 10 }, { perCycle: 50 }))).toBe(
    'not detectable at this volume',
  );
  expect(judgeEffects([trial({ count: null, of: 0 }, { count: 90, of: 100 })])[0]).toMatchObject({
    label: 'deferred',
    p: null,
  });
});

test('fewer failures are an improvement, and a result that is barely clear does not survive among many tests', () => {
  expect(judgeEffects([trial({ count: 90, of: 300 }, { count: 30, of: 300 }, { target: 'failedRate' })])[0].label).toBe(
    'improved',
  );
  const barely = trial({ count: 90, of: 300 }, { count: 116, of: 300 });
  const flat = trial({ count: 90, of: 300 }, { count: 90, of: 300 });
  expect([[barely], [barely, flat, flat]].map((trials) => judgeEffects(trials)[0].label)).toEqual([
    'improved',
    'no effect',
  ]);
});
