import { expect, test } from 'vitest';
import { judgeClaim, rules, severityOf } from '../../../projections/audit/limitations.ts';
import { verdictText } from '../../../projections/audit/proposal.ts';
import { rankRoadmap } from '../../../projections/audit/roadmap.ts';
import { rateOf } from '../../../projections/kpi/measure.ts';
import { abridged } from '../../support/auditing.ts';
import { ago, findingsOf, landed, proposed } from '../../support/findings.ts';
import { many, period } from '../../support/history.ts';

const idea = (limitation: string) => ({ limitation, title: limitation, change: 'Change a prompt.' });

test('each earlier proposal gets its label from commits and figures, and a settled one is left alone', async () => {
  const earlier = [
    ...['flat', 'young', 'ignored', 'reverted'].map((id) => proposed(id)),
    proposed('old', {}, { label: 'worse', settledIn: 2 }),
  ];
  const landings = { flat: landed(40), young: landed(9), reverted: landed(40, { reverted: true }), old: landed(40) };
  // The last week's tickets were all merged, and are too young to count.
  const history = abridged([...period(500, ago(107), ago(7), 3), ...period(100, ago(6), ago(2), 10)]);
  const findings = await findingsOf(history, earlier, landings);
  expect(findings.reviews.map((review) => [verdictText(review), review.settledIn])).toEqual([
    ['no effect', 5],
    ['deferred, detectable in 2 cycles', null],
    ['not implemented', null],
    ['reverted', 5],
    ['worse', 2],
  ]);
  expect(findings.drift.label).toBe('no clear change');
  expect(rankRoadmap(findings, [idea('few-merges')])).toMatchObject([
    { id: 'A5.1', mode: 'implement', score: 3 - 1 - 2 - 2 },
  ]);
});

test('where samples are scarce, proposals are for observation only, and more samples come first', async () => {
  const findings = await findingsOf(abridged(period(30, ago(80), ago(10), 2)));
  expect(rankRoadmap(findings, [idea('few-merges'), idea('reverts')])).toMatchObject([
    { by: 'code', mode: 'people', change: expect.stringContaining('Of 30 recent pull requests') },
    { by: 'model', mode: 'observe' },
  ]);
});

test('where most tickets fail, that comes first, and nobody is told to give it more', async () => {
  const findings = await findingsOf([...many(27, { at: ago(20), end: 'failed' }), ...period(3, ago(30), ago(20), 10)]);
  expect(rankRoadmap(findings, [idea('failures')])).toMatchObject([{ limitation: 'failures', mode: 'implement' }]);
  expect(rankRoadmap(findings, [])).toMatchObject([
    { limitation: 'failures', mode: 'people', change: expect.stringContaining('27 of 30') },
  ]);
});

test('that also holds for a handful of tickets that fail in different ways', async () => {
  const ends = ['failed', 'failed', 'unfixed', 'unfixed', 'published', 'queued', 'queued', 'queued'];
  const findings = await findingsOf(many(ends.length, (index) => ({ at: ago(20), end: ends[index] })));
  expect(rankRoadmap(findings, [])).toMatchObject([
    { mode: 'people', change: expect.stringContaining('Of 5 recent tickets that have ended, 4 failed') },
  ]);
});

test('a team whose fixes are local branches is told how to get reviews measured', async () => {
  const [first] = rankRoadmap(await findingsOf(many(24, { at: ago(20), local: true })), []);
  expect(first.change).toMatch(/published as branches.*Set `forge`/);
});

test('a budget is raised from a p90 that comes near it, once there are enough runs', async () => {
  const budgets = async (count: number) =>
    rankRoadmap(await findingsOf(many(count, { at: ago(3), end: 'declined', runMinutes: 9 })), []).flatMap(
      ({ budget }) => budget ?? [],
    );
  expect(await budgets(20)).toEqual([{ phase: 'triage', minutes: 14 }]);
  expect(await budgets(19)).toEqual([]);
});

test('severity follows the whole interval, in whichever direction is bad', () => {
  const severities = (rule: string, counts: number[]) =>
    counts.map((count) => severityOf(rules[rule], rateOf(count, 100)));
  expect(severities('few-merges', [30, 50, 65, 70])).toEqual(['high', 'medium', 'low', null]);
  expect(severities('failures', [30, 15, 6, 5])).toEqual(['high', 'medium', 'low', null]);
  expect(severityOf(rules['few-merges'], rateOf(0, 19))).toBeNull();
});

test('"resolved" needs a commit that touched the files of the limitation, and figures that agree', () => {
  const status = (file: string, merged: number, of: number) =>
    judgeClaim(rules['few-merges'], { commit: 'abc', files: [file], since: rateOf(merged, of) }).status;
  expect(['README.md', 'prompts/preview.md', 'prompts/triage.md'].map((file) => status(file, 90, 100))).toEqual(
    Array(3).fill('refuted'),
  );
  expect([
    status('prompts/review.md', 90, 100),
    status('prompts/review.md', 30, 100),
    status('prompts/review.md', 5, 5),
  ]).toEqual(['resolved', 'refuted', 'claimed']);
});
