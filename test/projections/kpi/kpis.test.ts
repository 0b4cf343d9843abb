import { expect, test } from 'vitest';
import { defaultAssumptions } from '../../../projections/kpi/assumptions.ts';
import { valueText } from '../../../projections/kpi/figure.ts';
import { formula, formulaHash, statementsOf, tables } from '../../../projections/kpi/sql.ts';
import { withTables } from '../../../projections/kpi/tables.ts';
import { projectionLimits } from '../../../projections/limits.ts';
import { wilson } from '../../../projections/stats/index.ts';
import { day, kpisOf, logOf, many, tablesPath, ticketEntries } from '../../support/history.ts';
import { lowerLimits } from '../../support/lower-limits.ts';

// The counts are those published for the system that this one succeeds. They test the formulas, and are not our results.
test("a synthetic log with the original system's counts gives its published figures", async () => {
  const { figures, hoursSaved } = await kpisOf([
    ...many(131, { pr: { state: 'merged' } }),
    ...many(28, { pr: { state: 'merged', edited: ['a.js'] } }),
    ...many(290, { pr: { state: 'closed' } }),
    ...many(122, {}),
    ...many(176, { end: 'declined' }),
    ...many(177, { end: 'failed' }),
  ]);
  const rates = ['pullRequestRate', 'mergeRateReviewed', 'mergeRateAll', 'cleanMergeRate'];
  expect(rates.map((name) => valueText(figures[name]))).toEqual(['61.8%', '35.4%', '27.8%', '82.4%']);
  expect(hoursSaved.scenarios).toEqual({ low: 65.5, mid: 266.625, high: 467.75 });
  expect([figures.intake.value, figures.filteredRate.count]).toEqual([924, 176]);
  expect(figures.mergeRateReviewed).toMatchObject({ count: 159, of: 449, interval: wilson(159, 449) });
});

test('with no tickets, everything but the intake reads as no data', async () => {
  const { figures, grades, rejections, hoursSaved, netValue, phases } = await kpisOf([]);
  const { intake, ...others } = figures;
  expect(intake.value).toBe(0);
  for (const figure of [others, grades, rejections.causes].flatMap(Object.values)) {
    expect(figure).toMatchObject({
      value: null,
      count: null,
      interval: null,
      formula: expect.stringMatching(/^\w{8}$/),
    });
  }
  expect([hoursSaved.scenarios, netValue.scenarios, phases]).toEqual([null, null, []]);
});

test('the short and the long way are counted apart, each by how its first round began', async () => {
  const { figures } = await kpisOf([
    ...many(3, { obvious: true, runUsd: 1, pr: { state: 'merged' } }),
    ...many(1, { obvious: true, runUsd: 1, end: 'unfixed' }),
    ...many(2, { runUsd: 1, pr: { state: 'closed' } }),
    ...many(1, { end: 'declined' }),
  ]);
  expect(figures).toMatchObject({
    shortWayRate: { count: 4, of: 6 },
    shortWayFirstRoundRate: { count: 3, of: 4 },
    longWayFirstRoundRate: { count: 2, of: 2 },
    shortWayMergeRate: { count: 3, of: 3 },
    longWayMergeRate: { count: 0, of: 2 },
    // Three rounds that end at the fix take 3 + 2 + 4 + 4 agent runs.
    shortWayCost: { value: (3 * 7 + 13) / 4 },
    longWayCost: { value: 9 },
  });
});

test('local branches have no merge rate, and an agent that reports no cost is not free', async () => {
  const { figures } = await kpisOf(many(2, { local: true, runUsd: 0 }));
  expect(figures.pullRequestRate.value).toBe(1);
  expect([figures.mergeRateAll.value, figures.costPerTicket.value, figures.ticketCost.value]).toEqual([
    null,
    null,
    null,
  ]);
});

test("every ticket has exactly one end, and a person's confirmation is counted apart", async () => {
  const ways = [{}, { byPerson: true }, ...['declined', 'unfixed', 'failed', 'queued'].map((end) => ({ end }))];
  const { figures } = await kpisOf(ways.flatMap((way) => ticketEntries(way)));
  for (const name of ['pullRequest', 'personConfirmed', 'filtered', 'unfixed', 'failed', 'unfinished']) {
    expect(figures[`${name}Rate`], name).toMatchObject({ count: 1, of: 6 });
  }
});

test('a merged fix bears the cost of the tickets that led nowhere, and the value is net of it', async () => {
  // Nine agent runs reach a pull request, and one filters a ticket out.
  const { figures, hoursSaved, netValue } = await kpisOf([
    ...many(10, { runUsd: 1, pr: { state: 'merged' } }),
    ...many(10, { runUsd: 1, pr: { state: 'closed' } }),
    ...many(20, { runUsd: 1, end: 'declined' }),
  ]);
  expect([figures.ticketCost.value, figures.costPerTicket.value, figures.costPerMergedFix.value]).toEqual([200, 5, 20]);
  expect(figures.costPerMergedFix.interval.low).toBeLessThan(20);
  expect(figures.costPerMergedFix.interval.high).toBeGreaterThan(20);
  expect(hoursSaved.scenarios).toEqual({ low: 10, mid: 22.5, high: 35 });
  expect(netValue.scenarios).toEqual({ low: 100, mid: 643.75, high: 1375 });
});

test('the interval of a cost is nearly the same by the bootstrap and by the approximation that replaces it', async () => {
  const drafts = many(120, (index) =>
    index % 3 ? { runUsd: 1, end: 'declined' } : { runUsd: 1, pr: { state: index % 2 ? 'merged' : 'closed' } },
  );
  const resampled = (await kpisOf(drafts)).figures.costPerTicket;
  lowerLimits(projectionLimits, { bootstrapSampleMax: 10 });
  const { interval, value } = (await kpisOf(drafts)).figures.costPerTicket;
  expect(value).toBe(resampled.value);
  expect(interval).not.toEqual(resampled.interval);
  expect(interval).toEqual({
    low: expect.closeTo(resampled.interval.low, 0.7),
    high: expect.closeTo(resampled.interval.high, 0.7),
  });
});

test('a fix that was reverted or reopened is counted, and saves nothing', async () => {
  const { figures, hoursSaved } = await kpisOf([
    ...ticketEntries({ pr: { state: 'merged', later: { files: ['a.js'], reverts: true } } }),
    ...ticketEntries({ pr: { state: 'merged', reopened: true } }),
  ]);
  expect([figures.revertRate.count, figures.reopenRate.count]).toEqual([1, 1]);
  expect(hoursSaved.scenarios).toEqual({ low: -1, mid: -0.75, high: -0.5 });
});

test('root-cause grades are precision over our files, and indeterminate where nothing can be compared', async () => {
  const files = ['a.js', 'b.js'];
  const cases = {
    clean: [{ state: 'merged' }, 'CORRECT', 1],
    linted: [{ state: 'merged', edited: [...files, 'x.js', 'y.js', 'z.js'] }, 'CORRECT', 1],
    half: [{ state: 'closed', later: { files: ['a.js', 'c.js'] } }, 'PARTIAL', 0.5],
    elsewhere: [{ state: 'closed', later: { files: ['c.js'] } }, 'INCORRECT', 0],
    silent: [{ state: 'closed' }, 'INDETERMINATE', null],
    unrelated: [{ state: 'closed', later: { files, namesTicket: false } }, 'INDETERMINATE', null],
    abandoned: [{ state: 'closed', edited: files }, 'INDETERMINATE', null],
    reverted: [{ state: 'merged', later: { files, reverts: true } }, 'INDETERMINATE', null],
    ours: [{ state: 'closed', later: { commit: 'merge-clean', files } }, 'INDETERMINATE', null],
  };
  const drafts = [
    ...Object.entries(cases).flatMap(([key, [pr]]) => ticketEntries({ key, pr: { files, ...pr } })),
    ...ticketEntries(),
  ];
  const rows = await withTables(logOf(drafts), tablesPath(), (query) =>
    query('FROM grades JOIN tickets USING (ticket)'),
  );
  expect(Object.fromEntries(rows.map(({ key, grade, score }) => [key, [cases[key][0], grade, score]]))).toEqual(cases);
  const { figures } = await kpisOf(drafts);
  expect(figures.rootCauseAccuracy).toMatchObject({ count: 2.5, of: 4 });
  expect(figures.indeterminateShare).toMatchObject({ count: 5, of: 9 });
});

test('causes of rejection say that a model labelled them, and are shares of those that have a label', async () => {
  const { rejections } = await kpisOf([
    ...many(1, { pr: { state: 'closed', cause: 'wrongApproach' } }),
    ...many(3, { pr: { state: 'closed', comment: 'Cut short \ud83d' } }),
  ]);
  expect(rejections).toMatchObject({
    labelledBy: 'model',
    causes: { wrongApproach: { value: 1, of: 1 }, unlabelled: { value: 0.75 } },
  });
});

test('a phase that times out does not look quick', async () => {
  const { phases, figures } = await kpisOf(
    [...many(6, {}), ...many(2, { planTimeouts: 1 })],
    {},
    { minutes: { fix: 7 } },
  );
  expect(phases.find(({ phase }) => phase === 'plan')).toMatchObject({
    budgetMinutes: 15,
    median: { value: 3 },
    p90: { value: 15 },
    timeouts: { count: 2, of: 10 },
  });
  expect(phases.find(({ phase }) => phase === 'fix').budgetMinutes).toBe(7);
  expect([figures.timeToPullRequestMedian.value, figures.timeToPullRequestP90.value]).toEqual([29, 44]);
});

test('a window includes its start and not its end, and an app is matched as text', async () => {
  const at = Date.UTC(2026, 5, 1);
  const drafts = [-1, 0, day].flatMap((offset) =>
    ['shop', "it's"].flatMap((app) => ticketEntries({ at: at + offset, app })),
  );
  expect((await kpisOf(drafts, { from: at, to: at + day })).figures.intake.value).toBe(2);
  expect((await kpisOf(drafts, { app: "it's" })).figures.intake.value).toBe(3);
});

test('a hash changes with the formula, a table beneath it or an assumption, and with nothing else', async () => {
  const edited = (name: string) => new Map(tables).set(name, `${tables.get(name)} LIMIT 1`);
  const hash = (definitions) => formulaHash(formula('rootCauseAccuracy'), 'wilson', definitions);
  expect(new Set([hash(tables), hash(edited('grades')), hash(edited('pull_requests'))]).size).toBe(3);
  expect(hash(edited('phase_runs'))).toBe(hash(tables));
  expect(statementsOf('-- name: a\n-- Why.\nSELECT\n  1;\n')).toEqual(
    statementsOf('-- name: a\nSELECT 1; -- Other words.'),
  );

  const usual = await kpisOf([]);
  const other = await kpisOf([], {}, { assumptions: { ...defaultAssumptions, fixHours: [1, 2] } });
  expect(other.hoursSaved.formula).not.toBe(usual.hoursSaved.formula);
  const hashes = Object.values(usual.figures).map((figure) => figure.formula);
  expect(new Set(hashes).size).toBe(hashes.length);
});
