import { minute } from '../../../lib/units.ts';

export const githubIssuesLimits = {
  batchMax: 20, // Issues in one query, each with its comments. GitHub gives a query 10 s.
  accessKeptMs: 5 * minute, // Every poll needs to know who may write, and that seldom changes.
  accessKeptMax: 10_000,
  downloadMs: 5 * minute, // The largest attachment at about 5 Mbit/s.
  closedMax: 500, // The closed issues that a backtest looks through. Ten requests.
};
