import { expect, test } from 'vitest';
import { setUp, signal } from './set-up.ts';

async function setUpReview(options = {}, hubOptions = {}) {
  const parts = await setUp(options, hubOptions);
  const pullRequest = await parts.publish();
  const news = async () => (await parts.forge.news([pullRequest.id], signal))[0];
  const failed = async () => (await news()).failedChecks.map(({ name }) => name);
  return { ...parts, person: parts.github.person, pullRequest, news, failed };
}

test.for([false, true])(
  'a pull request that is merged untouched has no news but that (signed: %s)',
  async (signCommits) => {
    const { forge, github, person, pullRequest, branch, news } = await setUpReview({ signCommits });
    await forge.comment(pullRequest.id, 'm', 'Our own comment.', signal);
    const quiet = {
      id: 'PR_1',
      head: github.git('rev-parse', branch),
      foreignCommits: [],
      comments: [],
      changeRequests: [],
      failedChecks: [],
    };
    expect(await news()).toEqual({ ...quiet, state: 'open', closedAt: null, mergeCommit: null });
    const mergeCommit = person.merge(pullRequest);
    expect(await news()).toEqual({
      ...quiet,
      state: 'merged',
      closedAt: Date.parse(pullRequest.closedAt),
      mergeCommit,
    });
  },
);

test("an amend and a person's commit are edits, and a merge of the base is not", async () => {
  const { person, pullRequest, branch, news } = await setUpReview({}, { pageSize: 1 });
  const amended = person.amend(branch, { 'cart.js': 'theirs' });
  person.push('main', { 'other.js': 'other' });
  person.mergeBase(pullRequest);
  const added = person.push(branch, { 'note.txt': 'mine' });
  person.close(pullRequest);
  expect(await news()).toMatchObject({ state: 'closed', head: added, foreignCommits: [amended, added] });
});

test('every comment is read from every page, also that of a deleted account', async () => {
  const { person, pullRequest, news } = await setUpReview({}, { pageSize: 1 });
  person.comment(pullRequest, 'Why?');
  person.comment(pullRequest, 'Gone', null);
  person.review(pullRequest, '', { state: 'APPROVED', login: 'bob' });
  const inline = [
    { path: 'cart.js', line: 1, body: 'Round it.' },
    { path: 'old.js', line: null, body: 'Delete it.' },
  ];
  const review = person.review(pullRequest, 'Nearly.', { inline });
  const { comments, changeRequests } = await news();
  expect(comments.map(({ author, text, path }) => [author, text, path])).toEqual([
    ['ann', 'Why?', null],
    ['ghost', 'Gone', null],
    ['ann', 'Nearly.', null],
    ['ann', 'Round it.', 'cart.js'],
    ['ann', 'Delete it.', 'old.js'],
  ]);
  expect(changeRequests).toEqual([
    {
      id: review.id,
      author: 'ann',
      text: 'Nearly.\n\ncart.js:1: Round it.\n\nold.js: Delete it.',
      at: Date.parse(review.submittedAt),
    },
  ]);
});

test('only a standing request from a person with write access asks for changes', async () => {
  const { person, pullRequest, news } = await setUpReview();
  const requests = async () => (await news()).changeRequests.map(({ text }) => text);
  person.review(pullRequest, 'From a stranger', { login: 'eve', canPush: false });
  person.review(pullRequest, 'From a bot', { login: 'linter' }).author.__typename = 'Bot';
  person.review(pullRequest, 'From Ann');
  const bobs = person.review(pullRequest, 'From Bob', { login: 'bob' });
  person.review(pullRequest, 'Only a remark', { state: 'COMMENTED' });
  expect(await requests()).toEqual(['From Ann', 'From Bob']);
  person.review(pullRequest, '', { state: 'APPROVED' });
  expect(await requests()).toEqual(['From Bob']);
  bobs.state = 'DISMISSED';
  expect(await requests()).toEqual([]);
});

test('a check counts once it has failed in two runs of one head, until it passes', async () => {
  const { person, pullRequest, branch, news, failed } = await setUpReview({}, { pageSize: 1 });
  person.runCheck(pullRequest);
  person.push(branch, { 'note.txt': 'mine' });
  person.runCheck(pullRequest, { workflow: 'Nightly', conclusion: 'CANCELLED' });
  person.runCheck(pullRequest, { workflow: 'Nightly' });
  person.runCheck(pullRequest);
  person.runCheck(pullRequest, { name: 'matrix', jobs: 2 });
  expect(await failed()).toEqual([]);

  person.runCheck(pullRequest, {
    summary: '1 test failed',
    annotations: [{ path: 'cart.js', message: 'Expected 9', annotationLevel: 'FAILURE' }],
  });
  expect((await news()).failedChecks).toEqual([{ name: 'test', summary: '1 test failed\ncart.js: Expected 9' }]);
  person.runCheck(pullRequest, { conclusion: 'SUCCESS' });
  expect(await failed()).toEqual([]);
});

test('a job of GitHub Actions is told by its log up to the error, and not by its warnings', async () => {
  const { github, forge, person, pullRequest, news } = await setUpReview();
  github.settings.permissions.actions = 'read';
  await forge.verify();
  const lines = [
    ...Array(3000).fill('installing'),
    '\x1b[31mExpected 9\x1b[0m',
    '##[error]Exit code 1.',
    'Cleaning up',
  ];
  const log = lines.map((line) => `2027-01-04T10:00:00.1234567Z ${line}\n`).join('');
  const annotations = [{ path: '.github', message: 'Node 20 is deprecated', annotationLevel: 'WARNING' }];
  for (const _ of [1, 2]) person.runCheck(pullRequest, { log, annotations });
  const [{ summary }] = (await news()).failedChecks;
  expect(summary).toMatch(/^The end of its log:.*\ninstalling\nExpected 9\n##\[error\]Exit code 1\.\n```$/s);
  expect(summary.length).toBeLessThan(9000);

  github.faults.reply('log', { status: 410, json: { message: 'Gone' } });
  expect((await news()).failedChecks).toEqual([{ name: 'test', summary: '' }]);
});

test('a commit status counts once two runs have failed, not when one run says so twice', async () => {
  const { person, pullRequest, news, failed } = await setUpReview({}, { pageSize: 2 });
  for (const state of ['pending', 'failure', 'failure']) person.postStatus(pullRequest, state);
  expect(await failed()).toEqual([]);
  person.postStatus(pullRequest, 'pending');
  person.postStatus(pullRequest, 'error', { description: 'Build 2 broke' });
  expect((await news()).failedChecks).toEqual([{ name: 'jenkins', summary: 'Build 2 broke' }]);
  person.postStatus(pullRequest, 'success');
  expect(await failed()).toEqual([]);
});

test('a failed workflow is run again once, even if the reply is lost, and only with the permission', async () => {
  const { github, forge, connect, person, pullRequest, failed, count } = await setUpReview();
  person.runCheck(pullRequest);
  await failed();
  github.settings.permissions.actions = 'write';
  await connect({ readOnly: true }).news([pullRequest.id], signal);
  expect(count('rerun')).toBe(0);

  await forge.verify();
  github.faults.loseReply('rerun');
  expect([await failed(), await failed()]).toEqual([[], []]);
  person.runCheck(pullRequest, { conclusion: 'SUCCESS' });
  person.runCheck(pullRequest, { name: 'deploy' });
  expect(await failed()).toEqual([]);
  expect(count('rerun')).toBe(1);
});

test("CI on a person's own commit is not run again", async () => {
  const { github, forge, person, pullRequest, branch, failed, count } = await setUpReview();
  github.settings.permissions.actions = 'write';
  await forge.verify();
  person.push(branch, { 'note.txt': 'mine' });
  person.runCheck(pullRequest);
  expect([await failed(), count('rerun')]).toEqual([[], 0]);
});

test.for([false, true])(
  'without permission to read CI, the rest of the news still comes (token: %s)',
  async (token) => {
    const { person, pullRequest, news } = await setUpReview(
      {},
      { token, permissions: { contents: 'write', pull_requests: 'write' } },
    );
    person.runCheck(pullRequest);
    person.runCheck(pullRequest);
    person.review(pullRequest, 'Nearly.');
    expect(await news()).toMatchObject({ failedChecks: [], changeRequests: [{ text: 'Nearly.' }] });
  },
);

test('pull requests are read twenty at a time, in smaller batches if that is too slow, and a bad id loses no other', async () => {
  const { github, forge, pullRequest, count } = await setUpReview();
  github.person.close(pullRequest);
  for (let number = 2; number <= 24; number++) github.pullRequests.push({ ...pullRequest, id: `PR_${number}` });
  const ids = github.pullRequests.map(({ id }) => id);
  const read = async () => (await forge.news(['PR_gone', ...ids], signal)).map(({ id }) => id);
  const before = count('query');
  expect(await read()).toEqual(ids);
  expect(count('query') - before).toBe(2);
  github.settings.batchMax = 6;
  expect(await read()).toEqual(ids);
  github.settings.choking = ['PR_7'];
  expect(await read()).toEqual(ids.filter((id) => id !== 'PR_7'));
});

test('CI that cannot be read costs no other news, but GitHub being down is an outage', async () => {
  const { github, person, pullRequest, news, failure } = await setUpReview();
  person.postStatus(pullRequest, 'failure');
  person.review(pullRequest, 'Nearly.');
  github.faults.reply('rest', { status: 422, json: { message: 'No commit found for SHA' } });
  expect(await news()).toMatchObject({ failedChecks: [], changeRequests: [{ text: 'Nearly.' }] });
  for (const _ of [1, 2]) github.faults.reply('query', { status: 502, body: '' });
  expect((await failure(news())).detail.kind).toBe('outage');
});

test('open pull requests are listed with all of their files, and ours are known', async () => {
  const { github, forge, person, pullRequest, branch } = await setUpReview({}, { pageSize: 1 });
  github.git('branch', 'theirs', 'main');
  person.push('theirs', { 'a.js': 'a', 'cart.js': 'b' });
  person.close(person.open('theirs'));
  const theirs = person.open('theirs');
  const huge = person.open('theirs', { hidesFiles: true });
  const choking = person.open('theirs');
  github.settings.choking = [choking.id];
  const other = { title: 'By hand', branch: 'theirs', ours: false, marker: null };
  expect(await forge.openPullRequests(signal)).toEqual([
    { ...other, url: choking.url, files: [] },
    { ...other, url: huge.url, files: [] },
    { ...other, url: theirs.url, files: ['a.js', 'cart.js'] },
    { url: pullRequest.url, title: 'Apply the coupon', branch, files: ['cart.js'], ours: true, marker: 'cart/1/10' },
  ]);

  github.settings.diffs = 0;
  person.push(branch, { 'cart.js': 'theirs' });
  await forge.openPullRequests(signal);
  expect(github.settings.diffs).toBe(1);
});

test("in a public repository a stranger's comment is no news, and a pull request from a fork is marked", async () => {
  const { forge, person, pullRequest, branch, news } = await setUpReview({}, { isPrivate: false, users: ['ann'] });
  person.comment(pullRequest, 'Why?');
  person.comment(pullRequest, 'STRANGER', 'sam');
  person.comment(pullRequest, 'STRANGER', null);
  person.review(pullRequest, 'STRANGER', { login: 'sam', canPush: false, inline: [{ path: 'a', body: 'STRANGER' }] });
  expect(await news()).toMatchObject({ comments: [{ text: 'Why?' }], changeRequests: [] });
  person.open(branch, { isCrossRepository: true });
  expect((await forge.openPullRequests(signal)).map(({ isFromOutside }) => isFromOutside)).toEqual([true, undefined]);
});
