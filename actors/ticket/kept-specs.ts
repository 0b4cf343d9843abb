import { posix } from 'node:path';
import { branchName } from '../../adapters/forges/branch-name.ts';
import { proofRecordSchema } from '../../proof/record.ts';
import { moveSpec } from '../../proof/suite/keep.ts';
import { keptSpecPaths } from './challenge-specs.ts';
import { known, type PhaseDeps, type TicketJob } from './deps.ts';
import { frozenSpec } from './proving.ts';
import { targetOf } from './run-context.ts';

/** The proven tree, plus its specs where the repository keeps specs. It never replaces a file of the base. */
export async function treeWithSpecs(deps: PhaseDeps, job: TicketJob, baseFiles: string[]) {
  const { context, artifacts } = job;
  const tree = known(context.proof, 'proof').tree;
  if (context.spec === null) return { tree, specPath: null };
  const { suite } = proofRecordSchema.parse(await artifacts.result('validate'));
  const folder = deps.settings.rules.specs ?? (targetOf(deps, job).suite?.config && suite?.testFolder);
  if (!folder) return { tree, specPath: null };

  const suffix = suite?.suffix ?? '.spec.ts';
  const name = posix.join(folder, branchName(context.ticket.key).replaceAll('/', '-'));
  let stem = name;
  for (let number = 2; baseFiles.includes(stem + suffix); number++) stem = `${name}-${number}`;
  const specPath = stem + suffix;
  // In a follow-up the spec is already there, and people may have edited it.
  if (context.publication) return { tree, specPath };

  const add = (to: string, path: string, spec: Buffer) =>
    deps.repository.addFile(to, path, suite ? moveSpec(spec, suite, folder) : spec);
  let withSpecs = await add(tree, specPath, await frozenSpec(job));
  for (const [from, spec] of Object.entries(await artifacts.files(keptSpecPaths(artifacts)))) {
    const path = `${stem}-${branchName(posix.basename(from, '.spec.ts'))}${suffix}`;
    if (!baseFiles.includes(path)) withSpecs = await add(withSpecs, path, spec);
  }
  return { tree: withSpecs, specPath };
}
