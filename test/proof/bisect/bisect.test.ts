import { createServer } from 'node:http';
import { expect, test } from 'vitest';
import { proofLimits } from '../../../proof/limits.ts';
import { listening } from '../../apps/sandbox/support.ts';
import { lowerLimits } from '../../support/lower-limits.ts';
import { makeProver, shop, shortenSeries, specOf } from '../support.ts';

/** A history that `write` makes on top of `first`, and a bisect of it for a spec that fails at its end. */
async function bisectOf(first, write, { spec = specOf(), setup = undefined } = {}) {
  const { prover, runContext, user, commit, slot, slotPool, repository } = await makeProver(first, {}, { setup });
  const written = write(user);
  const base = await commit({ 'CHANGELOG.md': 'Newest.' });
  await slot.setBase(base);
  const request = { ...runContext, base, repository, spec: Buffer.from(spec), flaky: false };
  const { verdict, record: confirmation } = await prover.confirm(request);
  expect(verdict).toBe('REPRODUCED');
  const run = (more = {}) => prover.bisect({ ...request, confirmation, slot: slotPool.spareSlot(0), ...more });
  return { written, confirmation, run, app: runContext.app };
}

test('the commit is found on a merged branch, past commits that do not start, lack the feature or fail in another way', async () => {
  shortenSeries(2);
  const spec = specOf({ before: "await page.goto('/'); await page.getByRole('button', { name: 'Pay' }).click();" });
  const { written, run } = await bisectOf(
    { 'index.html': '<h1>Coming soon</h1>' },
    (user) => {
      user.commit(shop(90));
      user.git('checkout', '--quiet', '-b', 'coupons');
      user.commit({ 'b.txt': 'On the branch.' });
      const culprit = user.commit(shop(100), 'Drop the coupon\n\nIt was in the way.');
      user.git('checkout', '--quiet', 'main');
      user.git('merge', '--quiet', '--no-ff', '--no-edit', 'coupons');
      user.commit(shop(0));
      user.commit(shop(100));
      user.commit({ 'a.txt': 'Unrelated.' });
      user.commit({ 'serve.mjs': 'process.exit(1);' });
      user.git('revert', '--no-edit', 'HEAD');
      return culprit;
    },
    { spec },
  );

  const { outcome, commit, runs } = await run();

  expect({ outcome, commit }, JSON.stringify(runs)).toMatchObject({
    outcome: 'found',
    commit: { hash: written, subject: 'Drop the coupon' },
  });
  expect(runs.filter((each) => each.outcome === 'skipped').map(({ detail }) => detail)).toEqual([
    expect.stringContaining('exited with status 1'),
    expect.stringContaining('failed outside the last step'),
    expect.stringContaining('fails in another way'),
  ]);
  const outcomesOn = (hash: string) => runs.filter((each) => each.commit === hash).map((each) => each.outcome);
  expect([outcomesOn(commit.hash), outcomesOn(commit.parent)]).toEqual([
    ['bad', 'bad'],
    ['good', 'good'],
  ]);
});

test('old commits are installed without the secret and within a budget, and no commit is guessed at', async () => {
  shortenSeries();
  lowerLimits(proofLimits, { bisectInstallsMax: 1 });
  // With the secret, the old commits would not install.
  const setup = { command: 'grep -q new lock || [ -z "$TOKEN" ]', secrets: { TOKEN: 'hunter2' } };
  const { run, confirmation } = await bisectOf(
    { ...shop(90), lock: 'old' },
    (user) => [user.commit(shop(100)), user.commit({ lock: 'older' }), user.commit({ lock: 'new' })],
    { setup },
  );

  const { outcome, commit, runs } = await run();

  expect({ outcome, commit }).toEqual({ outcome: 'none', commit: null });
  expect(runs.map((each) => each.outcome)).toEqual(['bad', 'skipped', 'skipped']);
  expect(runs[1].detail).toContain('needs an install');

  const comesAndGoes = { ...confirmation, intermittent: true };
  expect(await run({ confirmation: comesAndGoes })).toMatchObject({ outcome: 'none', runs: [] });
  expect(await run({ signal: AbortSignal.abort() })).toMatchObject({ outcome: 'unfinished', commit: null });
});

test('a commit is not named for one lucky pass of its parent', async () => {
  shortenSeries(2);
  let asked = 0;
  const host = `localhost:${await listening(createServer((_, response) => response.end(asked++ === 0 ? '90' : '100')))}`;
  const serve = `node -e 'fetch("http://${host}").then((answer) => answer.text()).then((total) => fs.writeFileSync("index.html", fs.readFileSync("index.html", "utf8").replace("LUCK", total)))'`;
  const { run, app } = await bisectOf(shop('LUCK'), (user) => user.commit(shop(100)));

  const { reason, commit } = await run({ app: { ...app, hosts: [host], serve: `${serve} && ${app.serve}` } });

  expect({ reason, commit }).toEqual({ reason: 'Repeated runs on one commit disagreed.', commit: null });
});
