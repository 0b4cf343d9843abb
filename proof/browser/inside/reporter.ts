import type { Reporter, TestCase, TestError, TestResult, TestStep } from '@playwright/test/reporter';
import { emptyRun, type Position, type Step } from '../../runs.ts';
import {
  type AssertionValues,
  type Capture,
  captureAttachment,
  type Evidence,
  milestones,
  type Progress,
  specFileName,
  suiteFolder,
  testCountPrefix,
} from '../protocol.ts';
import { clean, note } from './notes.ts';

const print = (progress: Progress) =>
  new Promise<void>((resolve) => process.stdout.write(`${JSON.stringify(progress)}\n`, () => resolve()));

const errorText = (error: TestError) => clean(error.message ?? error.value ?? 'Unknown error');

/** Where a step stands, if that is in the spec or in a module of the repository that it imports. */
function positionOf({ location }: TestStep): Position | null {
  if (!location) return null;
  const { file, line, column } = location;
  const [, inSuite] = file.split(`/spec/${suiteFolder}/`);
  if (inSuite) return inSuite.includes('node_modules/') ? null : { line, column, file: inSuite };
  return file.endsWith(`/${specFileName}`) ? { line, column } : null;
}

const placeOf = ({ location }: TestStep) => `${location?.line}:${location?.column}`;

/** What our own fixtures did. */
const isOurs = (step: TestStep) => step.category === 'test.attach' || (step.category === 'pw:api' && !positionOf(step));

/** Playwright's JSON reporter leaves out assertions and their places, which the proof turns on. */
export default class StepReporter implements Reporter {
  readonly #run = emptyRun();
  readonly #printed: string[] = [];
  #evidence: Evidence = { saved: [], credentials: [] };
  readonly #ended = new Set<TestStep>();
  readonly #awaited = new Set<TestStep>();
  readonly #overtaken = new Set<TestStep>();
  readonly #lateTries = new Set<TestStep>();
  readonly #values = new Map<TestStep, string | undefined>();
  #lastAtTop: TestStep | undefined;
  #pollGaveUp = false;
  #testEndedAt = 0;

  onStepBegin(_test: TestCase, _result: TestResult, step: TestStep) {
    // A poll's last try can outlive its timeout, and is then reported outside it. A real failure is still in `errors`.
    const isAdrift = !step.parent || (!step.location && step.parent.category !== 'expect');
    if (this.#pollGaveUp && step.category === 'expect' && isAdrift) this.#lateTries.add(step);
    const isTry = step.parent?.category === 'expect' && placeOf(step.parent) === placeOf(step);
    if (step.category === 'expect' && !isTry) this.#values.set(step, undefined);
    if (step.category === 'test.step' && !step.parent) {
      this.#lastAtTop = step;
      void print({ step: clean(step.title) });
    }
    if (step.title === 'After Hooks' && !step.parent) this.#testEndedAt = step.startTime.getTime();
    if (step.category === 'hook' && this.#lastAtTop && !this.#ended.has(this.#lastAtTop)) {
      this.#overtaken.add(this.#lastAtTop);
    }
  }

  onStepEnd(_test: TestCase, _result: TestResult, step: TestStep) {
    this.#ended.add(step);
    this.#pollGaveUp ||= step.category === 'expect' && !!step.error && step.steps.length > 0;
    if (!this.#overtaken.has(step) && !(step.parent && this.#ended.has(step.parent))) this.#awaited.add(step);
  }

  onTestEnd(test: TestCase, result: TestResult) {
    const run = this.#run;
    if (run.status === 'interrupted' || run.status === 'passed') run.status = result.status;
    run.meantToFail ||= test.expectedStatus === 'failed';
    run.errors.push(...result.errors.map(errorText));
    run.durationMs += result.duration;

    const [attached, forged] = result.attachments.filter(({ name }) => name === captureAttachment);
    if (forged) run.replaced.push("the harness's own record");
    const capture: Capture | undefined = !forged && attached?.body ? JSON.parse(attached.body.toString()) : undefined;
    this.#matchValues(capture?.values ?? []);
    run.steps.push(...this.#describeAll(result.steps));
    if (!capture) return;
    const { observations, values: _, ...evidence } = capture;
    Object.assign(run, observations);
    this.#evidence = evidence;
  }

  onEnd() {
    const run = { ...this.#run, console: [...this.#run.console, ...this.#printed] };
    return print({ report: { ...this.#evidence, run } });
  }

  onError(error: TestError) {
    if (!error.message?.includes('Testing stopped early')) this.#run.errors.push(errorText(error));
  }

  onStdOut(chunk: string | Buffer) {
    const text = chunk.toString();
    const reached = (['ready', 'warm', 'outdated'] as const).find((name) => milestones[name] === text);
    if (reached) void print({ reached });
    else if (text.startsWith(testCountPrefix)) this.#run.tests = Number(text.slice(testCountPrefix.length));
    else if (text) note(this.#printed, `spec: ${text.trimEnd()}`);
  }

  onStdErr(chunk: string | Buffer) {
    this.onStdOut(chunk);
  }

  printsToStdio() {
    return true;
  }

  /** Both lists are in the order in which the assertions began. */
  #matchValues(values: AssertionValues[]) {
    for (const step of this.#values.keys()) {
      const index = values.findIndex(({ place }) => place === placeOf(step));
      if (index >= 0) this.#values.set(step, values.splice(index, 1)[0]?.text || undefined);
    }
  }

  #describeAll(steps: TestStep[]) {
    return steps.filter((step) => !this.#lateTries.has(step) && !isOurs(step)).map((step) => this.#describe(step));
  }

  #describe(step: TestStep): Step {
    const isAssertion = step.category === 'expect';
    const isCutOff =
      this.#run.status === 'timedOut' && (isAssertion || step.category === 'pw:api') && !this.#ended.has(step);
    const cutOff = isCutOff
      ? `${step.title} ${step.subtitle ?? ''} was still waiting when the test's time was up.`
      : null;
    return {
      title: clean(step.title),
      subject: clean(step.params?.locator ?? step.params?.url ?? step.subtitle ?? ''),
      category: step.category,
      position: positionOf(step),
      expected: isAssertion ? clean(JSON.stringify(step.params?.expected ?? null)) : '',
      values: this.#values.get(step),
      error: step.error ? errorText(step.error) : cutOff && clean(cutOff),
      skipped: step.annotations.some(({ type }) => type === 'skip'),
      startedAt: step.startTime.getTime(),
      durationMs: isCutOff ? this.#testEndedAt - step.startTime.getTime() : step.duration,
      awaited: this.#awaited.has(step),
      steps: this.#describeAll(isAssertion ? step.steps.slice(-1) : step.steps),
    };
  }
}
