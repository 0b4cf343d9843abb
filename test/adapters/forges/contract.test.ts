import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { readReviews } from '../../../actors/leader/reviews.ts';
import { worldWith } from '../../simulation/story.ts';
import { members, setUp, signal } from './members.ts';

const branch = 'issue-fixer/cart';
const another = { 'cart.js': 'another fix\n' };
const outage = { kind: 'outage', service: 'forge' };

describe.for(members)('$name', (member) => {
  test('a fix is published once, also when it is repeated later or a person has built on it', async () => {
    const { host, store, forge, proposal, publish, commitOn } = await setUp(member);
    await forge.verify();
    expect(await forge.defaultBranch()).toBe('main');
    const first = await publish();
    expect(first).toMatchObject({ branch, head: (await proposal()).commit });
    const theirs = commitOn(branch, { 'note.txt': 'mine' });
    expect(await publish({ at: 1_800_000_000_000 })).toEqual(first);
    expect([store.branches(), store.head(branch)]).toEqual([[branch, 'main'], theirs]);
    expect(host.pullRequests?.length ?? 1).toBe(1);
  });

  test('what another state folder, or an older copy of our log, has published is neither adopted nor changed', async () => {
    const { host, store, publish, open } = await setUp(member);
    const first = await publish();
    host.person?.approve(host.find(first));
    const before = JSON.stringify(host.pullRequests?.[0]);

    const other = await open('other');
    await other.forge.deleteUnpublished(branch, 'cart/1/10', signal);
    const sameMarker = await other.publish({ files: another, description: 'Another.' });
    const sameTree = await other.publish({ marker: 'cart/1/1' });
    expect([sameMarker.branch, sameTree.branch]).toEqual([`${branch}-2`, `${branch}-3`]);
    expect(await other.publish({ files: another, description: 'Another.' })).toEqual(sameMarker);
    expect([store.head(branch), JSON.stringify(host.pullRequests?.[0])]).toEqual([first.head, before]);
    expect(host.pullRequests?.length ?? 3).toBe(3);
  });

  test('two state folders that race for a name are both published', async () => {
    const { store, publish, open } = await setUp(member);
    const other = await open('other');
    const both = await Promise.all([publish(), other.publish({ marker: 'other', files: another })]);
    expect(both.map((one) => one.branch).sort()).toEqual([branch, `${branch}-2`]);
    expect(both.map((one) => store.head(one.branch))).toEqual(both.map(({ head }) => head));
  });

  test('a fix is open until it is merged or dropped, and an id that is unknown loses no other', async () => {
    const { host, forge, publish, news, commitOn } = await setUp(member);
    const [one, two] = [await publish(), await publish({ marker: 'two', branch: 'two', files: { 'b.js': 'b' } })];
    expect(await news(one)).toMatchObject({ state: 'open', head: one.head, foreignCommits: [], mergeCommit: null });
    const theirs = commitOn('two', { 'b.js': 'mine' });
    expect(await news(two)).toMatchObject({ state: 'open', head: theirs, foreignCommits: [theirs] });

    const mergeCommit = host.merge(one);
    host.close(two);
    const ids = [one, two].map(({ pullRequest, branchId }) => pullRequest?.id ?? branchId);
    expect(
      await forge.news(['unknown', ids[0].replace(/[\da-f]+$/, (end) => '9'.repeat(end.length)), ...ids], signal),
    ).toMatchObject([
      { id: ids[0], state: 'merged', mergeCommit, foreignCommits: [] },
      { id: ids[1], state: 'closed', mergeCommit: null },
    ]);
  });

  test("people's edit is known by its files, although they merged it and deleted its branch between two polls", async () => {
    const { host, forge, repository, base, publish, commitOn } = await setUp(member);
    const publication = await publish({ files: { 'cart.js': 'fixed\n', 'old.js': 'changed\n' } });
    const id = publication.pullRequest?.id ?? publication.branchId;
    const { runtime, log } = await worldWith({ tickets: [{}] }).play();
    const pushed = { ticket: 'jira:WEB-1', url: '', baseBranch: 'main', base, head: publication.head, files: [] };
    await runtime.send('outcome', id, { type: 'pushed', ...pushed });
    commitOn(branch, { 'cart.js': 'fixed better\n' });
    host.merge(publication);

    await readReviews({ runtime, forge, repository, trackerFor: () => ({ look: async () => null }) }, [id], signal);

    const edited = log.entries.find(({ type }) => type === 'edited');
    // Without a pull request, a squash that drops our message leaves nothing to know the fix by.
    expect(edited?.data.files).toEqual(member.hasPullRequests ? ['cart.js'] : undefined);
    expect(await forge.fetch('9'.repeat(40), signal)).toBeNull();
  });

  test('a fix that waits is listed with its marker, until it is merged', async () => {
    const { host, forge, publish } = await setUp(member);
    const first = await publish();
    await publish({ marker: 'two', branch: 'two', files: { 'b.js': 'b' } });
    const touching = async (file) => [
      ...(await forge.openPullRequests(signal)).filter(({ files }) => files.includes(file)),
      ...((await forge.openBranches?.('main', [file], signal)) ?? []),
    ];
    expect(await touching('cart.js')).toMatchObject([{ branch, title: 'Apply the coupon', marker: 'cart/1/10' }]);
    host.merge(first);
    expect(await touching('cart.js')).toEqual([]);
  });

  // A stop before one write leaves what a stop after the write before it does.
  test.for(['a lost reply to', 'a stop after'].flatMap((accident) => member.writes.map((name) => [accident, name])))(
    'there is one of everything despite %s %s',
    async ([accident, name]) => {
      const { host, store, open } = await setUp(member);
      const stop = new AbortController();
      if (accident === 'a lost reply to') host.faults.loseReply(name);
      else host.faults.hangAt(name).then(() => stop.abort());
      async function run(until) {
        const { forge, publish } = await open();
        const publication = await publish({}, until);
        await forge.comment(publication.pullRequest?.id, 'cart/1/11', 'Proven again.', until);
        return publication;
      }

      await run(stop.signal).catch((error) => error === stop.signal.reason || expect(error.detail).toEqual(outage));
      expect(host.requests).toContain(name);
      const { head } = await run(signal);
      expect([store.branches(), store.git('rev-list', `main..${branch}`)]).toEqual([[branch, 'main'], head]);
      if (member.hasPullRequests)
        expect(host.pullRequests).toMatchObject([{ labels: ['bug'], reviewers: ['ann'], comments: [{}] }]);
    },
  );

  if (member.writes.includes('push')) {
    test('a push that times out is an outage, one that a rule declines is permanent, and a repeat succeeds', async () => {
      const { store, publish } = await setUp(member);
      const hook = join(store.gitDir, 'hooks/pre-receive');
      const refuse = (words) => writeFileSync(hook, `#!/bin/sh\necho "${words}" >&2\nexit 1\n`, { mode: 0o755 });
      refuse('Timed out validating the rules, please try again.');
      await expect(publish()).rejects.toMatchObject({ detail: outage });
      refuse('Commits must be signed.');
      await expect(publish()).rejects.toMatchObject({
        detail: { kind: 'permanent' },
        message: expect.stringContaining('must be signed'),
      });
      rmSync(hook);
      expect((await publish()).branch).toBe(branch);
    });
  }

  if (!member.hasPullRequests) return;

  const followUp = (onto, number = 1) => ({
    onto,
    marker: `cart/1/follow-up-${number}`,
    files: { 'cart.js': `better ${number}\n` },
    description: `Proof ${number + 1}.`,
  });

  test("a follow-up replaces our description but not a person's, and an older log undoes neither", async () => {
    const { host, store, forge, publish, commitOn } = await setUp(member);
    const pullRequest = host.find(await publish());
    const theirs = commitOn(branch, { 'note.txt': 'mine' });
    const { head } = await publish(followUp(await forge.fetch(branch, signal)));
    await publish();
    expect(store.git('rev-parse', branch, `${branch}^`)).toBe(`${head}\n${theirs}`);
    expect(pullRequest).toMatchObject({ body: expect.stringMatching(/-->\n\nProof 2\.$/), comments: [] });

    // With a token, this person is the account that we act as.
    const edited = `${pullRequest.body}\n\nMy own words.`;
    host.person.edit(pullRequest, edited, 'pat');
    await publish(followUp(head, 2));
    await publish(followUp(head, 2));
    expect(pullRequest).toMatchObject({ body: edited, comments: [{ body: expect.stringContaining('Proof 3.') }] });
  });

  test("a follow-up goes to no pull request but its own, and never over a person's push", async () => {
    const { host, store, publish, commitOn } = await setUp(member);
    const first = await publish();
    const next = { ...followUp(first.head), pullRequestId: first.pullRequest.id };
    const permanent = { detail: { kind: 'permanent' } };
    const theirs = commitOn(branch, { 'note.txt': 'mine' });
    await expect(publish(next)).rejects.toMatchObject(permanent);
    expect(store.head(branch)).toBe(theirs);

    store.git('update-ref', `refs/heads/${branch}`, first.head);
    host.close(first);
    host.person.open(branch);
    await expect(publish(next)).rejects.toMatchObject(permanent);
    expect(store.head(branch)).toBe(first.head);
  });

  test('a repeat finds its pull request after an amend or a merge, and pushes nothing', async () => {
    const { host, store, publish, commitOn } = await setUp(member);
    const first = await publish();
    const amended = commitOn(branch, { 'cart.js': 'theirs' }, ['--amend', '--no-edit']);
    expect(await publish()).toMatchObject({ branch, head: amended, pullRequest: first.pullRequest });
    host.merge(first);
    expect((await publish()).pullRequest).toEqual(first.pullRequest);
    expect(store.branches()).toEqual(['main']);
    expect((await publish({ files: another })).pullRequest).not.toEqual(first.pullRequest);
  });

  test('a branch that never got its pull request is withdrawn by its own marker alone', async () => {
    const { host, store, forge, publish } = await setUp(member);
    store.git('branch', branch, 'main');
    host.faults.reply('createPullRequest', { status: 503, body: '' });
    await expect(publish()).rejects.toMatchObject({ detail: outage });
    await forge.deleteUnpublished(branch, 'cart/1/1', signal);
    expect(store.branches()).toEqual([branch, `${branch}-2`, 'main']);
    await forge.deleteUnpublished(branch, 'cart/1/10', signal);
    expect(store.branches()).toEqual([branch, 'main']);
  });

  test("people's comments and requests are news, and ours are not", async () => {
    const { host, forge, publish, news } = await setUp(member);
    const first = await publish();
    await forge.comment(first.pullRequest.id, 'm', 'Ours.', signal);
    host.person.comment(host.find(first), 'Why?', 'pat');
    host.person.review(host.find(first), 'Nearly.');
    host.person.review(host.find(first), 'From a stranger', { login: 'eve', canPush: false });
    expect(await news(first)).toMatchObject({
      comments: [{ author: 'pat', text: 'Why?' }, { text: 'Nearly.' }, { author: 'eve' }],
      changeRequests: [{ author: 'ann', text: 'Nearly.' }],
    });
    host.person.approve(host.find(first));
    expect((await news(first)).changeRequests).toEqual([]);
  });
});
