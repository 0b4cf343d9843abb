import type { Answer, FixedTicket } from '../../projections/backtest/record.ts';
import { runChecks } from '../../proof/checks/run-checks.ts';
import { mayHoldTests } from '../../proof/checks/suite-changes.ts';
import { prove } from '../../proof/prove.ts';
import type { Validation } from '../../proof/prover.ts';
import { type FileTest, newTests } from '../../proof/spec/ordinary-test.ts';
import { commitTree } from '../ticket/candidate.ts';
import type { AppDeps, Subject } from '../ticket/deps.ts';
import { openRunContext } from '../ticket/run-context.ts';
import { backtestLimits } from './limits.ts';

/** Three commits that all have the real fix's tests. */
interface Sides {
  unfixed: string;
  ours: string;
  real: string;
}

export const unknown = (reason: string): Answer => ({ value: null, reason });

/** Tests, with their fixtures and snapshots. */
export const belongsToTests = (path: string) =>
  mayHoldTests(path) ||
  /(^|\/)(tests?|specs?|e2e|cypress|__(tests|snapshots|mocks|fixtures)__)\/|-snapshots\//.test(path);

/** A suite may have fixtures of its own, and is then known by a test that takes `page`. A unit test may only pass one. */
const isBrowserTest = (source: string) => /@playwright\/test|async\s*(function\s*)?\(\s*\{[^}]*\bpage\b/.test(source);

/** Whether the spec passed, whatever else the judge holds against the change. Null if it was not run. */
export function passedIn({ verdict, record }: Pick<Validation, 'record'> & { verdict: string }) {
  const runs = record.runs.filter(({ side }) => side === 'candidate');
  return verdict === 'BLOCKED' || runs.length === 0 ? null : runs.every(({ outcome }) => outcome === 'passed');
}

async function judgeByChecks(deps: AppDeps, job: Subject, { unfixed, ours, real }: Sides): Promise<Answer> {
  const { repository, settings } = deps;
  if (settings.checks.length === 0) return unknown('The configuration has no `checks` that could run its tests.');
  const request = { ...(await openRunContext(deps, job, real)), repository, checks: settings.checks };
  const onOurs = await runChecks({ ...request, candidate: ours });
  if (onOurs.verdict === 'FAILED')
    return { value: false, reason: `Ours was checked with the real fix as its base. ${onOurs.reason}` };
  // A check that never runs those tests passes too.
  const telling = (await runChecks({ ...request, candidate: unfixed })).record.find((one) => one.outcome === 'failed');
  const passed = onOurs.record.find(
    ({ command, outcome }) => command === telling?.command && outcome !== 'fails on both',
  );
  return passed
    ? { value: true, reason: `With its tests, \`${passed.command}\` fails on the old commit and not on ours.` }
    : unknown('With its tests, no check tells the real fix from the old commit.');
}

async function judgeInBrowser(deps: AppDeps, job: Subject, sides: Sides, test: FileTest & { path: string }) {
  const request = { ...(await openRunContext(deps, job, sides.unfixed)), spec: test.spec, specPath: test.path };
  const proveOn = (candidate: string) => prove(deps.prover, { ...request, candidate }, () => {});
  const onOurs = await proveOn(sides.ours);
  const passes = passedIn(onOurs);
  if (passes === null) return unknown(`"${test.title}" could not be judged. ${onOurs.reason}`);
  if (passes) return { value: true, reason: `"${test.title}" fails on the old commit and passes on ours.` };
  return passedIn(await proveOn(sides.real))
    ? { value: false, reason: `"${test.title}" passes on the real fix and not on ours. ${onOurs.reason}` }
    : unknown(`"${test.title}" does not pass here on the real fix either.`);
}

/** Runs the tests that the real fix added or changed on our fix. Only those that fail without any fix count. */
export async function judgeByRealTests(deps: AppDeps, job: Subject, fixed: FixedTicket, ourTree: string) {
  const { repository } = deps;
  const { base, fix } = fixed;
  const paths = fixed.files.filter(belongsToTests);
  const withTests = async (tree: string) => commitTree(deps, await repository.restore(tree, fix, paths), base);
  const sides = { unfixed: await withTests(base), ours: await withTests(ourTree), real: fix };

  const browserTests = [];
  let hasOthers = false;
  for (const path of paths) {
    const source = String((await repository.readFile(fix, path)) ?? '');
    const earlier = String((await repository.readFile(base, path)) ?? '');
    if (isBrowserTest(source)) browserTests.push(...newTests(source, earlier).map((test) => ({ ...test, path })));
    else hasOthers ||= source !== '';
  }
  const answers = hasOthers ? [await judgeByChecks(deps, job, sides)] : [];
  for (const test of browserTests.slice(0, backtestLimits.browserTestsMax))
    answers.push(await judgeInBrowser(deps, job, sides, test));
  const deciding = answers.find(({ value }) => value === false) ?? answers.find(({ value }) => value) ?? answers[0];
  return deciding ?? unknown('The real fix added no test.');
}
