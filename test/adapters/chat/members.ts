import { onTestFinished } from 'vitest';
import { slackLimits } from '../../../adapters/chat/slack/limits.ts';
import { startSlack } from '../../fakes/slack.ts';
import { lowerLimits } from '../../support/lower-limits.ts';

/** A chat service's fake, which refuses what the service would. Every made-up credential has "made-up" in it. */
export interface Member {
  env: Record<string, string>;
  /** The same variables, for a channel that does not exist. */
  wrongEnv: Record<string, string>;
  /** Each message so far, as it was sent. */
  posted(): string[];
  /** Text that would notify people, if it were taken for markup. */
  mentions: string[];
  /** What the next request meets. */
  fail(how: 'lost reply' | 'rate limit' | 'error' | 'silence'): void;
  close(): Promise<unknown>;
}

/** By the name of its kind. */
export const members: Record<string, () => Promise<Member>> = {
  async slack() {
    lowerLimits(slackLimits, { retryMs: 0 });
    const slack = await startSlack();
    onTestFinished(slack.close);
    const faults = {
      'lost reply': 'lose-reply',
      'rate limit': { status: 429, headers: { 'retry-after': '0' } },
      error: { status: 500, text: slack.url },
      silence: 'hang',
    };
    return {
      env: { SLACK_WEBHOOK_URL: slack.url },
      wrongEnv: { SLACK_WEBHOOK_URL: `${slack.url}x` },
      posted: () => slack.messages.map((message) => JSON.stringify(message)),
      mentions: ['<!channel>', '<@U1>'],
      fail(how) {
        if (how === 'silence') lowerLimits(slackLimits, { requestMs: 100 });
        slack.faults.push(faults[how]);
      },
      close: slack.close,
    };
  },
};
