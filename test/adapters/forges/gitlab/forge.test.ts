import { inspect } from 'node:util';
import { expect, test } from 'vitest';
import { UsageError } from '../../../../lib/errors.ts';
import { members, setUp, signal } from '../members.ts';

const member = members.find(({ name }) => name === 'GitLab');

async function setUpReview() {
  const parts = await setUp(member);
  const publication = await parts.publish();
  parts.host.hub.pageSize = 2;
  const { person } = parts.host;
  return { ...parts, person, request: parts.host.find(publication), news: () => parts.news(publication) };
}

test('a draft says so in a title that fits, and only a private project is not public', async () => {
  const { host, forge, publish } = await setUp(member);
  expect(host.find(await publish({ draft: true, title: 'x'.repeat(300) })).title).toMatch(/^Draft: x+…$/);
  expect(await forge.isPublic(signal)).toBe(false);
  host.hub.visibility = 'internal';
  expect(await forge.isPublic(signal)).toBe(true);
});

test('verify names the remedy, and writes nothing', async () => {
  const { host, open, forge } = await setUp(member);
  const verify = async (settings) => (await open('ours', { settings })).forge.verify();
  await expect(verify({ reviewers: ['nobody'] })).rejects.toThrow(/no user nobody\. Correct forge\.reviewers/);
  host.hub.members.pat = 20;
  await expect(forge.verify()).rejects.toThrow('Give it the role Developer');
  host.hub.scopes = ['read_api'];
  await expect(forge.verify()).rejects.toThrow(new UsageError('ISSUE_FIXER_GITLAB_TOKEN lacks the scope "api".'));
  await (await open('ours', { readOnly: true })).forge.verify();
  await expect(open('ours', { env: { GITLAB_TOKEN: 'made-up' } })).rejects.toThrow('Set ISSUE_FIXER_GITLAB_TOKEN');
  expect(new Set(host.requests)).toEqual(new Set(['read', 'fetch']));
});

test('each failure has its kind, and none holds the token', async () => {
  const { host, forge } = await setUp(member);
  const kindOf = async (call) => {
    const error = await call.catch((thrown) => thrown);
    expect(host.secrets().filter((secret) => inspect(error).includes(secret))).toEqual([]);
    return error.detail.kind;
  };
  const kinds = [];
  for (const reply of [
    { status: 429, headers: { 'retry-after': '30' }, body: 'Retry later' },
    { status: 502, json: { message: `You sent ${host.secrets()}` } },
    { headers: { 'content-type': 'text/html' }, body: '<html>Sign in to the network</html>' },
    { status: 302, headers: { location: `${host.options.url}/elsewhere` }, body: '' },
    { status: 404, json: { message: '404 Project Not Found' } },
  ]) {
    host.faults.reply('read', reply);
    kinds.push(await kindOf(forge.defaultBranch()));
  }
  host.hub.isRevoked = true;
  kinds.push(await kindOf(forge.news(['42!1'], signal)), await kindOf(forge.fetch('main', signal)));
  expect(kinds).toEqual(['limit', 'outage', 'outage', 'fatal', 'fatal', 'fatal', 'fatal']);
  expect(host.requests).not.toContain('unknown');
});

test('a second request for changes is a new one, and holds no internal note or resolved thread', async () => {
  const { person, request, news } = await setUpReview();
  person.review(request, 'First.');
  const [first] = (await news()).changeRequests;
  person.comment(request, 'Round it.', 'ann', { position: { new_path: 'cart.js', new_line: 1 } });
  person.comment(request, 'Settled.', 'ann', { resolved: true });
  person.comment(request, 'The customer is Fern Ltd.', 'ann', { internal: true });
  expect((await news()).changeRequests[0].id).toBe(first.id);
  person.review(request, 'Second.');
  const latest = await news();
  expect(latest.changeRequests).toMatchObject([{ text: 'cart.js:1: Round it.\n\nSecond.' }]);
  expect(latest.changeRequests[0].id).not.toBe(first.id);
  expect(JSON.stringify(latest)).not.toContain('Fern');
});

test('a failed job is run again once, even if the reply is lost, and then told by its log', async () => {
  const { host, person, request, news, commitOn } = await setUpReview();
  person.runJob(request, { name: 'optional', allow_failure: true });
  person.runJob(request, { log: '\x1b[31mExpected 9\x1b[0m' });
  host.faults.loseReply('rerun');
  expect([(await news()).failedChecks, (await news()).failedChecks]).toEqual([[], []]);
  expect(host.requests.filter((name) => name === 'rerun')).toHaveLength(1);
  host.hub.jobs.at(-1).status = 'failed';
  expect((await news()).failedChecks).toEqual([{ name: 'test', summary: expect.stringContaining('\nExpected 9\n') }]);

  // Until the new head has a pipeline, GitLab shows the old one.
  request.pipelineSha = request.sha;
  commitOn(request.branch, { 'note.txt': 'mine' });
  expect((await news()).failedChecks).toEqual([]);
});

test("a merge of the base is no edit, and a fork's or a broken merge request harms no other", async () => {
  const { store, forge, person, request, publish, commitOn } = await setUpReview();
  commitOn('main', { 'other.js': 'other' });
  store.onBranch(request.branch, (git) => git('merge', '--no-edit', 'main'));
  person.open(request.branch, { isFromFork: true, isBroken: true });
  expect(await forge.news(['42!2', '42!1'], signal)).toMatchObject([{ id: '42!1', foreignCommits: [] }]);
  expect((await forge.openPullRequests(signal)).map(({ files }) => files)).toEqual([[], ['cart.js']]);
  expect((await publish()).pullRequest.id).toBe('42!1');
});

test("in a public project a stranger's comment is no news, and a merge request from a fork is marked", async () => {
  const { host, forge, person, request, news } = await setUpReview();
  host.hub.visibility = 'public';
  person.comment(request, 'Why?');
  person.comment(request, 'STRANGER', 'eve');
  expect((await news()).comments).toMatchObject([{ text: 'Why?' }]);
  person.open(request.branch, { isFromFork: true });
  expect((await forge.openPullRequests(signal)).map(({ isFromOutside }) => isFromOutside)).toEqual([true, undefined]);
});
