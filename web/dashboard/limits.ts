import { day, minute, second } from '../../lib/units.ts';

export const dashboardLimits = {
  pollMs: second, // An open page asks this often whether the log has moved. A hidden one never asks.
  liveWorkersMs: 5 * second, // Which workers are alive is asked at most this often.
  idleMs: minute, // After the last request, the board leaves memory.
  requestMs: 30 * second, // To receive one request.
  formBytesMax: 256 * 1024, // The longest answer, with every character percent-encoded.
  cookieMs: 365 * day,
  cardsMax: 6, // In one group on the board. The rest are a link away.
  rowsMax: 50, // On one page of a list.
  textCharsMax: 100_000, // Of one file on a page, which links to the whole.
  turnCharsMax: 4000, // One tool call or result in a transcript.
  turnsMax: 600,
  // What a ticket's page shows of its running phase. The rest is a link away.
  latestTurnsMax: 4,
  latestTurnCharsMax: 500,
  latestRunsMax: 10,
  unfoldedCharsMax: 100, // A reason in the timeline that fits two lines.
};
