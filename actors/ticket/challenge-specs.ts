import { z } from 'zod';
import type { ArtifactTree } from '../../events/artifact-tree.ts';
import type { Files } from '../../lib/files.ts';
import { challengeOutcomes } from '../../proof/judge/challenge.ts';
import type { ChallengeResult, ChallengeSpecs } from '../../proof/prover.ts';

const runsSchema: z.ZodType<ChallengeResult[]> = z.array(
  z.object({ name: z.string(), outcome: z.enum(challengeOutcomes), reason: z.string() }),
);

/** How each challenge spec fared, in this round or in the one that `folder` holds. */
export const readChallengeRuns = async (artifacts: ArtifactTree, folder = 'challenge') =>
  runsSchema.parse(JSON.parse(String((await artifacts.read(`${folder}/runs.json`)) ?? '[]')));

interface StandingSpec {
  name: string;
  bytes: Buffer;
  isSameCause: boolean;
}

/** The specs of earlier rounds that have caught something, and so are run against every later fix. */
export async function readStandingSpecs(artifacts: ArtifactTree) {
  const folders = artifacts
    .paths('rounds')
    .flatMap((path) => /^(rounds\/\d+\/challenge)\/runs\.json$/.exec(path)?.[1] ?? []);
  const specs: StandingSpec[] = [];
  for (const folder of folders) {
    for (const { name, outcome } of await readChallengeRuns(artifacts, folder)) {
      if (outcome === 'held' || outcome === 'inconclusive') continue;
      const bytes = await artifacts.require(`${folder}/${name}`);
      if (!specs.some((spec) => spec.bytes.equals(bytes)))
        specs.push({ name, bytes, isSameCause: outcome !== 'regressed' });
    }
  }
  return specs;
}

/** This round's specs and the standing ones, each once. A new spec cannot replace a standing one by taking its name. */
export function withStandingSpecs(written: Files, sameCause: string[], standing: StandingSpec[]) {
  const all: Required<ChallengeSpecs> = { specs: { ...written }, sameCause: [...sameCause], standing: [] };
  for (const spec of standing) {
    const isTaken = (name: string) => all.specs[name]?.equals(spec.bytes) === false;
    let name = Object.keys(written).find((each) => !isTaken(each)) ?? spec.name;
    while (isTaken(name)) name = `earlier-${name}`;
    all.specs[name] = spec.bytes;
    all.standing.push(name);
    if (spec.isSameCause) all.sameCause.push(name);
  }
  return all;
}

const keptFolder = 'challenge/kept';

/** Sets aside the specs that pass only with the fix, which are published with the ticket's own. */
export async function keepFixedSpecs(artifacts: ArtifactTree) {
  for (const { name, outcome } of await readChallengeRuns(artifacts))
    if (outcome === 'fixed') artifacts.copy(`challenge/${name}`, `${keptFolder}/${name}`);
}

export const keptSpecPaths = (artifacts: ArtifactTree) => artifacts.paths(keptFolder);
