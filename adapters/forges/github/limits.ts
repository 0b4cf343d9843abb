import { minute, second } from '../../../lib/units.ts';

export const githubLimits = {
  accessKeptMs: 5 * minute, // Every poll needs to know who may write, and that seldom changes.
  accessKeptMax: 10_000,
  requestMs: 30 * second, // GitHub itself gives up on a query after 10 s.
  pauseMs: second, // Between writes, as GitHub asks, and for a new token to reach all of its servers.
  bodyMaxChars: 65_536,
  titleMaxChars: 256,
  batchMax: 20, // Pull requests in one query, which must end within those 10 s.
  pagesMax: 200, // 10,000 open pull requests, and an end to a cursor that goes round.
};

export type Timing = Pick<typeof githubLimits, 'requestMs' | 'pauseMs'>;
