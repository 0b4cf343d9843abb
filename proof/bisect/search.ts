import { proofLimits } from '../limits.ts';

/** `bad` shows the bug, `good` passes the spec, and `skipped` says nothing either way. */
export const marks = ['good', 'bad', 'skipped'] as const;
export type Mark = (typeof marks)[number];

/** Try this commit next; or this one is bad and its parent good; or there is no such pair to be found. */
export type SearchStep = { try: number } | { found: number } | null;

type Gap = [newer: number, older: number];

/** The middle of the widest gap that has a commit in it. */
function middleOf(gaps: Gap[]) {
  const [widest] = gaps.filter(([newer, older]) => older - newer > 1).sort(([a, b], [c, d]) => d - c - (b - a));
  return widest && Math.floor((widest[0] + widest[1]) / 2);
}

/**
 * The next step of the search along one line of history: back in growing steps until a commit is good, then by halves.
 * `line` has a place for each commit, newest first, which is empty until that has been tried. The first is bad.
 */
export function nextStep(line: readonly (Mark | undefined)[]): SearchStep {
  const good = line.indexOf('good');
  const end = good < 0 ? line.length : good;
  const bad = line.lastIndexOf('bad', end - 1);
  if (good === bad + 1) return { found: bad };
  const skipped = [...line.keys()].filter((index) => index > bad && index < end && line[index] === 'skipped');

  const oldest = skipped.at(-1) ?? bad;
  const further = Math.min(Math.max(2, oldest * proofLimits.bisectStepFactor), line.length - 1);
  const back = good < 0 && further > oldest ? further : undefined;
  const gaps = [...skipped, end].map((older, index): Gap => [skipped[index - 1] ?? bad, older]);
  const edges = gaps.filter(([newer, older]) => newer === bad || older === good);
  const longShot = skipped.length < proofLimits.bisectSkipsMax ? (back ?? middleOf(gaps)) : undefined;
  // One commit that says nothing may just be broken. Two in a row suggest that the feature is newer than they are.
  const index = (skipped.length < 2 ? back : undefined) ?? middleOf(edges) ?? longShot;
  return index === undefined ? null : { try: index };
}
