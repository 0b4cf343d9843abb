import { isUtf8 } from 'node:buffer';
import { readFile, stat } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { digest } from '../../../lib/digest.ts';
import { UsageError } from '../../../lib/errors.ts';
import { trackerLimits } from '../limits.ts';
import { isWebLink, linksIn } from '../links.ts';
import { targetsOf, titleOf } from '../markdown.ts';
import type { TicketContent, TicketSnapshot } from '../tracker.ts';
import { readPriority, splitFrontMatter } from './front-matter.ts';
import { findLinkBounds, findLinkedPath, type ReadLinked, readLinkedFiles, whyUnreadable } from './linked-files.ts';
import { fileKey } from './names.ts';

async function readText(path: string) {
  const unreadable = (error: NodeJS.ErrnoException) => {
    throw new UsageError(`Cannot open the ticket ${path}: ${whyUnreadable(error)}. Check its path and permissions.`);
  };
  const stats = await stat(path).catch(unreadable);
  if (!stats.isFile()) {
    const kind = stats.isDirectory() ? 'a folder' : 'a pipe or a device';
    throw new UsageError(`${path} is ${kind}, not a ticket. Name a Markdown file.`);
  }
  if (stats.size > trackerLimits.ticketFileBytesMax)
    throw new UsageError(
      `The ticket ${path} is ${Math.ceil(stats.size / 1024)} KiB, and the limit is ${trackerLimits.ticketFileBytesMax / 1024} KiB. ` +
        'Move logs and pictures into files of their own, and link to them.',
    );
  const bytes = await readFile(path).catch(unreadable);
  if (!isUtf8(bytes) || bytes.includes(0))
    throw new UsageError(
      `The ticket ${path} is not UTF-8 text: it is binary, UTF-16 or in an older encoding. Save it as Markdown in UTF-8.`,
    );
  return { text: new TextDecoder().decode(bytes).replace(/\r\n?/g, '\n'), modifiedAt: Math.floor(stats.mtimeMs) };
}

/** Throws `UsageError` if the file is no ticket. */
export async function loadTicketFile(path: string) {
  const location = resolve(path);
  const { text, modifiedAt } = await readText(location);
  return parseTicketFile(location, text, modifiedAt);
}

export async function parseTicketFile(location: string, text: string, modifiedAt: number) {
  const { frontMatter, body } = splitFrontMatter(text);
  const priority = await readPriority(frontMatter, location);
  const title = titleOf(body);
  if (!title)
    throw new UsageError(`The ticket ${location} is empty. Write what you did, what you saw and what you expected.`);
  const id = fileKey(location);
  const snapshot: TicketSnapshot = {
    id,
    key: id,
    title,
    location,
    priority,
    createdAt: modifiedAt,
    status: 'open',
    revision: digest(text),
    lastReply: null,
  };
  return { snapshot, text, frontMatter, body };
}

export const snapshotFile = async (path: string): Promise<TicketSnapshot> => (await loadTicketFile(path)).snapshot;

export async function findLinkedPaths(path: string) {
  const { body } = await loadTicketFile(path);
  return targetsOf(body).map((target) => findLinkedPath(target, dirname(path)));
}

/** What a tracker says of a file that is no ticket. */
export const unreadableFile = (path: string, problem: string): TicketSnapshot => ({
  ...{ id: fileKey(path), key: fileKey(path), title: '', location: resolve(path), priority: 0, createdAt: 0 },
  ...{ status: 'gone', problem, revision: '', lastReply: null },
});

/** Linked files are read from within `root`, or from the ticket's own folder if it lies outside `root`. */
export const readTicketFile = async (path: string, root = dirname(path)) =>
  readLinked(await loadTicketFile(path), root);

export async function readLinked(
  { snapshot, text, frontMatter, body }: Awaited<ReturnType<typeof parseTicketFile>>,
  root: string,
  read: ReadLinked = readFile,
): Promise<TicketContent> {
  const targets = [...linksIn(frontMatter), ...targetsOf(body)];
  const attachments = await readLinkedFiles(targets, await findLinkBounds(dirname(snapshot.location), root), read);
  return {
    snapshot,
    text: attachments.explain(text),
    links: [...new Set(targets.filter(isWebLink))],
    attachments: attachments.files,
    skipped: attachments.skipped,
  };
}
