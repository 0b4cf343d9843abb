import { describe, expect, test } from 'vitest';
import { chatKinds, chatsSetIn } from '../../../adapters/chat/kinds.ts';
import { UsageError } from '../../../lib/errors.ts';
import { members } from './members.ts';

const link = { label: 'Pull request', url: 'https://forge.test/pull/1' };
const notice = { headline: 'WEB-1 has a fix to review', text: 'Größe 😀', links: [link] };
const notSent = { sent: false, reason: expect.not.stringContaining('made-up') };

describe.each(chatKinds)('$name', (kind) => {
  async function setUp() {
    const service = await members[kind.name]();
    return { service, chat: await kind.open(service.env) };
  }

  test('is switched on by its own variables', async () => {
    const { service } = await setUp();
    expect([chatsSetIn(service.env), chatsSetIn({})]).toEqual([[kind], []]);
  });

  test('posts a notice once, with its headline, text and links', async () => {
    const { service, chat } = await setUp();
    expect(await chat.notify(notice)).toEqual({ sent: true });
    expect(service.posted()).toHaveLength(1);
    for (const part of [notice.headline, notice.text, link.label, link.url])
      expect(service.posted()[0]).toContain(part);
  });

  test("mentions no one in users' text", async () => {
    const { service, chat } = await setUp();
    const text = service.mentions.join(' ');
    expect(await chat.notify({ headline: text, text, links: [{ label: text, url: link.url + text }] })).toEqual({
      sent: true,
    });
    for (const mention of service.mentions) expect(service.posted()[0]).not.toContain(mention);
  });

  test('fits an empty notice and a huge one into its bounds', async () => {
    const { chat } = await setUp();
    const links = Array(200).fill({ ...link, label: 'x'.repeat(10_000) });
    expect(await chat.notify({ headline: '', text: '', links: [] })).toEqual({ sent: true });
    expect(await chat.notify({ headline: '😀'.repeat(999), text: '<'.repeat(99_999), links })).toEqual({ sent: true });
  });

  test.each(['lost reply', 'rate limit'] as const)('posts exactly one message after a %s', async (how) => {
    const { service, chat } = await setUp();
    service.fail(how);
    await chat.notify(notice);
    expect(service.posted()).toHaveLength(1);
  });

  test.each(['error', 'silence'] as const)('answers %s with a reason that holds no credential', async (how) => {
    const { service, chat } = await setUp();
    service.fail(how);
    expect(await chat.notify(notice)).toEqual(notSent);
  });

  test('is verified without posting, and names the variable when the channel is wrong or out of reach', async () => {
    const { service, chat } = await setUp();
    expect(await chat.verify()).not.toContain('made-up');
    expect(service.posted()).toEqual([]);

    const wrong = await kind.open(service.wrongEnv);
    const errors = [await wrong.verify().catch((error) => error)];
    expect(await wrong.notify(notice)).toEqual(notSent);
    await service.close();
    errors.push(await chat.verify().catch((error) => error));
    for (const error of errors) {
      expect(error).toBeInstanceOf(UsageError);
      expect(error.message).toContain(kind.secrets[0]);
      expect(error.message).not.toContain('made-up');
    }
  });
});
