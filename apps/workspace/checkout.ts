import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import type { Mount, Sandbox } from '../sandbox/sandbox.ts';
import { captureOutput, runToEnd, shell } from './commands.ts';
import { workspaceLimits } from './limits.ts';
import { newFilesScript, patchScript } from './patch-script.ts';
import type { Checkout } from './slot.ts';
import { pristineGit, type Tree } from './tree.ts';

/** What a checkout has besides its commit. */
export interface Additions {
  /** Layers with files that the commit lacks. */
  added: string[];
  /** Layers that replace some of the commit's files. */
  edited: string[];
  /** A compiler's cache, of which it gets a copy if that can still be made. */
  cache?: string;
  /** The commit's files that it is without. */
  deleted: string[];
  mounts: Mount[];
  env: Record<string, string>;
  /** The name of the file in the tree's `extras` that lists what no patch may hold. */
  leftOut: string;
}

const readScript = String.raw`IFS=; for file in $1; do [ ! -f "$file" ] || { printf '%s\0' "$file"; base64 <"$file"; printf '\0'; }; done`;

function exists(path: string) {
  try {
    return Boolean(lstatSync(path));
  } catch {
    return false;
  }
}

export async function openCheckout(
  sandbox: Sandbox,
  tree: Tree,
  additions: Additions,
  signal: AbortSignal,
): Promise<Checkout> {
  const layers = [...additions.added, ...tree.source, ...additions.edited];
  const view = await sandbox
    .view(layers, additions.cache)
    .catch((error) => (additions.cache ? sandbox.view(layers) : Promise.reject(error)));
  const extras = sandbox.pathOf(tree.extras);
  const launch = {
    view,
    mounts: [...tree.mounts, ...additions.mounts],
    env: {
      ...additions.env,
      ISSUE_FIXER_CHECKOUT: view.path,
      ISSUE_FIXER_GIT: join(extras, pristineGit),
      ISSUE_FIXER_LEFT_OUT: join(extras, additions.leftOut),
    },
  };
  if (additions.deleted.length > 0) {
    const removal = { view, command: ['xargs', '-0', 'rm', '-rf', '--'], stdin: additions.deleted.join('\0') };
    await runToEnd(sandbox, removal, workspaceLimits.checkoutReadMs, signal).catch(async (error) => {
      await view.dispose();
      throw error;
    });
  }
  const capture = (command: string[], what: string, bytes: number, signal: AbortSignal) =>
    captureOutput(sandbox, { ...launch, command }, { what, bytes }, signal);

  return {
    launch,
    dispose: view.dispose,
    patch: (signal) => capture(shell(patchScript), 'The change', workspaceLimits.checkoutPatchMaxBytes, signal),
    async listNewFiles(signal) {
      const what = 'The list of new files';
      const listing = await capture(shell(newFilesScript), what, workspaceLimits.checkoutReadMaxBytes, signal);
      const paths = listing.toString().split('\0').slice(0, -1);
      return paths.filter((path) => !additions.added.some((layer) => exists(join(layer, path))));
    },
    async remove(pattern, signal) {
      const command = shell('IFS=; rm -f -- $1', pattern);
      await runToEnd(sandbox, { ...launch, command }, workspaceLimits.checkoutReadMs, signal);
    },
    async read(pattern, signal) {
      const listing = await capture(shell(readScript, pattern), pattern, workspaceLimits.checkoutReadMaxBytes, signal);
      const files = [...listing.toString().matchAll(/([^\0]+)\0([^\0]*)\0/g)];
      return Object.fromEntries(files.map(([, path, content = '']) => [path, Buffer.from(content, 'base64')]));
    },
  };
}
