// What both a pull request's description and the summary of `prove` say about a proof, in Markdown.
import { codeBlock, phrase } from '../../../adapters/forges/markdown.ts';
import { limits } from '../../../events/limits.ts';
import { count, shorten } from '../../../lib/text.ts';
import { withoutCallLog } from '../../../proof/in-words.ts';
import { describeCount } from '../../../proof/judge/count.ts';
import { proofLimits } from '../../../proof/limits.ts';
import type { ProofRecord, RunRow, Side } from '../../../proof/runs.ts';
import { ticketLimits } from '../limits.ts';

export const errorBlock = (message: string) => codeBlock(shorten(withoutCallLog(message), limits.reasonCharsMax));

export const outcomesOn = (rows: RunRow[], side: Side) => rows.flatMap((row) => (row.side === side ? row.outcome : []));

/** Such as `**failed** 10 of 24, **passed** 14 of 24`. */
export const tally = (outcomes: RunRow['outcome'][]) =>
  [...new Set(outcomes)]
    .sort()
    .map((outcome) => `**${outcome}** ${outcomes.filter((other) => other === outcome).length} of ${outcomes.length}`)
    .join(', ');

export const describeCounting = ({ runs }: ProofRecord) =>
  `${describeCount(outcomesOn(runs, 'candidate'), outcomesOn(runs, 'reverted'))} The two sides took turns, with a budget of ${proofLimits.countPairsMax} runs each. A fix that only makes the bug rarer can pass this too, so read why it closes the race.`;

export function describeSteps({ steps = [] }: ProofRecord) {
  const lines = steps.slice(0, ticketLimits.describedItemsMax).map((step, index) => `${index + 1}. ${phrase(step)}`);
  const more = steps.length > lines.length ? '\n\nThe spec has the rest.' : '';
  return lines.length > 0 && `To see the bug:\n\n${lines.join('\n')}${more}`;
}

export const describeRemovedErrors = ({ removedErrors = [] }: ProofRecord) =>
  removedErrors.length > 0 &&
  `The fix removes ${removedErrors.length > 1 ? 'these errors' : 'this error'} from the page:\n\n${codeBlock(shorten(removedErrors.join('\n\n'), limits.reasonCharsMax))}`;

export function describeDiscarded({ discarded = [] }: ProofRecord) {
  const reasonOf = ({ detail }: RunRow) => detail.split(/(?<=\.) /, 1)[0] ?? '';
  const lines = [...new Set(discarded.map(reasonOf))].map((reason) => {
    const rows = discarded.filter((row) => reasonOf(row) === reason);
    const sides = {
      'Without the fix': [...outcomesOn(rows, 'base'), ...outcomesOn(rows, 'reverted')],
      'With the fix': outcomesOn(rows, 'candidate'),
    };
    const tallies = Object.entries(sides).flatMap(([name, all]) => (all.length > 0 ? `${name}: ${tally(all)}.` : []));
    return `- ${phrase(reason)} ${tallies.join(' ').replaceAll('**', '')}`;
  });
  return (
    lines.length > 0 && `Thrown away, and not counted above: ${count(discarded.length, 'run')}.\n\n${lines.join('\n')}`
  );
}
