import { diffArrays } from 'diff';
import type { Change, Repository } from '../../lib/git/repository.ts';
import { mayHoldTests } from '../checks/suite-changes.ts';
import { proofLimits } from '../limits.ts';

/** A run of changed lines, or all that a fix does to one file. */
export interface Part {
  path: string;
  /** Such as `12-14`, in the fixed file. For lines that are only removed, the one that follows. Null for the whole file. */
  lines: string | null;
  isTest: boolean;
  /** The file with this part taken away. Without it, the file is as on the base. */
  without?: { content: Buffer; mode: string };
}

interface Hunk {
  /** The index of its first line in the fixed file. */
  start: number;
  added: number;
  removed: string[];
}

/** Latin-1 gives every byte back as it was, whatever the file's encoding. */
const linesOf = (content: Buffer) => content.toString('latin1').match(/[^\n]*\n|[^\n]+/g) ?? [];

function findHunks(before: string[], after: string[]) {
  const hunks: Hunk[] = [];
  let at = 0;
  for (const { added, removed, value } of diffArrays(before, after, { maxEditLength: proofLimits.reachLinesMax }) ??
    []) {
    if (added || removed) {
      const last = hunks.at(-1);
      const hunk = last && last.start + last.added === at ? last : { start: at, added: 0, removed: [] };
      if (hunk !== last) hunks.push(hunk);
      if (added) hunk.added += value.length;
      else hunk.removed.push(...value);
    }
    if (!removed) at += value.length;
  }
  return hunks;
}

const wholeFile = (path: string): Part => ({ path, lines: null, isTest: mayHoldTests(path) });

async function splitFile(repository: Repository, base: string, candidate: string, change: Change): Promise<Part[]> {
  const { path, status, mode, added, removed } = change;
  const isEditedText = status === 'modified' && mode.startsWith('100') && added + removed > 0;
  if (!isEditedText || mayHoldTests(path)) return [wholeFile(path)];
  const [before = [], after = []] = await Promise.all(
    [base, candidate].map(async (commit) => linesOf((await repository.readFile(commit, path)) ?? Buffer.alloc(0))),
  );
  const hunks = findHunks(before, after);
  if (hunks.length === 0 || hunks.length > proofLimits.reachPartsMax) return [wholeFile(path)];
  return hunks.map(({ start, added, removed }) => ({
    path,
    lines: added > 1 ? `${start + 1}-${start + added}` : `${start + 1}`,
    isTest: false,
    without: { content: Buffer.from(after.toSpliced(start, added, ...removed).join(''), 'latin1'), mode },
  }));
}

/** The parts of a fix, in the order of its diff. While there are too many to try, the file with the most counts as one. */
export async function listParts(repository: Repository, base: string, candidate: string) {
  const files: Part[][] = [];
  for (const change of await repository.changes(base, candidate))
    files.push(await splitFile(repository, base, candidate, change));
  for (const parts of files.toSorted((a, b) => b.length - a.length)) {
    const isTooMany = files.flat().filter(({ isTest }) => !isTest).length > proofLimits.reachPartsMax;
    if (isTooMany && parts[0] && parts.length > 1) parts.splice(0, Infinity, wholeFile(parts[0].path));
  }
  return files.flat();
}

/** The candidate with one part taken away. */
export async function commitWithout(repository: Repository, base: string, candidate: string, { path, without }: Part) {
  const fixed = (await repository.describe(candidate)).tree;
  const tree = await (without
    ? repository.addFile(fixed, path, without.content, without.mode)
    : repository.restore(fixed, base, [path]));
  const author = { name: 'Issue-Fixer', email: '', at: 0 };
  return repository.commit({ tree, parent: base, message: 'The fix without one of its parts', author });
}
