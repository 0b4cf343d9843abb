import { expect, onTestFinished, test } from 'vitest';
import { openRepository } from '../../../lib/git/open.ts';
import { proofLimits } from '../../../proof/limits.ts';
import { commitWithout, listParts } from '../../../proof/reach/parts.ts';
import { makeRepository } from '../../support/git.ts';
import { lowerLimits } from '../../support/lower-limits.ts';

const latin1 = (text: string) => Buffer.from(text, 'latin1');

test('a fix is split into runs of lines and whole files, and taking one away leaves every other byte', async () => {
  const user = makeRepository({ 'cart.js': latin1('é\r\nb\r\nc\r\nd\r\ne'), 'old.js': 'old', 'logo.png': '\0a' });
  onTestFinished(user.remove);
  user.commit({
    ...{ 'cart.js': latin1('é\r\nB\r\nB2\r\nc\r\ne'), 'old.js': null, 'new.js': 'new', 'logo.png': '\0b' },
    'cart.test.js': 'test()',
  });
  const repository = await openRepository(user.beside('git'));
  const [base, candidate] = [
    user.first,
    await repository.fetch({ url: user.folder }, 'main', new AbortController().signal),
  ];

  const parts = await listParts(repository, base, candidate);

  const without = async (part) => {
    const commit = await commitWithout(repository, base, candidate, part);
    expect((await repository.changes(candidate, commit)).map(({ path }) => path)).toEqual([part.path]);
    return [part.path, part.lines, part.isTest, (await repository.readFile(commit, part.path))?.toString('latin1')];
  };
  expect(await Promise.all(parts.map(without))).toEqual([
    ['cart.js', '2-3', false, 'é\r\nb\r\nc\r\ne'],
    ['cart.js', '5', false, 'é\r\nB\r\nB2\r\nc\r\nd\r\ne'],
    ['cart.test.js', null, true, undefined],
    ['logo.png', null, false, '\0a'],
    ['new.js', null, false, undefined],
    ['old.js', null, false, 'old'],
  ]);

  lowerLimits(proofLimits, { reachPartsMax: 4 });
  expect((await listParts(repository, base, candidate)).filter(({ path }) => path === 'cart.js')).toMatchObject([
    { lines: null },
  ]);
});
