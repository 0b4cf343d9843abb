import { Trouble } from '../../adapters/errors.ts';
import { known, type Premises, type Subject } from './kit.ts';
import { ensureCommit } from './stage.ts';

/** A fixed date makes every worker rebuild the same commit from the same patch. */
export const commitTree = ({ repository, settings }: Premises, tree: string, parent: string) =>
  repository.commit({ tree, parent, message: 'Candidate fix', author: { ...settings.rules.author, at: 0 } });

export async function applyPatch({ repository }: Premises, commit: string, patch: Buffer) {
  const tree = await repository.apply(commit, patch);
  if (!tree)
    throw new Trouble({ kind: 'retryable' }, 'The changes to the working directory could not be read as a patch.');
  return tree;
}

/** Rebuilds the candidate from the base and the stored patch, so that it needs nothing from the slot that made it. */
export async function candidateOf(kit: Premises, { context, dossier }: Subject) {
  const base = known(context.base, 'base');
  const tree = await applyPatch(kit, base, await dossier.require('fix/candidate.patch'));
  if (tree !== context.candidate)
    throw new Trouble({ kind: 'permanent' }, 'The stored patch no longer gives the candidate.');
  return commitTree(kit, tree, base);
}

/** What a fix builds on: the base or, in a follow-up, the pull request's head with whatever people have added. */
export async function foundationOf(kit: Premises, job: Subject) {
  const { publication, base } = job.context;
  if (!publication) return known(base, 'base');
  await ensureCommit(kit, publication.head, () => kit.forge.fetch(publication.branch, job.signal));
  return publication.head;
}
