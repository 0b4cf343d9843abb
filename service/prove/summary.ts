import {
  describeDiscarded,
  describeRemovedErrors,
  describeSteps,
  errorBlock,
  outcomesOn,
  tally,
} from '../../actors/ticket/writing/proof-parts.ts';
import { codeBlock, inlineCode, phrase, prose } from '../../adapters/forges/markdown.ts';
import { withoutCallLog } from '../../proof/in-words.ts';
import { placeOf } from '../../proof/judge/run.ts';
import type { Proof } from '../../proof/prove.ts';
import type { Side } from '../../proof/runs.ts';

export interface ProvenTest extends Proof {
  /** Null where the file's tests could not be told apart. */
  title: string | null;
  isOrdinary: boolean;
}

const sideNames: Record<Side, string> = {
  base: 'Without the change',
  candidate: 'With the change',
  reverted: 'With the change taken away',
};

function describeRuns({ runs }: Proof['record']) {
  const rows = Object.entries(sideNames).flatMap(([side, name]) => {
    const outcomes = outcomesOn(runs, side as Side);
    return outcomes.length > 0 ? `| ${name} | ${tally(outcomes)} |` : [];
  });
  return rows.length > 0 && ['| Code | Runs |', '|---|---|', ...rows].join('\n');
}

function describeTest({ title, isOrdinary, verdict, reason, record }: ProvenTest) {
  const { assertion, invented, refused } = record;
  const said = withoutCallLog(reason);
  return [
    title !== null && `### ${phrase(title)}: ${verdict}`,
    said.includes('\n') ? codeBlock(said) : phrase(said),
    describeRuns(record),
    describeDiscarded(record),
    describeSteps(record),
    isOrdinary && 'The test has no step called `expected`, so the whole test was taken as that step.',
    assertion && `What was compared is the assertion on ${phrase(placeOf(assertion))}. Without the change, it says:`,
    assertion && errorBlock(assertion.message),
    describeRemovedErrors(record),
    ...refused.filter((refusal) => !said.includes(refusal)).map(prose),
    invented.length > 0 &&
      `The test makes up these answers, so it proves less: ${invented.map(inlineCode).join(', ')}.`,
  ];
}

/** Markdown for a pull request. `fix` is null for the working copy. */
export function summarize(
  { verdict, remark }: { verdict: string; remark: string | null },
  { spec, app, base, fix }: { spec: string; app: string; base: string; fix: string | null },
  tests: ProvenTest[],
) {
  const browser = tests.map(({ record }) => record.browser).find(Boolean);
  const change = fix ? inlineCode(fix.slice(0, 12)) : 'the working copy';
  return [
    `## Proof: ${verdict}`,
    `${inlineCode(spec)} on ${phrase(app)}${browser ? `, in ${phrase(browser)}` : ''}. The change is from ${inlineCode(base.slice(0, 12))} to ${change}.`,
    remark && phrase(remark),
    ...tests.flatMap(describeTest),
  ]
    .filter(Boolean)
    .join('\n\n');
}
