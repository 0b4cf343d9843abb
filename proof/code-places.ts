import { posix } from 'node:path';
import type { TreeEntry } from '../lib/git/repository.ts';
import { proofLimits } from './limits.ts';
import type { CodePlace, SpecRun, StepFunctions } from './runs.ts';

const endsWith = (path: string, end: string) => `/${path}`.endsWith(`/${end}`);

/** A browser knows a file by its path on a disk, under a server's root, or under a prefix such as `/static`. */
function findFile({ path, blob }: CodePlace, namesakes: TreeEntry[]) {
  const same = namesakes.filter(({ id }) => id === blob);
  const files = same.length > 0 ? same : namesakes;
  const within = files.filter((file) => endsWith(path, file.path)).sort((a, b) => b.path.length - a.path.length);
  const around = files.filter((file) => endsWith(file.path, path));
  if (within[0]?.path === path) return path;
  // Of several files it may be any, and a guess would mislead.
  if (around.length > 0) return around.length === 1 ? around[0]?.path : path;
  return (within[0] ?? same[0])?.path;
}

/** Gives the run's frames and functions their paths in the repository, and leaves out those of other code. */
export async function locateCode<Run extends Pick<SpecRun, 'stacks' | 'functions'>>(
  run: Run,
  listFiles: () => Promise<TreeEntry[]>,
): Promise<Run> {
  if (run.stacks.length + run.functions.length === 0) return run;
  const byName = new Map<string, TreeEntry[]>();
  for (const file of await listFiles()) {
    const name = posix.basename(file.path);
    byName.set(name, [...(byName.get(name) ?? []), file]);
  }
  const locate = <Place extends CodePlace>(places: Place[]) =>
    places.flatMap((place) => {
      // A script within a page has the page's address, and may come from any template.
      const isPage = !place.blob && !posix.extname(place.path);
      const path = isPage ? `/${place.path}` : findFile(place, byName.get(posix.basename(place.path)) ?? []);
      return path ? { ...place, path, blob: undefined } : [];
    });
  return {
    ...run,
    stacks: run.stacks.map(({ message, frames }) => ({ message, frames: locate(frames) })),
    functions: run.functions.map(({ step, functions }) => ({ step, functions: locate(functions) })),
  };
}

export const describeFrame = ({ name, path, line, column }: CodePlace) =>
  name ? `${name} (${path}:${line}:${column})` : `${path}:${line}:${column}`;

function describeFiles(functions: StepFunctions['functions']) {
  const paths = [...new Set(functions.map(({ path }) => path))].sort();
  return paths.map((path) => {
    const inFile = functions.filter((each) => each.path === path).sort((a, b) => a.line - b.line);
    const names = inFile.map(
      ({ name, line, calls }) => `${name || '(anonymous)'}:${line}${calls > 1 ? ` x${calls}` : ''}`,
    );
    const distinct = [...new Set(names)];
    const rest = distinct.splice(proofLimits.functionsInFileMax).length;
    return `${path}: ${distinct.join(', ')}${rest > 0 ? `, and ${rest} more` : ''}`;
  });
}

/** The lines for each of the last steps in which the repository's code ran, the latest first. */
export const describeFunctions = ({ functions }: SpecRun) =>
  functions
    .filter((each) => each.functions.length > 0)
    .toReversed()
    .map(({ step, functions: called }) => ({ step, lines: describeFiles(called) }));
