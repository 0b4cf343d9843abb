import { expect, test } from 'vitest';
import { readStandingSpecs, withStandingSpecs } from '../../../actors/ticket/challenge-specs.ts';
import { ArtifactTree } from '../../../events/artifact-tree.ts';
import { jsonFile } from '../../../lib/files.ts';
import { memoryArtifacts } from '../../simulation/memory.ts';

test('every spec that caught an earlier fix is run once, and no new spec can take its place', async () => {
  const artifacts = await ArtifactTree.open(memoryArtifacts(), 'file:cart', null);
  const rounds = [
    {
      'menu.spec.ts': 'regressed',
      'total.spec.ts': 'incomplete',
      'fine.spec.ts': 'held',
      'odd.spec.ts': 'inconclusive',
    },
    { 'menu.spec.ts': 'held', 'total.spec.ts': 'fixed', 'pay.spec.ts': 'regressed' },
  ];
  for (const [index, outcomes] of rounds.entries()) {
    await artifacts.add(`rounds/${index + 1}/challenge`, {
      ...Object.fromEntries(Object.keys(outcomes).map((name) => [name, Buffer.from(`old ${name}`)])),
      'runs.json': jsonFile(Object.entries(outcomes).map(([name, outcome]) => ({ name, outcome, reason: '' }))),
    });
  }
  const written = { 'menu.spec.ts': Buffer.from('weaker'), 'copy.spec.ts': Buffer.from('old pay.spec.ts') };

  const { specs, ...names } = withStandingSpecs(written, [], await readStandingSpecs(artifacts));

  expect(Object.entries(specs).map(([name, bytes]) => `${name}: ${bytes}`)).toEqual([
    'menu.spec.ts: weaker',
    'copy.spec.ts: old pay.spec.ts',
    'earlier-menu.spec.ts: old menu.spec.ts',
    'total.spec.ts: old total.spec.ts',
  ]);
  expect(names).toEqual({
    standing: ['earlier-menu.spec.ts', 'total.spec.ts', 'copy.spec.ts'],
    sameCause: ['total.spec.ts'],
  });
});
