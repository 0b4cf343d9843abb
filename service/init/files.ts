import { readFileSync, statSync } from 'node:fs';
import { join, posix } from 'node:path';
import { parse } from 'yaml';
import { messageOf, UsageError } from '../../lib/errors.ts';
import { gitIn } from '../../lib/git/checkout.ts';
import { initLimits } from './limits.ts';

/** The user's checkout, as `init` reads it. Nothing in it is run. */
export interface Files {
  /** What is committed or would be, relative to the root. */
  paths: string[];
  has(path: string): boolean;
  /** The paths within a folder that match, once the folder is taken off. */
  find(folder: string, pattern: RegExp): string[];
  /** Empty if there is no such file, or if git ignores it. */
  text(path: string): string;
  /** The texts of what `find` finds, joined. */
  textOf(folder: string, pattern: RegExp): string;
  json<Shape>(path: string): Partial<Shape>;
  yaml<Shape>(path: string): Partial<Shape>;
  remoteUrl: string;
}

export const isInside = (folder: string, path: string) =>
  folder === '.' || path === folder || path.startsWith(`${folder}/`);

export async function readFiles(root: string): Promise<Files> {
  const git = gitIn(root);
  const listed = await git('ls-files', '-z', '--cached', '--others', '--exclude-standard', '--exclude=node_modules');
  const isInstalled = (path: string) => /(^|\/)(node_modules|site-packages|vendor\/bundle)\//.test(path);
  const paths = new Set(listed.split('\0').filter((path) => path && !isInstalled(path)));
  const isFile = (path: string) => paths.has(path) && statSync(join(root, path), { throwIfNoEntry: false })?.isFile();
  const text = (path: string) => (isFile(path) ? new TextDecoder().decode(readFileSync(join(root, path))) : '');
  const sorted = [...paths].sort((a, b) => a.split('/').length - b.split('/').length);
  const find = (folder: string, pattern: RegExp) =>
    sorted.filter(
      (path) => isInside(folder, path) && pattern.test(folder === '.' ? path : path.slice(folder.length + 1)),
    );
  const parser = (format: string, read: (text: string) => object | null) => (path: string) => {
    try {
      return read(text(path) || '{}') ?? {};
    } catch (error) {
      throw new UsageError(`${path} is not ${format} (${messageOf(error)}). Correct it, and run this again.`);
    }
  };
  return {
    paths: [...paths],
    has: (path) => paths.has(posix.normalize(path)),
    find,
    text,
    textOf: (folder, pattern) => find(folder, pattern).slice(0, initLimits.searchedFilesMax).map(text).join('\n'),
    json: parser('JSON', JSON.parse),
    yaml: parser('YAML', (text) => parse(text, { merge: true, logLevel: 'error' })),
    remoteUrl: (await git('config', '--get', 'remote.origin.url').catch(() => '')).trim(),
  };
}
