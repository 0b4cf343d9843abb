import { minute } from '../../../lib/units.ts';

export const githubIssuesLimits = {
  batchMax: 20, // Issues in one query, each with its comments. GitHub gives a query 10 s.
  downloadMs: 5 * minute, // The largest attachment at about 5 Mbit/s.
  closedMax: 500, // The closed issues that a backtest looks through. Ten requests.
};
