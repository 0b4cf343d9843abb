import { type App, AppStartError, type Checkout, type Slot } from '../../apps/workspace/slot.ts';
import type { Repository } from '../../lib/git/repository.ts';
import { count } from '../../lib/text.ts';
import { proofLimits } from '../limits.ts';
import {
  type CheckRun,
  countPassed,
  findLostTests,
  type Judgement,
  judgeFailure,
  judgePass,
  listed,
  passes,
} from './compare.ts';
import { readJunit } from './junit.ts';
import {
  areSkippedInSource,
  findSuiteChanges,
  type SilencedTest,
  type SuiteChanges,
  withBaseSuite,
} from './suite-changes.ts';

/** A shell command. `junit` is the path, or shell pattern, of the reports that it writes. */
export type Check = string | { run: string; junit?: string };

/** The checks that ran, in order. One that did not pass has the end of its output. */
export type CheckRecord = (Judgement & { command: string; output?: string })[];

export interface CheckRequest {
  repository: Repository;
  slot: Slot;
  base: string;
  candidate: string;
  checks: Check[];
  /** Whose variables, hosts and databases the checks get. */
  app?: App;
  signal: AbortSignal;
}

export interface CheckResult {
  verdict: 'PASSED' | 'FAILED';
  reason: string;
  record: CheckRecord;
  /** They do not fail the checks, since the ticket may ask for it. A review has to say so. */
  silenced: SilencedTest[];
}

export const inFull = (check: Check): Exclude<Check, string> => (typeof check === 'string' ? { run: check } : check);

/** Runs the checks on one commit when asked, in order and in one checkout: a check may need what an earlier one built. */
function runnerFor(commit: string, { slot, checks, app, signal }: CheckRequest) {
  const options = { timeoutMs: proofLimits.checkMs, signal, app };
  const runs: CheckRun[] = [];
  let opened: Promise<Checkout> | undefined;
  const open = () => (opened ??= slot.checkout(commit, { installed: true, seededFor: app, signal }));

  async function runOne({ run, junit }: Exclude<Check, string>): Promise<CheckRun> {
    const checkout = await open();
    if (!junit) return { ...(await slot.run(checkout, run, options)), tests: [] };
    // A report that was committed, or left by an earlier check, must not speak for this run.
    await checkout.remove(junit, signal);
    const result = await slot.run(checkout, run, options);
    return { ...result, tests: readJunit(await checkout.read(junit, signal), /[*?[]/.test(junit)) };
  }

  return {
    open,
    async runUpTo(index: number) {
      for (const check of checks.slice(runs.length, index + 1)) runs.push(await runOne(inFull(check)));
      return runs[index] as CheckRun;
    },
    dispose: async () => (await opened?.catch(() => null))?.dispose(),
  };
}

type Runner = ReturnType<typeof runnerFor>;

const altersTests = ({ silenced, structural, retitled, editsTests }: SuiteChanges) =>
  editsTests || silenced.length + structural.length + retitled.length > 0;

/** Compares the reports of both sides, unless neither the diff nor the fix's own report gives cause to. */
async function findLostInReports(request: CheckRequest, suite: SuiteChanges, runs: CheckRun[], base: Runner) {
  const lost: SilencedTest[] = [];
  const explained = [...suite.retitled, ...suite.silenced.map(({ name }) => name.slice(name.indexOf(' > ') + 3))];
  // Some reports put the suites' names before the title.
  const isExplained = (title: string) => explained.some((known) => ` ${title}`.endsWith(` ${known}`));
  for (const [index, run] of runs.entries()) {
    const { run: command, junit } = inFull(request.checks[index] as Check);
    if (!junit) continue;
    const skipped = run.tests.filter(({ outcome }) => outcome === 'skipped').map(({ title }) => title);
    const isInDoubt =
      altersTests(suite) ||
      run.tests.length === 0 ||
      (skipped.length > 0 && !(await areSkippedInSource(request, skipped)));
    if (!isInDoubt) continue;
    const tests = findLostTests(run, await base.runUpTo(index)).filter(({ title }) => !isExplained(title));
    lost.push(...tests.map(({ name }) => ({ name, how: `is no longer run by \`${command}\`` })));
  }
  return lost;
}

/** A check without a report cannot say which tests ran. So it runs once more on the fix, with the base's way of running it. */
async function findLostWithoutReports(request: CheckRequest, suite: SuiteChanges, runs: CheckRun[]) {
  const blind = [...runs.entries()].filter(([, run]) => run.tests.length === 0 && passes(run));
  if (suite.structural.length === 0 || blind.length === 0) return [];
  const restored = runnerFor(await withBaseSuite(request, suite), request);
  try {
    for (const [index, run] of blind) {
      const other = await restored.runUpTo(index);
      const fewer = countPassed(other) - countPassed(run) - suite.silenced.length;
      if (passes(other) && fewer <= 0) continue;
      const effect = passes(other)
        ? `pass ${count(fewer, 'test')} fewer`
        : 'pass, where it would fail without that change';
      return [
        { name: suite.structural.join(', '), how: `makes \`${inFull(request.checks[index] as Check).run}\` ${effect}` },
      ];
    }
  } catch (error) {
    // The fix's dependencies may not install with the base's scripts.
    if (!(error instanceof AppStartError)) throw error;
    return [
      { name: suite.structural.join(', '), how: 'changes how the tests are run, and the old way no longer installs' },
    ];
  } finally {
    await restored.dispose();
  }
  return [];
}

function conclude(record: CheckRecord, silenced: SilencedTest[]): CheckResult {
  const sentences = (entries: CheckRecord) =>
    entries.map(({ command, summary }) => `\`${command}\` ${summary}`).join(' ');
  const failed = record.filter(({ outcome }) => outcome === 'failed');
  if (failed.length > 0) return { verdict: 'FAILED', reason: sentences(failed), record, silenced };
  const reason = [sentences(record) || 'No checks are configured.', silenced.length > 0 && describeSilenced(silenced)];
  return { verdict: 'PASSED', reason: reason.filter(Boolean).join(' '), record, silenced };
}

export const describeSilenced = (tests: SilencedTest[]) =>
  `The fix silences tests: ${listed(tests.map(({ name, how }) => `${name} ${how}`))}.`;

/** Stops at the first check that the fix breaks. Throws `AppStartError` if `setup` fails on the base itself. */
export async function runChecks(request: CheckRequest): Promise<CheckResult> {
  const commands = request.checks.map((check) => inFull(check).run);
  const suite = await findSuiteChanges(request, commands);
  const [candidate, base] = [runnerFor(request.candidate, request), runnerFor(request.base, request)];
  const [record, runs, silenced]: [CheckRecord, CheckRun[], SilencedTest[]] = [[], [], [...suite.silenced]];
  const hasFailed = () => record.some(({ outcome }) => outcome === 'failed');
  try {
    for (const [index, command] of commands.entries()) {
      const run = await candidate.runUpTo(index);
      const judgement = passes(run) ? judgePass(run) : judgeFailure(run, await base.runUpTo(index), altersTests(suite));
      runs.push(run);
      record.push({ command, ...judgement, ...(passes(run) ? {} : { output: run.output }) });
      if (hasFailed()) break;
    }
    if (!hasFailed()) silenced.push(...(await findLostInReports(request, suite, runs, base)));
  } catch (error) {
    if (!(error instanceof AppStartError)) throw error;
    await base.open();
    const summary = `works without the fix, and not with it. ${error.message}`;
    record.push({ command: 'setup', outcome: 'failed', summary, output: error.output });
  } finally {
    await Promise.all([candidate.dispose(), base.dispose()]);
  }
  // What fails on both sides may have failed for a bad install, and would then hide what the fix breaks.
  const isInDoubt = record.some(({ outcome }) => outcome === 'fails on both');
  if (isInDoubt && (await request.slot.discardInstall({ once: true }))) return runChecks(request);
  if (!hasFailed()) silenced.push(...(await findLostWithoutReports(request, suite, runs)));
  return conclude(record, silenced);
}
