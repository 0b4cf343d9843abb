import { readdir, readFile, realpath } from 'node:fs/promises';
import { join } from 'node:path';
import { ClassifiedError, messageOf, UsageError } from '../../../lib/errors.ts';
import type { Archive, PastTicket } from '../archive.ts';
import { readFixedBy, withoutFixedBy } from './front-matter.ts';
import { fileKey, isTicketName } from './names.ts';
import { compareTickets } from './same-bug.ts';
import { loadTicketFile, parseTicketFile, readLinked } from './ticket-file.ts';

/** Throws `UsageError` if the file is no ticket. */
export async function findPastFile(path: string): Promise<PastTicket> {
  const { snapshot, frontMatter } = await loadTicketFile(path);
  return { snapshot, fixedBy: await readFixedBy(frontMatter, path) };
}

export const listTicketFiles = async (folder: string) =>
  (await readdir(folder).catch(() => []))
    .filter(isTicketName)
    .sort()
    .map((name) => join(folder, name));

/** A file's name may be used for one bug after another, so what git has is not always this ticket. */
async function wordedAsFiled(location: string, committed?: Buffer | null) {
  const parse = async (text: string) => parseTicketFile(location, await withoutFixedBy(text), 0);
  const today = await parse((await loadTicketFile(location)).text);
  const earlier =
    committed && (await parse(new TextDecoder().decode(committed).replace(/\r\n?/g, '\n')).catch(() => null));
  const wordingOf = ({ snapshot, body }: typeof today) => ({ title: snapshot.title, text: body });
  return earlier && compareTickets(wordingOf(earlier), wordingOf(today)) !== 'different' ? earlier : today;
}

/** The ticket, and each file that it links to, is read as git had it before the fix. `fixedBy` is left out. */
export const fileAsFiled =
  (root: string): Archive['readAsFiled'] =>
  async ({ location }, readBeforeFix) => {
    try {
      const ticket = await wordedAsFiled(location, await readBeforeFix(await realpath(location)));
      return await readLinked(ticket, root, async (path) => {
        const before = await readBeforeFix(await realpath(path));
        return before === undefined ? readFile(path) : before;
      });
    } catch (error) {
      throw new ClassifiedError({ kind: 'retryable' }, messageOf(error));
    }
  };

export async function folderArchive(folder: string, root: string): Promise<Archive> {
  const paths = new Map((await listTicketFiles(folder)).map((path) => [fileKey(path), path]));
  return {
    // A file that is called after a plain word, such as "search", would be named by all sorts of commits.
    mentionsIn: (text) =>
      (text.match(/[\p{L}\p{N}_-]+/gu) ?? [])
        .filter((word) => paths.has(word) && /\p{L}.*[\d_-]/u.test(word))
        .map((key) => ({ key, closes: false })),
    find: async (key) => {
      const path = paths.get(key.normalize('NFC'));
      return path ? findPastFile(path) : null;
    },
    async listFixed() {
      const noTicket = (error: unknown) => (error instanceof UsageError ? [] : Promise.reject(error));
      const all = await Promise.all([...paths.values()].map((path) => findPastFile(path).catch(noTicket)));
      return all.flat().filter(({ fixedBy }) => fixedBy);
    },
    readAsFiled: fileAsFiled(root),
  };
}
