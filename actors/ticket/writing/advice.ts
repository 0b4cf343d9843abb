import { inlineCode, phrase } from '../../../adapters/forges/markdown.ts';
import { limits } from '../../../events/limits.ts';
import { count, shorten } from '../../../lib/text.ts';
import type { Reach } from '../../../proof/reach/reach.ts';
import { ticketLimits } from '../limits.ts';

/** The hash is bare, so that a forge links it. */
export const describeIntroduction = ({ hash, subject, reason }: { hash: string; subject: string; reason: string }) =>
  `Introduced by ${hash} (${phrase(shorten(subject, limits.titleCharsMax))}). ${reason}`;

const placeOf = ({ path, lines }: Reach['parts'][number]) => inlineCode(lines ? `${path}:${lines}` : path);

export function describeReach(reach: Reach | null) {
  const [needed, unneeded, untried] = ['needed', 'unneeded', 'untried'].map((wanted) =>
    (reach?.parts ?? []).filter(({ outcome }) => outcome === wanted).map(placeOf),
  ) as [string[], string[], string[]];
  const tried = needed.length + unneeded.length;
  if (tried === 0) return null;
  const more = untried.length - ticketLimits.describedItemsMax;
  const rest = [...untried.slice(0, ticketLimits.describedItemsMax), ...(more > 0 ? [`and ${more} more`] : [])];
  return [
    `**What the proof reaches.** The spec was run with ${tried === 1 ? 'one part' : `each of ${count(tried, 'part')}`} of the fix taken away.`,
    needed.length > 0 && `It needs ${needed.join(', ')}.`,
    unneeded.length > 0 && `It does not need, and so does not prove, ${unneeded.join(', ')}.`,
    untried.length > 0 && `Not tried: ${rest.join(', ')}.`,
  ]
    .filter(Boolean)
    .join(' ');
}
