import { minute, second } from '../../lib/units.ts';

export const ticketLimits = {
  historyQuoteCharsMax: 3000,
  similarTicketsMax: 8,
  historyPullRequestsMax: 50, // And files listed for each.
  formatMs: 5 * minute,
  restoredLinesMax: 2000, // Comparing takes time by the square of the lines that differ. Such a file is rewritten anyway.
  describedPatchCharsMax: 6000, // A longer diff is better read in a diff viewer.
  describedSpecCharsMax: 20_000, // Keeps a description within what forges allow.
  bisectWaitMs: 55 * second, // With the time to start and to end it, a bisect costs a ticket at most a minute.
  bisectPatchCharsMax: 200_000, // Git shows the rest.
  reachWaitMs: 40 * second, // It has had the whole of `challenge` already.
  besideChecksCoresMin: 4, // With fewer, a test suite starves the proof's browsers.
  recordingsMax: 3, // Each gives up to a dozen pictures, which the model pays to look at.
  subjectCharsMax: 100,
  describedItemsMax: 20,
};
