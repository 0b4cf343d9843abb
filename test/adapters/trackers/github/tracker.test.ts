import { describe, expect, test } from 'vitest';
import { Intake } from '../../../../actors/leader/intake.ts';
import { systemClock } from '../../../../actors/runtime/clock.ts';
import { Runtime } from '../../../../actors/runtime/runtime.ts';
import { github as kind } from '../../../../adapters/trackers/github/kind.ts';
import { isUpload } from '../../../../adapters/trackers/github/uploads.ts';
import { trackerLimits } from '../../../../adapters/trackers/limits.ts';
import { picturesBeside } from '../../../../adapters/trackers/notice-markdown.ts';
import { UsageError } from '../../../../lib/errors.ts';
import { MemoryLog } from '../../../simulation/memory.ts';
import { loggerInto } from '../../../simulation/process.ts';
import { lowerLimits } from '../../../support/lower-limits.ts';
import { notice } from '../jira/site.ts';
import { setUp } from './set-up.ts';

const { signal } = new AbortController();

test('an issue is found by its number in each spelling, and its pull request closes it', async () => {
  const { tracker, ann } = await setUp({ enterprise: true });
  const { id, number } = ann.open();
  for (const name of [`${number}`, `#${number}`, `WEB-${number}`])
    expect(await tracker.look(name)).toMatchObject({ id, key: `web-${number}` });
  expect([await tracker.look('999'), await tracker.look(`app-${number}`)]).toEqual([null, null]);
  expect(kind.closingLine((await tracker.look(id)).location)).toBe(`Closes acme/web#${number}`);
});

test('an issue that an earlier state has finished is not taken in until its mark is removed', async () => {
  const { tracker, ann } = await setUp();
  const [finished, begun] = [ann.open(), ann.open()];
  await tracker.mark(finished.id, 'published', signal);
  await tracker.mark(begun.id, 'working', signal);
  const runtime = new Runtime(new MemoryLog(), systemClock, loggerInto([]));
  const intake = new Intake({ runtime, tracker, source: 'github', covers: () => true });
  const isAdmitted = async ({ id }) => {
    await intake.look(id);
    return (await runtime.load('issue', `github:${id}`)).state !== 'new';
  };

  expect([await isAdmitted(finished), await isAdmitted(begun)]).toEqual([false, true]);
  expect(await intake.refusals()).toEqual([expect.stringMatching(/^web-\d+: .*issue-fixer-published.*Remove/)]);
  finished.labels.pop();
  expect(await isAdmitted(finished)).toBe(true);
});

test('issues and their comments are read past the first page', async () => {
  const { tracker, ann } = await setUp({ pageSize: 2 });
  const issues = Array.from({ length: 5 }, () => ann.open());
  const replies = Array.from({ length: 5 }, () => ann.reply(issues[4], 'More'));
  const found = await tracker.search();
  expect([found.length, found[4].lastReply]).toEqual([5, replies[4].id]);
});

test.each([true, false])('uploads are read, and no other link is followed (private: %s)', async (isPrivate) => {
  lowerLimits(trackerLimits, { attachmentBytesMax: 10 });
  const { github, tracker, ann } = await setUp({ isPrivate });
  const [picture, huge] = [ann.upload(Buffer.from('picture')), ann.upload(Buffer.alloc(11))];
  const other = `${github.settings.url}/acme/web/settings`;
  const issue = ann.open({ body: `<img width="9" src="${picture}" />\r\n\r\n![big](${huge}) ![other](${other})` });
  ann.reply(issue, ann.upload(Buffer.from('film'), 'video/quicktime'));
  const { attachments, links, skipped } = await tracker.read(issue.id, signal);
  expect(Object.entries(attachments).map(([name, bytes]) => `${name.split('.')[1]} ${bytes}`)).toEqual([
    'png picture',
    'mov film',
  ]);
  expect([links, skipped]).toEqual([[other], [expect.stringContaining(`${huge}: it is`)]]);
  expect(github.requests).not.toContain('unknown');
});

test.each([
  ['https://github.com/user-attachments/files/12/console.log', true],
  ['https://github.com/acme/web/files/12/console.log', true],
  ['https://user-images.githubusercontent.com/1/2-abc.png', true],
  ['https://github.com/user-attachments/assets/../../login', false],
  ['https://github.com.example.test/user-attachments/assets/abc', false],
])('whether %s is an upload: %s', (link, expected) => expect(isUpload(link, 'https://github.com')).toBe(expected));

describe('in a public repository', () => {
  test('only a label from someone with write access starts work', async () => {
    const { github, tracker, ann, sam } = await setUp({ isPrivate: false });
    const [byTemplate, byRule] = [sam.open(), sam.open({ labels: [] })];
    github.issues.person('triage[bot]').label(byRule);
    expect([await tracker.search(), await tracker.wants(byTemplate.id)]).toEqual([[], false]);
    expect(await tracker.refusals()).toHaveLength(2);
    expect((await tracker.look(byTemplate.id)).problem).toMatch(/write access must add the label/);
    await expect(tracker.read(byTemplate.id, signal)).rejects.toThrow(/write access/);

    ann.label(byTemplate);
    expect(await tracker.search()).toEqual([expect.objectContaining({ id: byTemplate.id, status: 'open' })]);
  });

  test('what a stranger writes after the label, or hides, is read only once the label is added again', async () => {
    const { tracker, ann, sam } = await setUp({ isPrivate: false });
    const issue = sam.open({ title: 'Total', body: 'First', labels: [] });
    sam.edit(issue, 'Wrong sum <!-- UNSEEN --> in `<!-- code -->`');
    const [kept, rewritten] = [sam.reply(issue, 'On Safari'), sam.reply(issue, 'Thanks')];
    ann.label(issue);
    const before = await tracker.look(issue.id);

    sam.rename(issue, 'LATER');
    sam.edit(issue, 'LATER');
    ann.edit(issue, 'LATER, with a box ticked');
    sam.editComment(rewritten, 'LATER');
    sam.reply(issue, `LATER ${sam.upload(Buffer.from('LATER'))}`);
    const content = await tracker.read(issue.id, signal);
    expect(content.snapshot).toEqual(before);
    expect(content.text).toBe(
      `# Total\n\nWrong sum  in \`<!-- code -->\`\n\n## Comment by sam, ${kept.createdAt}\n\nOn Safari\n`,
    );
    expect([content.attachments, content.skipped.map((line) => line.split(':')[0])]).toEqual([
      {},
      ['an edit', '2 comments'],
    ]);

    const answer = ann.reply(issue, 'It is the cart');
    expect((await tracker.look(issue.id)).lastReply).toBe(answer.id);
    ann.label(issue);
    expect((await tracker.read(issue.id, signal)).text.match(/LATER/g)).toHaveLength(4);
  });

  test('a question is answered by a new label, and not by a stranger who deletes a comment or writes one', async () => {
    const { tracker, ann, sam } = await setUp({ isPrivate: false });
    const issue = sam.open({ labels: [] });
    const lastReply = async () => (await tracker.look(issue.id)).lastReply;
    sam.reply(issue, 'On Safari');
    ann.label(issue);
    const asked = await lastReply();
    await tracker.comment(issue.id, notice, signal);
    issue.comments.shift();
    sam.reply(issue, 'The cart');
    expect(await lastReply()).toBe(asked);

    ann.label(issue);
    const answered = await lastReply();
    expect(answered).not.toBe(asked);
    issue.comments.pop();
    expect(await lastReply()).toBe(answered);
  });

  test("a maintainer's edit counts, and an issue whose labelled text was deleted is refused", async () => {
    const { tracker, ann, sam } = await setUp({ isPrivate: false });
    const issue = sam.open({ body: 'First', labels: [] });
    ann.label(issue);
    ann.edit(issue, 'Clearer');
    expect((await tracker.read(issue.id, signal)).text).toContain('Clearer');
    sam.edit(issue, 'Other');
    issue.versions[1].diff = null;
    expect(await tracker.look(issue.id)).toMatchObject({
      status: 'gone',
      problem: expect.stringContaining('text is gone'),
    });
  });
});

test('a comment that is repeated while GitHub does not list it yet is taken back', async () => {
  const { github, tracker, ann } = await setUp();
  const issue = ann.open();
  await tracker.comment(issue.id, notice, signal);
  github.faults.lag(2);
  await tracker.comment(issue.id, notice, signal);
  expect(github.requests).toContain('deleteIssueComment');
  expect(issue.comments.map(({ body }) => body)).toEqual([
    expect.stringContaining(`issue-fixer show web-${issue.number}`),
  ]);
});

test("with a person's token, that person's own comments are replies, and a bot's are not", async () => {
  const { github, tracker, ann } = await setUp({ token: true });
  const issue = ann.open();
  const reply = github.issues.person('pat').reply(issue, 'In Safari');
  github.issues.person('stale[bot]').reply(issue, 'Is this still wanted?');
  expect((await tracker.look(issue.id)).lastReply).toBe(reply.id);
});

test.each([
  [{ permissions: { issues: 'read' } }, {}, /lacks the permission Issues \(write\)/],
  [{ hasIssues: false }, {}, /issues turned off/],
  [{ token: true, users: [] }, {}, /has no write access/],
  [{ token: true }, { repository: 'acme/other' }, /Check tracker.repository/],
])('verify refuses %j with %j', async (hubOptions, options, message) => {
  const error = await (await setUp(hubOptions))
    .connect(options)
    .verify()
    .catch((thrown) => thrown);
  expect([error instanceof UsageError, error.message]).toEqual([true, expect.stringMatching(message)]);
});

test('shadow mode needs only to read, and a label that does not exist is named', async () => {
  const { connect } = await setUp({ permissions: { issues: 'read' } });
  const tracker = connect({ readOnly: true, label: 'ai-fxi' });
  expect([await tracker.verify(), await tracker.search()]).toEqual([[], []]);
  expect((await tracker.refusals())[0].reason).toMatch(/has no label "ai-fxi"/);
});

test('a fix without a pull request has its description in the comment, but for pictures that would not show', async () => {
  const { tracker, ann } = await setUp();
  const issue = ann.open();
  const files = { 'description.md': Buffer.from(`## Cause\n\nIt adds 2.\n\n${picturesBeside}\n`) };
  await tracker.comment(issue.id, { ...notice, files }, signal);
  expect(issue.comments[0].body).toContain('\n## Cause\n\nIt adds 2.');
  expect(issue.comments[0].body).not.toContain('before.png');
});
