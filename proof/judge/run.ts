import { proofLimits } from '../limits.ts';
import type { FailedAssertion, Position, SpecRun, Step } from '../runs.ts';

/** What one run shows. */
export type Judgement =
  | { outcome: 'passed'; assertions: Step[] }
  | { outcome: 'failed'; assertions: [FailedAssertion, ...FailedAssertion[]] }
  /** `stalled`: it ran out of time, which a busy machine can cause. */
  | { outcome: 'invalid'; reason: string; stalled: boolean };

const invalid = (reason: string, stalled = false): Judgement => ({ outcome: 'invalid', reason, stalled });

export const firstLine = (text: string) => text.trim().split('\n', 1)[0] ?? '';

export const placeOf = (position: Position | null) =>
  `line ${position?.line ?? 0}${position?.file ? ` of ${position.file}` : ''}`;

/** These steps and all within them. A poll counts as one assertion, whatever its tries did. */
export const flatten = (steps: Step[]): Step[] =>
  steps.flatMap((step) => (step.category === 'expect' ? [step] : [step, ...flatten(step.steps)]));

/** These wait for the app, as an assertion does: a control that cannot be clicked, a download that never comes. */
const waitsForApp = ({ category, title }: Step) =>
  category === 'pw:api' &&
  /^(Click|Double click|Tap|Hover|Check|Uncheck|Fill|Type|Press|Drag|Select option|Set input|Wait for (event|selector|navigation|function))/.test(
    title,
  );

const isAssertion = ({ category }: Step) => category === 'expect';

// The patterns below match only where Playwright's own words begin a line. The app's text is quoted or indented.

/** Playwright also reports as a failed `expect` what kept an assertion from comparing anything. */
const comparedNothing =
  /^(\w*Error: )?([\w.]+: )?(Error: )?(strict mode violation|Matcher error|Unknown engine|.{0,80} while parsing (css )?selector|.{0,160} is not a valid (selector|XPath)|Target page, context or browser has been closed|(Target|Page) crashed|Test ended|Protocol error)/m;
const quotesApp = /^(Expected|Received|Locator|[-+ ]).*$/gm;
const quotedText = /^(Expected|Received)[\w ]*: +(not )?"([^"\\]|\\.)*"/gms;
const comparison = /^(Error: )?expect\(.*\)/m;
const actionTimeout = /^(\w*Error: )?[\w.]+: Timeout \d+ms exceeded/m;
const anyTimeout = /^(\w*Error: )?([\w.]+: )?(Test t|T)imeout:? +(of )?\d+ms|^- Timeout \d+ms exceeded/m;

/** Whether this error could be a busy machine's doing. */
export const isTimeout = (error: string) => anyTimeout.test(error);

function comparedValues(step: Step): boolean {
  const error = step.error ?? '';
  // A spec's own message is both the step's title and the error's first line.
  const said = error.replace(`Error: ${step.title}\n`, '').replace(quotedText, '').replace(quotesApp, '');
  if (comparedNothing.test(said)) return false;
  const waited = [step, ...step.steps].some(waitsForApp) && actionTimeout.test(error);
  return waited || (isAssertion(step) && comparison.test(error));
}

/** Why the run shows nothing about the app, whether it passed or failed. */
export function faultOfSpec(run: SpecRun) {
  if (run.tests === 0) return `The spec did not load, or holds no test:\n${run.errors.join('\n')}`;
  if (run.meantToFail) return 'The test is marked to fail. Assert the correct behaviour, and let it fail by itself.';
  if (run.status === 'skipped' || flatten(run.steps).some(({ skipped }) => skipped)) {
    return 'The test or one of its steps was skipped. Every step must run.';
  }
  if (run.replaced.length > 0) {
    return `The spec replaced or blocked the app's own code: ${run.replaced.join(', ')}. Route only calls to the backend.`;
  }
  const foreign = run.visits.find(({ own }) => !own);
  if (foreign) return `The spec opened ${foreign.url}, which is not the app's server. Open the app by a relative path.`;
  return undefined;
}

const findUnanswered = ({ visits }: SpecRun) => visits.find(({ status }) => status === 0);

/** Why what the browser showed was not the app. The app's own 404 and 500 pages are the app. */
export function faultOfPage(run: SpecRun) {
  const { visits, pageFault } = run;
  const unanswered = findUnanswered(run);
  if (unanswered) return `${unanswered.url} gave no answer.`;
  if (visits.length === 0) return 'The spec never opened the app. Start with page.goto and a relative path.';
  return pageFault ? `The browser did not show the app: ${pageFault}.` : undefined;
}

function toFailure(step: Step, all: Step[]): FailedAssertion {
  const position = step.position ?? { line: 0, column: 0 };
  const failure = { title: step.title, ...position, message: step.error ?? '', waitedMs: step.durationMs };
  const assertsSeveral = all.some((other) => isAt(other, failure) && other.expected !== step.expected);
  return assertsSeveral ? { ...failure, expected: step.expected } : failure;
}

const isAt = ({ position }: Step, { line, column, file }: FailedAssertion) =>
  position?.line === line && position.column === column && position.file === file;

/** Whether this step is the assertion that failed on the base. A custom message may differ, since it may hold values. */
export const isSameAssertion = (step: Step, failure: FailedAssertion) =>
  isAt(step, failure) &&
  (step.title === failure.title || !failure.title.startsWith('Expect "')) &&
  (failure.expected ?? step.expected) === step.expected;

export function findExpectedStep({ steps }: SpecRun) {
  const last = steps.findLast(({ category }) => category === 'test.step');
  return last?.title === 'expected' ? last : undefined;
}

const hasWaited = ({ durationMs }: Step) => durationMs >= proofLimits.pageSettleMs;

/** A click that freezes its tab may return only as the tab is closed, which leaves the next assertion no time. */
function followsHungAction(run: SpecRun, assertion: Step) {
  const calls = flatten(run.steps).filter((step) => isAssertion(step) || step.category === 'pw:api');
  const previous = calls[calls.indexOf(assertion) - 1];
  return previous !== undefined && waitsForApp(previous) && !previous.error && hasWaited(previous);
}

/** An action that can never be done waits until the test's time is up. So does an assertion on a tab that is frozen. */
function findBlockedStep(run: SpecRun) {
  const last = flatten(findExpectedStep(run)?.steps ?? []).at(-1);
  if (run.status !== 'timedOut' || !last?.error) return undefined;
  const isFrozen = isAssertion(last) && !run.page && (hasWaited(last) || followsHungAction(run, last));
  return isFrozen || (waitsForApp(last) && hasWaited(last)) ? last : undefined;
}

export function judgeRun(run: SpecRun): Judgement {
  const errors = run.errors.join('\n');
  const fault = faultOfSpec(run);
  if (fault) return invalid(fault);
  if (run.tests > 1) return invalid(`The spec holds ${run.tests} tests. Write exactly one.`);
  const pageFault = faultOfPage(run);
  const blocked = findBlockedStep(run);
  if ((run.status === 'timedOut' || run.status === 'interrupted') && !blocked && !findUnanswered(run)) {
    const step = flatten(run.steps).findLast(({ category }) => category === 'test.step');
    const where = step ? ` in the step "${step.title}"` : '';
    return invalid(`The run did not finish${where}, which is not a failed assertion:\n${errors}`, true);
  }
  if (pageFault) return invalid(`${pageFault}\n${errors}`.trim());

  const loose = flatten(run.steps).find(({ awaited, category }) => !awaited && /^(expect|test\.step)$/.test(category));
  if (loose && !blocked) return invalid(`The step or assertion on ${placeOf(loose.position)} was not awaited.`);

  const expected = findExpectedStep(run);
  const outside = flatten(run.steps.filter((step) => step !== expected));
  const broken = outside.find(({ category, error }) => error && category !== 'pw:api');
  if (broken || (!expected && errors)) {
    const error = broken?.error ?? errors;
    const where = broken?.category === 'test.step' ? `The step "${broken.title}"` : 'The spec';
    return invalid(
      `${where} failed outside the last step, "expected", so nothing was shown:\n${error}`,
      isTimeout(error),
    );
  }
  if (!expected) return invalid('The last step must be test.step("expected", ...), and assert the correct behaviour.');

  // An action that failed counts only if it ended the test: a spec may try one that it expects to fail.
  const counts = (step: Step) =>
    step === blocked || !step.error || (run.errors.includes(step.error) && comparedValues(step));
  const assertions = flatten(expected.steps).filter((step) => isAssertion(step) || (waitsForApp(step) && counts(step)));
  const failed = assertions.filter(({ error }) => error !== null);
  if (blocked && failed[0] === blocked) return { outcome: 'failed', assertions: [toFailure(blocked, assertions)] };
  const other = run.errors.find((error) => !failed.some((step) => step.error === error));
  if (other) return invalid(`The test failed, but not by an assertion in "expected":\n${other}`, isTimeout(other));
  const swallowed = failed.find(({ error }) => !run.errors.includes(error ?? ''));
  if (swallowed) {
    return invalid(`The assertion on ${placeOf(swallowed.position)} failed, and the spec hid that. Do not catch it.`);
  }
  const unsound = failed.find((step) => !comparedValues(step));
  if (unsound) {
    return invalid(
      `The assertion on ${placeOf(unsound.position)} broke before it compared anything:\n${unsound.error}`,
    );
  }

  const [first, ...later] = failed.map((step) => toFailure(step, assertions));
  if (first) return { outcome: 'failed', assertions: [first, ...later] };
  if (run.status !== 'passed') return invalid('The test failed without an error.');
  return assertions.length > 0
    ? { outcome: 'passed', assertions }
    : invalid('No assertion ran in the step "expected".');
}

/** The same for runs that agree. */
export const signatureOf = (judgement: Judgement) =>
  judgement.outcome === 'failed'
    ? `failed at ${placeOf(judgement.assertions[0])}:${judgement.assertions[0].column}`
    : judgement.outcome;

export function describeJudgement(judgement: Judgement) {
  if (judgement.outcome === 'invalid') return judgement.reason;
  if (judgement.outcome === 'passed') return 'Every assertion in "expected" passed.';
  const [failure] = judgement.assertions;
  return `The assertion on ${placeOf(failure)} failed: ${failure.message.replace(/^Error: /, '')}`;
}
