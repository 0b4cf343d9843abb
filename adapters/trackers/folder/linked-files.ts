import { existsSync } from 'node:fs';
import { realpath, stat } from 'node:fs/promises';
import { basename, isAbsolute, relative, resolve, sep } from 'node:path';
import { unescape as percentDecode } from 'node:querystring';
import { Attachments } from '../attachments.ts';

/** Real paths: the folder that a ticket is in, and the one that its links may not leave. */
export interface LinkBounds {
  folder: string;
  root: string;
}

/** Null for a file that is to be taken as missing. */
export type ReadLinked = (path: string) => Promise<Buffer | null>;

const isInside = (root: string, path: string) => relative(root, path).split(sep)[0] !== '..';

export async function findLinkBounds(ticketFolder: string, allowedRoot: string): Promise<LinkBounds> {
  const [folder, root] = await Promise.all([realpath(ticketFolder), realpath(allowedRoot)]);
  return { folder, root: isInside(root, folder) ? root : folder };
}

/** Why a ticket may not bring in this path, if it may not. Tickets may themselves live in a hidden folder. */
export function whyOutOfBounds({ folder, root }: LinkBounds, path: string) {
  if (!isInside(root, path)) return 'it is outside the folder that tickets may link to';
  const steps = relative(folder, path).split(sep);
  return steps.some((step) => step.startsWith('.') && step !== '..') ? 'hidden files are never read' : undefined;
}

/** A link may be a URL or a pasted path, and macOS stores names decomposed. */
export function findLinkedPath(target: string, folder: string) {
  const asUrl = percentDecode(target.replace(/[?#].*/s, '')).replaceAll('\\', '/');
  const spellings = [asUrl, target].flatMap((name) => [name, name.normalize('NFC'), name.normalize('NFD')]);
  return spellings.map((name) => resolve(folder, name)).find(existsSync) ?? resolve(folder, asUrl);
}

/** Returns the reason if the file was not attached. */
async function attach(
  target: string,
  bounds: LinkBounds,
  attachments: Attachments,
  seen: Set<string>,
  read: ReadLinked,
) {
  if (isAbsolute(target) || /^(file:|[a-z]:[\\/])/i.test(target))
    return 'only files linked by a relative path are read';
  const linked = findLinkedPath(target, bounds.folder);
  if (seen.has(linked)) return undefined;
  seen.add(linked);
  const forbidden = whyOutOfBounds(bounds, linked) ?? whyOutOfBounds(bounds, await realpath(linked));
  if (forbidden) return forbidden;
  const stats = await stat(linked);
  const refusal = stats.isFile() ? attachments.refusal(stats.size) : 'it is not a file';
  const content = refusal ? null : await read(linked);
  if (!content) return refusal ?? 'there is no such file';
  attachments.add(target, basename(linked), content);
  return undefined;
}

export const whyUnreadable = ({ code }: NodeJS.ErrnoException) =>
  code === 'ENOENT' || code === 'ENOTDIR' ? 'there is no such file' : `it cannot be read (${code})`;

export async function readLinkedFiles(targets: string[], bounds: LinkBounds, read: ReadLinked) {
  const attachments = new Attachments();
  const seen = new Set<string>();
  for (const target of targets) {
    if (/^data:/i.test(target)) attachments.skip(`${target.split(',')[0]},…`, 'save it as a file and link to that');
    if (/^($|[#?]|\/\/|(?!file:)[a-z][a-z\d+.-]+:)/i.test(target)) continue;
    const reason = await attach(target, bounds, attachments, seen, read).catch(whyUnreadable);
    if (reason) attachments.skip(target, reason);
  }
  return attachments;
}
