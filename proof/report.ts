import { structuredPatch } from 'diff';
import { AppStartError } from '../apps/workspace/slot.ts';
import type { Files } from '../lib/files.ts';
import { describeFrame, describeFunctions } from './code-places.ts';
import { describeLoad } from './judge/failures.ts';
import { placeOf } from './judge/run.ts';
import { proofLimits } from './limits.ts';
import type { ProofRecord, RunRow, SpecRun, Step } from './runs.ts';

/** A titled part of a report, or nothing if it is empty. */
export function section(title: string, lines: string[]) {
  const text = lines.join('\n').trimEnd();
  if (!text) return '';
  const rest = text.length - proofLimits.reportSectionCharsMax;
  return `## ${title}\n${rest > 0 ? `${text.slice(0, proofLimits.reportSectionCharsMax)}\n[${rest} more characters]` : text}`;
}

export const joinParts = (parts: string[]) => `${parts.filter(Boolean).join('\n\n')}\n`;

const shorten = (text: string) =>
  text.length > proofLimits.valueCharsMax ? `${text.slice(0, proofLimits.valueCharsMax)}…` : text;

const stepLines = (steps: Step[], indent = ''): string[] =>
  steps.flatMap((step) => {
    if (step.category === 'hook' || step.category === 'fixture') {
      return stepLines(
        step.steps.filter(({ category, position }) => position || category !== 'pw:api'),
        indent,
      );
    }
    const facts = [step.position && placeOf(step.position), step.durationMs >= 0 && `${step.durationMs} ms`];
    const place = facts.some(Boolean) && `(${facts.filter(Boolean).join(', ')})`;
    const line = [step.error ? 'FAILED' : 'ok', step.title, step.subject, place].filter(Boolean).join(' ');
    const values = step.values && !step.error ? `: ${shorten(step.values)}` : '';
    return [indent + line + values, ...(step.category === 'expect' ? [] : stepLines(step.steps, `${indent}  `))];
  });

/** What a page cannot tell: what we refused it, and why its server failed. */
export const describeSurroundings = (run: SpecRun) => [
  section('Stopped by Issue-Fixer, and no fault of the app', run.refused),
  section('Server output', [run.serverLog ?? '']),
];

const withoutFrames = (text: string) => text.replace(/\n\s+at .*/g, '');

/** An error that the page threw or logged, with the frames that lie in the repository, if the run recorded them. */
export function withStack({ stacks }: Pick<SpecRun, 'stacks'>, message: string) {
  const frames = stacks.find((stack) => stack.message === message)?.frames ?? [];
  return [withoutFrames(message), ...frames.map((frame) => `    at ${describeFrame(frame)}`)].join('\n');
}

/** Without what other sections tell: Chromium logs each failed request, and frameworks log what they throw again. */
function consoleLines(run: SpecRun) {
  const isRepeat = (text: string) =>
    (text.startsWith('Failed to load resource:') && run.failedLoads.length > 0) ||
    run.pageErrors.includes(withoutFrames(text));
  return run.console.flatMap((line) => {
    const error = line.startsWith('error: ') && line.slice('error: '.length);
    if (!error) return withoutFrames(line);
    // A long message is cut at another place in each list.
    const whole = run.stacks.find(({ message }) => message.startsWith(error))?.message ?? error;
    return isRepeat(error) ? [] : `error: ${withStack(run, whole)}`;
  });
}

/** All that a model needs in order to understand one run. It does not repeat an error that is in `told`. */
export const describeRun = (run: SpecRun, told = '') => [
  section(
    'Errors',
    [...new Set(run.errors)].filter((error) => !told.includes(error.replace(/^Error: /, '').trim())),
  ),
  section(
    'Uncaught page errors',
    run.pageErrors.map((error) => withStack(run, error)),
  ),
  section('Steps', stepLines(run.steps)),
  section('Console', [...new Set(consoleLines(run))]),
  section('Failed requests', run.failedLoads.slice(0, proofLimits.specLinesMax).map(describeLoad)),
  ...describeSurroundings(run),
  section('Answers that the spec made up', run.invented),
  section('Accessibility snapshot of the last page', [run.snapshot]),
];

export const functionParts = (run: SpecRun) =>
  describeFunctions(run).map(({ step, lines }) =>
    section(`Functions that ran in the step "${step}" (name:line)`, lines),
  );

/** Without what differs between any two runs, and what only one of them recorded. */
const comparable = (steps: Step[]): Step[] =>
  steps.map((step) => ({ ...step, durationMs: -1, values: undefined, steps: comparable(step.steps) }));

const rowLine = ({ side, commit, outcome, detail }: RunRow, told: string) =>
  `${side} ${commit.slice(0, 7)}: ${outcome}.${told.includes(detail) ? '' : ` ${detail}`}`;

/** A row says why only if neither `told` nor an earlier row has. */
const rowLines = (rows: RunRow[], told: string) =>
  rows.map((row, index) => rowLine(row, [told, ...rows.slice(0, index).map(({ detail }) => detail)].join('\n')));

export const describeRows = ({ runs, discarded }: ProofRecord, told = '') => [
  section('Runs', rowLines(runs, told)),
  section('Runs that were thrown away', rowLines(discarded, told)),
];

export function describeDifference(before: SpecRun, after: SpecRun) {
  // Each server has a port of its own.
  const [was = '', is = ''] = [before, after].map((run) =>
    joinParts(describeRun({ ...run, steps: comparable(run.steps), stacks: [] })).replace(
      /(?<=localhost|\/\/[\w.-]+):\d+/g,
      '',
    ),
  );
  const lines = structuredPatch('before', 'after', was, is, '', '', { context: 2 }).hunks.flatMap((hunk) => hunk.lines);
  return section(
    'Difference (- without the fix, + with it)',
    lines.length > 0 ? lines : ['None: the fix changed nothing that this spec sees.'],
  );
}

/** `report.txt`, and those of the other files that exist. */
export const toReportFiles = (parts: string[], others: Record<string, Buffer | undefined> = {}): Files => ({
  'report.txt': Buffer.from(joinParts(parts)),
  ...Object.fromEntries(Object.entries(others).filter(([, content]) => content)),
});

/** What to say when something did not start. Any other error is thrown again. */
export function blockedBy(error: unknown) {
  if (!(error instanceof AppStartError)) throw error;
  return {
    verdict: 'BLOCKED' as const,
    reason: `${error.message}\n${error.output.slice(-proofLimits.specTextCharsMax)}`.trim(),
    files: toReportFiles([
      `BLOCKED: ${error.message}`,
      section('Last output', [error.output.slice(-proofLimits.reportSectionCharsMax)]),
    ]),
  };
}
