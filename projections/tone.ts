const tones = {
  good: /^(published|passed|held|FIXED|PASSED|APPROVED|REPRODUCED|MATCHES|HELD|COMMITTED)$/,
  bad: /^(failed|regressed|retryable|permanent|fatal|crash|NOT_FIXED|FAILED|REGRESSION|REFUSED|CONFLICT)$/,
  warn: /^(unfixed|waiting|invalid|wait|draft|NOT_REPRODUCED|BLOCKED|DIFFERS|REVISE|NEEDS_INFO)$/,
  busy: /^running$/,
};

/** What kind of news an outcome, a verdict or a kind of failure is, on a terminal and on the dashboard. */
export const toneOf = (word: string) => Object.entries(tones).find(([, words]) => words.test(word))?.[0] ?? 'plain';
