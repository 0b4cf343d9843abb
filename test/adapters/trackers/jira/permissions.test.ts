import { describe, expect, test } from 'vitest';
import { markNames } from '../../../../adapters/trackers/tracker.ts';
import { UsageError } from '../../../../lib/errors.ts';
import { editions, failureOf, signal, site } from './site.ts';

describe.each(editions)('on %s', (edition) => {
  test.each([
    ['EDIT_ISSUES', {}, /"Edit issues" in the project WEB/],
    ['ADD_COMMENTS', { jql: 'project = WEB AND labels = unused' }, /"Add comments" in the project WEB/],
    ['ADD_COMMENTS', { jql: 'labels = unused' }, /"Add comments" in every project/],
    ['TRANSITION_ISSUES', { marks: { published: { status: 'In Review' } } }, /"Transition issues"/],
  ])('an account without %s cannot start with %j, except to read', async (permission, options, message) => {
    const { jira, tracker, trackerWith, issue } = await site(edition, options);
    jira.denied.WEB = [permission];
    const error = await failureOf(tracker.verify());
    expect([error instanceof UsageError, error.message]).toEqual([true, expect.stringMatching(message)]);
    expect(await trackerWith({ readOnly: true }).verify()).toEqual([]);
    expect((await trackerWith({ readOnly: true }).checkAccess([issue])).size).toBe(0);
  });

  test('a permission that one project or one ticket lacks is held against that alone', async () => {
    const { jira, qa, tracker } = await site(edition, { jql: 'project in (APP, "WEB") AND labels = ai-fix' });
    const [locked, ...others] = [
      await qa.create(),
      await qa.create({ key: 'APP-1' }),
      await qa.create({ key: 'APP-2' }),
    ];
    jira.denied = { APP: ['ADD_COMMENTS', 'EDIT_ISSUES'], [locked.key]: ['EDIT_ISSUES'] };
    const inProject = expect.stringContaining('"Add comments" and "Edit issues" in the project APP');
    expect(await tracker.verify()).toEqual([inProject]);
    expect([...(await tracker.checkAccess(await tracker.search()))]).toEqual([
      [locked.id, expect.stringContaining('"Edit issues" on this ticket')],
      ...others.map(({ id }) => [id, inProject]),
    ]);
  });
});

test('only the permissions that the marks need are asked for', async () => {
  const { jira, tracker, trackerWith } = await site();
  jira.denied.WEB = ['TRANSITION_ISSUES'];
  expect(await tracker.verify()).toEqual([]);
  jira.denied.WEB = ['EDIT_ISSUES'];
  const marks = Object.fromEntries(markNames.map((name) => [name, { status: 'In Progress' }]));
  expect(await trackerWith({ marks }).verify()).toEqual([]);
});

test('a token that may not write is found at the start, with no write, and in the words of the gateway', async () => {
  const { jira, trackerWith, id } = await site();
  const tracker = trackerWith({ apiUrl: `${jira.url}/ex/jira/1234` });
  await tracker.verify();
  expect(jira.writes).toEqual([]);
  jira.hasWriteScope = false;
  const message = /scope does not match\. Give the token .*write:jira-work/;
  const error = await failureOf(tracker.verify());
  expect([error instanceof UsageError, error.message]).toEqual([true, expect.stringMatching(message)]);
  await expect(tracker.mark(id, 'working', signal)).rejects.toThrow(message);
});

test.each(editions)('on %s, the writes that a ticket could go without are warned of beforehand', async (edition) => {
  const { jira, tracker, trackerWith } = await site(edition, { marks: { declined: { status: 'Done' } } });
  expect(await tracker.warnings()).toEqual([]);
  jira.denied.WEB = ['CREATE_ATTACHMENTS'];
  jira.workflow.find(({ to }) => to === 'Done').requires = ['resolution'];
  const noEvidence = expect.stringContaining('"Create attachments" in the project WEB');
  expect(await tracker.warnings()).toEqual([noEvidence, expect.stringMatching(/marks.declined.*requires Resolution/)]);

  const given = (resolution) => trackerWith({ marks: { declined: { status: 'Done', fields: { resolution } } } });
  expect(await given('Wontfix').warnings()).toEqual([noEvidence, expect.stringContaining('no option "Wontfix"')]);
  expect(await given("Won't Do").warnings()).toEqual([noEvidence]);
  expect([await tracker.verify(), await trackerWith({ readOnly: true }).warnings(), jira.writes]).toEqual([[], [], []]);
});
