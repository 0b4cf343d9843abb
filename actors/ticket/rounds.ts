import type { ArtifactTree } from '../../events/artifact-tree.ts';
import { phasesIn } from '../../machines/ticket/phases.ts';
import type { Folder } from './define-phase.ts';
import type { TicketJob } from './deps.ts';

const phasesOfRound = [...phasesIn('Fix'), ...phasesIn('Prove'), 'reach', 'commit', 'publish'] satisfies Folder[];

const reasonPaths = (artifacts: ArtifactTree) => artifacts.paths('rounds').filter((path) => path.endsWith('/why.md'));

/** Why each earlier round was not the last, oldest first. */
export const readEarlierRounds = async (artifacts: ArtifactTree) =>
  Object.values(await artifacts.files(reasonPaths(artifacts))).map(String);

/** Moves the last round's plan, patch and runs to `rounds/N/`, where later rounds read them as tried. */
export async function archiveRound({ artifacts }: Pick<TicketJob, 'artifacts'>, why: string) {
  if (artifacts.paths('fix').length === 0) return;
  const folder = `rounds/${reasonPaths(artifacts).length + 1}`;
  for (const phase of phasesOfRound) artifacts.move(phase, `${folder}/${phase}`);
  await artifacts.add(folder, { 'why.md': Buffer.from(`${why}\n`) });
}
