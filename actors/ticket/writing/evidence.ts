import { mkdir, readdir, rm, stat, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { branchName } from '../../../adapters/forges/branch-name.ts';
import { hashOf } from '../../../events/artifacts.ts';
import { limits } from '../../../events/limits.ts';
import { ticketId } from '../../../events/ticket.ts';
import type { Files } from '../../../lib/files.ts';
import { videoNames } from '../../../proof/browser/video.ts';
import { keptSpecPaths } from '../challenge-specs.ts';
import type { TicketJob } from '../deps.ts';

type TicketState = Pick<TicketJob, 'context' | 'artifacts'>;

type Source = [name: string, path: string];

/** Of the work so far, the artifacts that people want, under the names that they see. */
function currentEvidence({ context, artifacts }: TicketState): Source[] {
  const named = (folder: string, ...names: string[]) => names.map((name): Source => [name, `${folder}/${name}`]);
  // A picture called "after" would suggest that a fix which was refused had worked.
  const holds = context.proof !== null && context.ending?.outcome !== 'unfixed';
  return [
    ...named('publish', 'description.md'),
    ...named('reproduce', 'repro.spec.ts'),
    ...named('confirm', 'before.png', ...videoNames('before')),
    ...(holds
      ? named('validate', 'after.png', ...videoNames('after'), 'side-by-side.png', ...videoNames('confirmation'))
      : []),
    ...(holds ? keptSpecPaths(artifacts).map((path): Source => [`also-${basename(path)}`, path]) : []),
    [holds ? 'fix.patch' : 'unproven.patch', 'fix/candidate.patch'],
    ['runs.txt', artifacts.hashOf('validate/report.txt') ? 'validate/report.txt' : 'confirm/report.txt'],
    ...(context.ending?.outcome === 'failed'
      ? [['failed-transcript.jsonl', 'failure/transcript.jsonl'] as Source]
      : []),
  ];
}

/** Sets aside the evidence of what is being published, which a follow-up that fails must leave as it is. */
export function keepAsPublished(ticket: TicketState) {
  ticket.artifacts.remove('published');
  for (const [name, path] of currentEvidence(ticket)) ticket.artifacts.copy(path, `published/${name}`);
}

/** A retry takes back nothing that was published. That evidence stays, under names which set it apart from the new. */
function allEvidence(ticket: TicketState): Source[] {
  const { context, artifacts } = ticket;
  const published = artifacts.paths('published').map((path): Source => [basename(path), path]);
  if (context.publication) return published;
  // Until `collect` has run again, the phases' folders still hold the published work.
  const isStale = published.length > 0 && context.base === null && artifacts.paths('fix').length > 0;
  return [
    ...published.map(([name, path]): Source => [`earlier-${name}`, path]),
    ...(isStale ? [] : currentEvidence(ticket)),
  ];
}

export async function readEvidence(
  ticket: TicketState,
  isWanted: (name: string) => boolean = () => true,
): Promise<Files> {
  const { artifacts } = ticket;
  const all: Source[] = [...allEvidence(ticket), ['comment.md', 'announce/notice.md']];
  const sources = all.filter(([name]) => isWanted(name));
  const files = await artifacts.files(sources.map(([, path]) => path));
  return Object.fromEntries(sources.flatMap(([name, path]) => (files[path] ? [[name, files[path]]] : [])));
}

function folderNameOf({ context: { ticket } }: TicketState) {
  const plain = branchName(ticket.key.replaceAll('/', '-'));
  return plain === ticket.key ? plain : `${plain}-${hashOf(ticketId(ticket)).slice(0, 6)}`;
}

/** Copies a ticket's evidence out of the artifact store, into a folder of its own under `root`. */
export async function writeEvidence(root: string, ticket: TicketState) {
  const files = await readEvidence(ticket);
  const names = Object.keys(files);
  const folder = join(root, folderNameOf(ticket));
  const stale = (await readdir(folder).catch(() => [])).filter((name) => !names.includes(name));
  await Promise.all(stale.map((name) => rm(join(folder, name), { recursive: true, force: true })));
  if (names.length === 0) return null;
  await mkdir(folder, { recursive: true });
  await Promise.all(Object.entries(files).map(([name, content]) => writeFile(join(folder, name), content)));
  return { folder, names };
}

/** The copies of video and transcripts go when their originals do. */
export async function expireEvidence(root: string, now: number) {
  const paths = await readdir(root, { recursive: true }).catch(() => []);
  for (const path of paths.filter((name) => /\.(mp4|webm|jsonl|zip)$/.test(name)).map((name) => join(root, name))) {
    const found = await stat(path);
    if (found.isFile() && found.mtimeMs < now - limits.bulkyArtifactTtlMs) await rm(path);
  }
}
