import { structuredPatch } from 'diff';
import { AppStartError } from '../apps/workspace/slot.ts';
import type { Files } from '../lib/files.ts';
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

const stepLines = (steps: Step[], indent = ''): string[] =>
  steps.flatMap((step) => {
    if (step.category === 'hook' || step.category === 'fixture') {
      return stepLines(
        step.steps.filter(({ category, position }) => position || category !== 'pw:api'),
        indent,
      );
    }
    const place = step.position && `(${placeOf(step.position)})`;
    const line = [step.error ? 'FAILED' : 'ok', step.title, step.subject, place].filter(Boolean).join(' ');
    return [indent + line, ...(step.category === 'expect' ? [] : stepLines(step.steps, `${indent}  `))];
  });

/** All that a model needs in order to understand one run. */
export const describeRun = (run: SpecRun) => [
  section('Steps', stepLines(run.steps)),
  section('Errors', run.errors),
  section('Uncaught page errors', run.pageErrors),
  section('Console', run.console),
  section('Failed requests', run.failedLoads.slice(0, proofLimits.specLinesMax).map(describeLoad)),
  section('Stopped by Issue-Fixer, and no fault of the app', run.refused),
  section('Server output', [run.serverLog ?? '']),
  section('Answers that the spec made up', run.invented),
  section('Accessibility snapshot of the last page', [run.snapshot]),
];

const rowLine = ({ side, commit, outcome, detail }: RunRow) => `${side} ${commit.slice(0, 7)}: ${outcome}. ${detail}`;

export const describeRows = ({ runs, discarded }: ProofRecord) => [
  section('Runs', runs.map(rowLine)),
  section('Runs that were thrown away', discarded.map(rowLine)),
];

export function describeDifference(before: SpecRun, after: SpecRun) {
  // Each server has a port of its own.
  const [was = '', is = ''] = [before, after].map((run) =>
    joinParts(describeRun(run)).replace(/(?<=localhost):\d+/g, ''),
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
