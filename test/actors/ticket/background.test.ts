import { once } from 'node:events';
import { expect, test } from 'vitest';
import { awaitBisect } from '../../../actors/ticket/advice.ts';
import { ticketLimits } from '../../../actors/ticket/limits.ts';
import { ArtifactTree } from '../../../events/artifact-tree.ts';
import { hashOf } from '../../../events/artifacts.ts';
import { loggerInto } from '../../simulation/process.ts';
import { lowerLimits } from '../../support/lower-limits.ts';
import { provenTicket } from './proven-ticket.ts';

/** Ends `analyze`'s wait for a bisect that is not done. */
async function waitInVain({ deps, context }) {
  lowerLimits(ticketLimits, { bisectWaitMs: 1 });
  context.round = 1;
  const artifacts = await ArtifactTree.open(deps.artifactStore, 'file:cart', context.artifacts);
  await awaitBisect(deps, {
    context,
    artifacts,
    slot: 0,
    signal: new AbortController().signal,
    logger: loggerInto([]),
  });
  context.artifacts = await artifacts.save();
}

const foundIn = (hash: string) => ({
  ...{ outcome: 'found', reason: 'It was seen.', commit: { hash, parent: hash, subject: 'Fixes #1', author: 'Pat' } },
  runs: Array(3).fill({ commit: hash, outcome: 'good', detail: '' }),
});

test.each([
  [false, true],
  [true, false],
])(
  'a bisect that ends after its wait: with a spec that has proved flaky being %s, its commit is named: %s',
  async (flaky, isNamed) => {
    const ticket = await provenTicket();
    const { context, prover, run } = ticket;
    const ending = new AbortController();
    prover.bisect = () => once(ending.signal, 'abort').then(() => foundIn(context.base));
    await waitInVain(ticket);
    await run('commit');
    expect(context.introducedBy).toBeNull();

    ending.abort();
    context.flaky = flaky;
    await run('publish');

    expect(context.introducedBy).toBe(isNamed ? context.base : null);
    expect((await ticket.readArtifact('publish/description.md')).includes('Introduced by')).toBe(isNamed);
  },
);

test('publishing does not wait for a bisect, and says nothing of it', async () => {
  const ticket = await provenTicket();
  const unfinished = { outcome: 'unfinished', reason: 'Ended.', commit: null, runs: [] };
  ticket.prover.bisect = ({ signal }) => once(signal, 'abort').then(() => unfinished);
  await waitInVain(ticket);

  await ticket.run('commit');
  await ticket.run('publish');

  expect(await ticket.readArtifact('publish/description.md')).not.toMatch(/introduced|bisect/i);
  expect(JSON.parse(await ticket.readArtifact('bisect/result.json'))).toEqual(unfinished);
});

/** A ticket at `check`, whose one check ends with this status. It notes the order of what is run. */
async function checking(exitCode: number, besideChecksCoresMin: number) {
  lowerLimits(ticketLimits, { besideChecksCoresMin });
  const ticket = await provenTicket();
  const { deps, prover } = ticket;
  const [log, { validate }] = [[], prover];
  const slotNamed = (name: string) => ({
    async setBase() {},
    checkout: async (commit) => ({ commit, async dispose() {} }),
    run: async ({ commit }) => {
      if (commit !== ticket.context.base) log.push(`check in the ${name}`);
      return { exitCode: commit === ticket.context.base ? 0 : exitCode, output: '' };
    },
  });
  deps.settings.checks = ['npm test'];
  deps.slot = () => slotNamed('slot');
  Object.assign(deps.background().spareSlot, slotNamed('spare'));
  prover.withPriority = (work) => work();
  prover.validate = async ({ signal }) => {
    log.push('validation');
    if (exitCode !== 0) await once(signal, 'abort').then(() => log.push('aborted'));
    return validate();
  };
  return { ...ticket, log };
}

test.each([
  [1, ['validation', 'check in the spare']],
  [Infinity, ['check in the slot', 'validation']],
])('where %d cores are needed, the order is %j, and the fix is validated once', async (cores, order) => {
  const { run, log } = await checking(0, cores);
  expect([(await run('check')).verdict, (await run('validate')).verdict]).toEqual(['PASSED', 'FIXED']);
  expect(log).toEqual(order);
});

test('a validation beside checks that fail is ended, and never speaks for the next fix', async () => {
  const { run, log, context, deps } = await checking(1, 1);
  expect((await run('check')).verdict).toBe('FAILED');

  await deps.background().dropStale({ ...context, candidate: hashOf('another') });

  expect(log.at(-1)).toBe('aborted');
  expect(await deps.background().validation.take()).toBeUndefined();
});
