import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { commentBody } from '../../../../adapters/trackers/jira/comment-body.ts';
import { isOurComment } from '../../../../adapters/trackers/jira/signature.ts';
import { ourAccount } from '../../../fakes/jira.ts';
import { editions, failureOf, notice, signal, site } from './site.ts';

const saying = (text: string) => ({ ...notice, sections: [{ title: 'Cause', text }], files: {} });

describe.each(editions)('on %s', (edition) => {
  test('a notice is one comment, with its files and links, and a repeat writes nothing', async () => {
    const { jira, tracker, issue, id } = await site(edition);
    await tracker.comment(id, notice, signal);
    await tracker.comment(id, notice, signal);
    expect(jira.writes.map(({ kind }) => kind)).toEqual(['attachment', 'attachment', 'remoteLink', 'comment']);
    expect(issue.attachments.map(({ content }) => String(content))).toEqual(['before', 'after']);
    expect(jira.comments(id)[0].split('\n\n')).toEqual([
      '*Issue-Fixer: A fix is ready*',
      '*Cause*',
      'The coupon was dropped.\nTwice.',
      '[Pull request|https://github.test/acme/web/pull/7]',
      ...issue.attachments.map(
        (file) => `[${file.content}.png|${jira.url}/secure/attachment/${file.id}/${file.filename}]`,
      ),
      expect.stringMatching(/^Issue-Fixer reference \w{12}$/),
    ]);
    await tracker.comment(id, { ...notice, marker: 'next' }, signal);
    expect([issue.comments.length, issue.attachments.length, issue.remoteLinks.length]).toEqual([2, 4, 1]);
  });

  test('an upload whose reply is lost is found, and the notice goes on', async () => {
    const { jira, tracker, issue, id } = await site(edition);
    for (const _ of [1, 2]) jira.loseReply('attachment');
    await tracker.comment(id, notice, signal);
    expect([issue.comments.length, issue.attachments.length]).toEqual([1, 2]);
  });

  test.each(['remoteLink', 'comment'] as const)(
    'with the reply to a %s lost, a new process leaves one of everything',
    async (kind) => {
      const { jira, qa, tracker, trackerWith, issue, id } = await site(edition);
      for (let count = 0; count < 21; count++) await qa.reply(id, 'Earlier talk');
      jira.loseReply(kind);
      expect((await failureOf(tracker.comment(id, notice, signal))).detail.kind).toBe('outage');
      await trackerWith({}).comment(id, notice, signal);
      expect([issue.comments.length, issue.attachments.length, issue.remoteLinks.length]).toEqual([22, 2, 1]);
    },
  );

  test('nothing that we write changes what we read', async () => {
    const marks = { failed: { field: 'AI Review', value: 'Failed' }, waiting: { status: 'Backlog' } };
    const { tracker, id } = await site(edition, { marks });
    const before = await tracker.read(id, signal);
    for (const mark of ['working', 'failed', 'waiting'] as const) {
      await tracker.mark(id, mark, signal);
      await tracker.comment(id, { ...notice, marker: mark }, signal);
      expect(await tracker.read(id, signal)).toEqual(before);
    }
  });

  test('a person on our own account is heard, even when they quote us', async () => {
    const { jira, tracker, issue, id } = await site(edition);
    await tracker.comment(id, notice, signal);
    const [ours] = jira.comments(id);
    for (const reply of ['In Safari', `${ours}\n\nIn Safari`, `In Safari\n\n${ours}`]) {
      await jira.person(ourAccount).reply(id, reply, { 'before.png': Buffer.from('mine') });
      expect((await tracker.look(id)).lastReply).toBe(issue.comments.at(-1).id);
    }
    expect(Object.values((await tracker.read(id, signal)).attachments).map(String)).toEqual(['mine', 'mine', 'mine']);
  });

  test('a notice that grows past the limit is cut, and attached whole', async () => {
    const { jira, tracker, issue, id } = await site(edition);
    const text = '{x}\n'.repeat(7000);
    await tracker.comment(id, saying(text), signal);
    expect(jira.comments(id)[0]).toMatch(/…\n\n\[Pull request.*whole-message.txt.*reference \w+$/s);
    expect(String(issue.attachments[0].content)).toContain(text);
  });

  test('a refused file or link does not cost the comment', async () => {
    const { jira, tracker, id } = await site(edition);
    jira.uploadBytesMax = 5;
    jira.intercept = (operation) => (operation.includes('remotelink') ? { status: 403 } : undefined);
    await tracker.comment(id, notice, signal);
    expect(jira.comments(id)[0]).toMatch(/before.png could not be attached.*too large.*pull\/7.*\[after.png/s);
  });

  test('any text gives a comment that fits and is known as ours', () => {
    const text = fc.oneof(fc.string({ unit: 'binary' }), fc.constantFrom('', '\n', '```', '\\'.repeat(9000)));
    const sections = fc.array(fc.record({ title: text, text }), { maxLength: 4 });
    fc.assert(
      fc.property(text, sections, (headline, parts) => {
        const { body } = commentBody({ ...notice, headline, sections: parts }, edition === 'cloud');
        expect(JSON.stringify(body).length).toBeLessThan(32_767);
        expect(JSON.stringify(body)).not.toContain('"text":""');
        expect(isOurComment({ body })).toBe(true);
      }),
      { seed: 4, numRuns: 60 },
    );
  });
});

test('a ticket with too many comments is that ticket’s trouble', async () => {
  const { jira, tracker, id } = await site();
  jira.intercept = (operation) => (/POST.*comment/.test(operation) ? { status: 413 } : undefined);
  expect((await failureOf(tracker.comment(id, notice, signal))).detail.kind).toBe('permanent');
});

test("users' text stays text", () => {
  const text = '<Button> [~admin] {code} !x.png! *a* snake_case C:\\t &#91;\nh1. Big\n# one';
  expect(commentBody(saying(text), false).body).toContain(
    '<Button> \\[\\~admin\\] \\{code\\} \\!x.png\\! \\*a\\* snake_case C:&#92;t &#38;#91;\nh1&#46; Big\n\\# one',
  );
  const nodes = commentBody(saying(text), true).body.content[2].content;
  expect(nodes.filter(({ type }) => type !== 'hardBreak')).toEqual(
    text.split('\n').map((line) => ({ type: 'text', text: line })),
  );
});
