import { expect, onTestFinished, test } from 'vitest';
import { slackChat } from '../../../../adapters/chat/slack/chat.ts';
import { slackLimits } from '../../../../adapters/chat/slack/limits.ts';
import { startSlack } from '../../../fakes/slack.ts';
import { lowerLimits } from '../../../support/lower-limits.ts';

const notice = { headline: 'WEB-1 is fixed', text: 'Cart total', links: [] };

async function setUp() {
  const slack = await startSlack();
  onTestFinished(slack.close);
  return { slack, notify: slackChat(slack.url).notify };
}

test("users' text mentions no one and links nowhere", async () => {
  const { slack, notify } = await setUp();
  const links = [
    { label: 'a> <!here', url: 'https://a.test/?x=1&y=|>' },
    { label: 'Evidence', url: '/state/WEB-1' },
  ];
  expect(await notify({ headline: '<!channel> & co', text: '@here *<@U1>*', links })).toEqual({ sent: true });
  expect(slack.messages[0].text).toBe('&lt;!channel&gt; &amp; co');
  expect(slack.messages[0].blocks.slice(1).map(({ text }) => text)).toEqual([
    { type: 'plain_text', text: '@here *&lt;@U1&gt;*', emoji: false },
    { type: 'mrkdwn', text: '<https://a.test/?x=1&amp;y=%7C&gt;|a&gt; &lt;!here>', verbatim: true },
    { type: 'plain_text', text: 'Evidence: /state/WEB-1', emoji: false },
  ]);
});

test('a long text is not cut inside an entity', async () => {
  const { slack, notify } = await setUp();
  await notify({ ...notice, text: '<'.repeat(2000) });
  expect(slack.messages[0].blocks[1].text.text).toMatch(/^(&lt;)+…$/);
});

test('a notice is sent again only while it is sure not to have arrived', async () => {
  const { slack, notify } = await setUp();
  const [limited, down] = [429, 503].map((status) => ({ status, headers: { 'retry-after': '0' } }));
  slack.faults.push(limited, down);
  expect((await notify(notice)).sent).toBe(true);
  slack.faults.push(limited, limited, limited, 'lose-reply');
  expect([(await notify(notice)).sent, (await notify(notice)).sent]).toEqual([false, false]);
  expect(slack.messages).toHaveLength(2);
});

test('a failure is a reason, which never holds the address', async () => {
  const { slack, notify } = await setUp();
  slack.faults.push(
    { status: 404, text: 'no_service' },
    { status: 500, text: slack.url },
    { status: 302, headers: { location: slack.url } },
  );
  const results = [await notify(notice), await notify(notice), await notify(notice)];
  results.push(await slackChat(slack.url.replace('http://', '')).notify(notice));
  slack.faults.push('hang');
  lowerLimits(slackLimits, { requestMs: 100, retryMs: 0 });
  results.push(await notify(notice));
  await slack.close();
  results.push(await notify(notice));
  expect(results).toEqual(
    [/404 no_service/, /500/, /302/, /INVALID_URL/, /did not answer/, /Slack/].map((reason) => ({
      sent: false,
      reason: expect.stringMatching(reason),
    })),
  );
  expect(JSON.stringify(results)).not.toContain('made-up');
});
