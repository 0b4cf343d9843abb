import { posix } from 'node:path';
import type { Files } from './files.ts';
import { type Package, runScript } from './packages.ts';
import { expandScript } from './scripts.ts';

/** The files that an import of the package can lead to. Types are left out, since nothing runs them. */
function entriesIn(value: unknown): string[] {
  if (typeof value === 'string') return /\.d\.[cm]?ts$/.test(value) ? [] : [value];
  return Object.values(value ?? {}).flatMap(entriesIn);
}

function isCommitted(files: Files, folder: string, entry: string) {
  const [start = ''] = posix.join(folder, entry).split('*');
  return files.paths.some((path) => path.startsWith(start));
}

/** npm and pnpm run each package's `prepare` as they install. */
const isBuiltByInstall = (member: Package) =>
  ['postinstall', ...(['npm', 'pnpm'].includes(member.manager) ? ['prepare'] : [])]
    .flatMap((name) => expandScript([], member, name))
    .some(({ command }) => command === member.scripts?.build);

/** The builds of those libraries that are imported from files which only a build makes, in the order given. */
export const findBuilds = (files: Files, libraries: Package[]) =>
  libraries
    .filter((member) => member.scripts?.build && !isBuiltByInstall(member))
    .filter(({ folder, main, module, exports }) =>
      entriesIn(exports ?? [main, module]).some((entry) => !isCommitted(files, folder, entry)),
    )
    .map((member) => runScript(member, 'build'));
