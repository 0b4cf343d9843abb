import { hour, mebibyte, minute, second } from '../../../lib/units.ts';

export const jiraLimits = {
  requestMs: 30 * second,
  transferMs: 5 * minute, // The largest attachment at about 5 Mbit/s.
  answerBytesMax: 64 * mebibyte, // A page of tickets with long comments is a few.
  pageSize: 50, // The most ids that Cloud reconciles with its lagging index in one search.
  pagesMax: 200, // 10,000 tickets or comments. A server that never says "last" must not hold us.
  linkedIssuesMax: 30, // Each costs a request. Further ones are named by their key alone.
  holdMaxMs: hour, // Jira's quotas are hourly, so a longer Retry-After is a mistake.
  commentCharsMax: 30_000, // Jira takes 32,767, and does not say how it counts rich text.
  nestingMax: 64, // The editor nests about ten deep.
  webhookBytesMax: 2 * mebibyte, // A delivery holds a whole ticket. Polling finds one that is larger.
  webhookReadMs: 10 * second,
  webhookReadsMax: 64, // Bodies in memory before their signatures are known.
  webhooksPerSecondMax: 100, // Room for a bulk edit. Jira repeats what we refuse.
  webhooksRememberedMax: 10_000, // A forgotten repeat only costs one more look at its ticket.
  filingMs: 2 * 60_000, // A file that is attached to a new ticket is stored a moment after it.
};
