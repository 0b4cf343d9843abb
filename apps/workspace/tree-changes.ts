import type { TreeEntry } from '../../lib/git/repository.ts';

/** The paths at which two commits differ. */
export function changedPaths(one: TreeEntry[], other: TreeEntry[]) {
  const describe = (entries: TreeEntry[]) => new Map(entries.map(({ path, mode, id }) => [path, `${mode} ${id}`]));
  const [before, after] = [describe(one), describe(other)];
  return [...new Set([...before.keys(), ...after.keys()])].filter((path) => before.get(path) !== after.get(path));
}

/** Whether a compiler may read this file once at its start, and let it decide how all others are compiled. */
export const isBuildSetting = (path: string) =>
  /(^|\/)(\.[^/]*|package\.json|[jt]sconfig[^/]*|[^/]*\.config\.[^/]+|instrumentation\.[^/]+)$/.test(path) ||
  /^(?!(.*\/)?src\/)(.*\/)?(\.[^/]+|build|config|patches|plugins?|scripts|tools|[^/]*vite[^/]*)\//.test(path);
