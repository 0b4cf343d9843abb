import { expect, test } from 'vitest';
import { MustWait } from '../../../actors/runtime/failures.ts';
import { provenTicket } from './proven-ticket.ts';

const elsewhere = { 'menu.js': 'close();\n' };

test('on an unmoved base nothing is proven again, and the branch gets a name that is free', async () => {
  const { checkout, answer, run } = await provenTicket();
  answer('confirm', 'NOT_REPRODUCED');
  checkout.git('branch', 'issue-fixer/cart');
  expect(await run('commit')).toMatchObject({ verdict: 'COMMITTED', found: { branch: 'issue-fixer/cart-2' } });
});

test('on a base that has moved, the proof is of the rebased tree', async () => {
  const { checkout, context, run } = await provenTicket();
  const base = checkout.commit(elsewhere);
  expect((await run('commit')).verdict).toBe('COMMITTED');
  checkout.commit({ 'cart.js': 'total = 1;\n' });
  expect(context.proof).toMatchObject({ base, tree: checkout.head('HEAD^{tree}') });
});

test.each([
  ['CONFLICT', { 'cart.js': 'total = 3;\n' }, ['validate', 'FIXED']],
  ['ALREADY_FIXED', elsewhere, ['confirm', 'NOT_REPRODUCED', { passesOnBase: true }]],
  ['SPEC_OUTDATED', elsewhere, ['confirm', 'NOT_REPRODUCED']],
  ['NOT_FIXED', elsewhere, ['validate', 'NOT_FIXED']],
])('a moved base can lead to %s, which names no branch', async (verdict, change, answered) => {
  const { checkout, context, answer, run } = await provenTicket();
  checkout.commit(change);
  answer(...answered);
  expect([(await run('commit')).verdict, context.branch]).toEqual([verdict, null]);
});

test('a rebase that is broken off leaves the proven fix as it was, so that the next run can start from it', async () => {
  const { checkout, context, prover, answer, run } = await provenTicket();
  const { artifacts } = context;
  checkout.commit(elsewhere);
  prover.validate = () => Promise.reject(new Error('The browser is gone.'));
  await expect(run('commit')).rejects.toThrow('The browser is gone.');
  expect(context.artifacts).toBe(artifacts);

  answer('validate', 'FIXED');
  expect((await run('commit')).verdict).toBe('COMMITTED');
});

test('timeouts that the base had too fail the attempt, and give no verdict on the fix', async () => {
  const { checkout, answer, run } = await provenTicket();
  checkout.commit(elsewhere);
  answer('validate', 'BLOCKED', { isMachineBusy: true });
  await expect(run('commit')).rejects.toMatchObject({ detail: { kind: 'retryable' } });
});

test('a fix that has been pushed already is not rebased into a second one', async () => {
  const { checkout, context, run } = await provenTicket();
  await run('commit');
  await run('publish');
  // The worker died before the publication was recorded.
  context.publication = null;
  checkout.commit(elsewhere);
  await run('commit');
  expect(context).toMatchObject({ base: checkout.first, branch: 'issue-fixer/cart' });
});

test('a deleted base branch parks its own environment', async () => {
  const { checkout, run } = await provenTicket();
  checkout.git('branch', '--move', 'main', 'trunk');
  const error = await run('commit').catch((thrown) => thrown);
  expect(error).toBeInstanceOf(MustWait);
  expect(error).toMatchObject({ key: 'app:shop', message: expect.stringContaining('no branch "main"') });
});
