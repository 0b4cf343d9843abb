import { existsSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { backtestLimits } from '../../actors/backtest/limits.ts';
import { ticketOf } from '../../actors/leader/intake.ts';
import { readMarker } from '../../adapters/forges/forge.ts';
import { isLocalForge } from '../../adapters/forges/kinds.ts';
import type { Archive, PastTicket } from '../../adapters/trackers/archive.ts';
import { findPastFile, listTicketFiles } from '../../adapters/trackers/folder/archive.ts';
import { trackerKindOf } from '../../adapters/trackers/kinds.ts';
import { isWithin } from '../../apps/sandbox/folders.ts';
import { messageOf, UsageError } from '../../lib/errors.ts';
import { once } from '../../lib/once.ts';
import type { Backtest, FixedTicket } from '../../projections/backtest/record.ts';
import type { Config } from '../config/schema.ts';
import { openForge } from '../forge.ts';
import type { Project } from '../project.ts';
import { requireCommit } from '../prove/revisions.ts';
import type { Commit, History } from './history.ts';
import { indexMentions } from './mentions.ts';

export interface Found extends Pick<Backtest, 'skipped' | 'warnings'> {
  tickets: FixedTicket[];
}

export interface Sources {
  project: Project;
  config: Config;
  history: History;
  archive(): Promise<Archive>;
  /** Brings the base branches into the history. */
  branches(): Promise<{ indexes: ReturnType<typeof indexMentions>[]; warnings: string[] }>;
}

const neverAborted = new AbortController().signal;

/** Ticket files with `fixedBy` need neither the tracker nor the forge, so each is opened only when it is asked for. */
export function openSources(project: Project, config: Config, history: History): Sources {
  const { root } = project;
  const archive = once(() => trackerKindOf(config.tracker).openArchive(config.tracker, { root, env: process.env }));
  const branches = once(async () => {
    const forge = await openForge(project, { ...config, shadow: true }, history.repository);
    const warnings: string[] = [];
    const pullRequests = await forge
      .mergedPullRequests?.(backtestLimits.pullRequestsMax, neverAborted)
      .catch((error) => {
        warnings.push(`Only commits were searched, since the pull requests could not be read. ${messageOf(error)}`);
      });
    const bases = config.apps.flatMap((app) =>
      [app, ...app.environments].map(({ base }) => base ?? app.base ?? config.base),
    );
    const indexes = [];
    for (const base of new Set(await Promise.all(bases.map((name) => name ?? forge.defaultBranch())))) {
      const head = await (isLocalForge(config.forge)
        ? requireCommit(root, base, '`base`')
        : forge.fetch(base, neverAborted));
      if (head) indexes.push(indexMentions(await history.commitsOf(head), pullRequests ?? [], await archive()));
    }
    return { indexes, warnings };
  });
  return { project, config, history, archive, branches };
}

async function readFixedBy({ project, history }: Sources, fixedBy: string, location: string) {
  const ends = fixedBy
    .split('..')
    .map((revision) => requireCommit(project.root, revision, `\`fixedBy\` in ${location}`));
  const [from = '', to] = await Promise.all(ends);
  return to ? history.commitsBetween(from, to) : [await history.commit(from)];
}

/** The commit that files a ticket, edits it or takes it away names it too, and fixes nothing. */
async function withoutPaperwork({ project: { root }, history }: Sources, { snapshot }: PastTicket, commits: Commit[]) {
  const { location } = snapshot;
  if (!existsSync(location)) return commits;
  const own = isWithin(dirname(location), root) ? location : dirname(location);
  const isPaperwork = async (commit: Commit) => {
    const paths = (await history.pathsOf(commit)).map((path) => join(root, path));
    return paths.includes(location) && paths.every((path) => isWithin(own, path));
  };
  const paperwork = await Promise.all(commits.map(isPaperwork));
  return commits.filter((_, index) => !paperwork[index]);
}

async function findFix(sources: Sources, past: PastTicket): Promise<Commit[]> {
  if (past.fixedBy) return readFixedBy(sources, past.fixedBy, past.snapshot.location);
  const { indexes } = await sources.branches();
  const naming = indexes.map(({ fixOf }) => fixOf(past)).find((commits) => commits.length > 0);
  return withoutPaperwork(sources, past, naming ?? []);
}

/** The ticket with its fix, or why it cannot be used. */
async function withFix(sources: Sources, source: string, past: PastTicket): Promise<FixedTicket | string> {
  if (past.snapshot.problem) return past.snapshot.problem;
  const commits = await findFix(sources, past);
  if (commits.length === 0) {
    const remedy = source === 'file' ? ' Put `fixedBy: COMMIT` in its front matter.' : '';
    return `No commit or pull request of the base branch names it.${remedy}`;
  }
  if (!past.fixedBy && commits.some(({ message }) => readMarker(message))) return 'Issue-Fixer fixed it.';
  const fix = await sources.history.describeFix(commits);
  if (typeof fix === 'string') return fix;
  const { assignee, ...snapshot } = past.snapshot;
  return { ticket: ticketOf(source, { ...snapshot, status: 'open', lastReply: null }), ...fix };
}

const sourceOf = ({ tracker: { kind } }: Config) => (kind === 'folder' ? 'file' : kind);
const newestFirst = (tickets: FixedTicket[]) => tickets.toSorted((a, b) => b.fixedAt - a.fixedAt);

async function readNamed(sources: Sources, name: string): Promise<[source: string, PastTicket][]> {
  const path = resolve(name);
  if (existsSync(path) && statSync(path).isDirectory()) {
    const files = await Promise.all((await listTicketFiles(path)).map(findPastFile));
    const fixed = files.filter(({ fixedBy }) => fixedBy);
    if (fixed.length === 0) throw new UsageError(`No file in ${path} has \`fixedBy: COMMIT\` in its front matter.`);
    return fixed.map((past) => ['file', past]);
  }
  const looksLikePath = /[\\/]|\.(md|markdown|txt)$/i.test(name);
  const past = looksLikePath ? null : await (await sources.archive()).find(name);
  if (past) return [[sourceOf(sources.config), past]];
  if (looksLikePath || existsSync(path)) return [['file', await findPastFile(path)]];
  throw new UsageError(
    `There is no ticket "${name}" in the tracker, and no such file. Give a key, a file or a folder.`,
  );
}

/** The tickets that these keys, files and folders name. Throws `UsageError` for any that cannot be used. */
export async function findNamed(sources: Sources, names: string[], last?: number): Promise<Found> {
  const found = new Map<string, FixedTicket>();
  for (const name of names) {
    for (const [source, past] of await readNamed(sources, name)) {
      const { key, location } = past.snapshot;
      const twin = found.get(key)?.ticket.location ?? location;
      if (twin !== location)
        throw new UsageError(`${twin} and ${location} would have the same key. Rename one of them.`);
      const fixed = await withFix(sources, source, past);
      if (typeof fixed === 'string') throw new UsageError(`${key} cannot be backtested. ${fixed}`);
      found.set(key, fixed);
    }
  }
  const tickets = [...found.values()];
  return { tickets: last ? newestFirst(tickets).slice(0, last) : tickets, skipped: [], warnings: [] };
}

/** The bugs that people have fixed last, going by the tracker and by what commits and pull requests name. */
export async function findLast(sources: Sources, last: number): Promise<Found> {
  const archive = await sources.archive();
  const { indexes, warnings } = await sources.branches();
  const found: Found = { tickets: [], skipped: [], warnings };
  const seen = new Set<string>();
  async function consider(past: PastTicket | null) {
    if (!past || past.passedOver || seen.has(past.snapshot.key)) return;
    seen.add(past.snapshot.key);
    const fixed = await withFix(sources, sourceOf(sources.config), past).catch(asReason);
    if (typeof fixed === 'string') found.skipped.push({ key: past.snapshot.key, reason: fixed });
    else found.tickets = newestFirst([...found.tickets, fixed]).slice(0, last);
  }
  const isTooOld = (at: number) => found.tickets.length === last && at <= (found.tickets.at(-1)?.fixedAt ?? 0);

  const listed = await archive.listFixed().catch((error) => {
    found.warnings.push(`The tracker could not say which commits closed its tickets. ${messageOf(error)}`);
    return [];
  });
  for (const past of listed) if (!isTooOld(past.closedAt ?? Infinity)) await consider(past);
  const asked = new Set<string>();
  for (const { key, at } of indexes.flatMap(({ named }) => named).sort((a, b) => b.at - a.at)) {
    if (isTooOld(at) || asked.size >= backtestLimits.lookUpsMax) break;
    if (asked.has(key) || seen.has(key)) continue;
    asked.add(key);
    await consider(await archive.find(key));
  }
  return found;
}

/** One ticket that is wrong must not hide the others. */
function asReason(error: unknown) {
  if (error instanceof UsageError) return error.message;
  throw error;
}
