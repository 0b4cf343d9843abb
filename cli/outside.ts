import { existsSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import type { Logger } from 'pino';
import type { TicketDesk } from '../actors/phases/kit.ts';
import { messageOf, Trouble } from '../adapters/errors.ts';
import { readTicketFile, sightFile, unreadableFile } from '../adapters/folder/ticket-file.ts';
import { folderTracker, isTicketName } from '../adapters/folder/tracker.ts';
import type { Forge } from '../adapters/forge/forge.ts';
import { gitForge } from '../adapters/git/forge.ts';
import type { Repository } from '../adapters/git/repository.ts';
import type { TrackerKind } from '../adapters/tracker/kind.ts';
import type { Tracker } from '../adapters/tracker/tracker.ts';
import type { Ticket } from '../events/issue.ts';
import type { Config } from './config-schema.ts';
import type { Project } from './project.ts';
import { trackerKindOf } from './trackers.ts';

const nothing = async () => {};

/** The configured tracker, and the way to any one ticket, since `fix` takes files from anywhere. */
export interface Intake {
  source: Ticket['source'];
  tracker: Tracker;
  covers(ticket: Pick<Ticket, 'source' | 'location'>): boolean;
  deskOf(ticket: Ticket): TicketDesk;
}

function fileDesk(path: string, root: string): TicketDesk {
  const retryable = (error: unknown) => Promise.reject(new Trouble({ kind: 'retryable' }, messageOf(error)));
  return {
    look: async () =>
      existsSync(path) ? sightFile(path).catch((error) => unreadableFile(path, messageOf(error))) : null,
    read: () => readTicketFile(path, root).catch(retryable),
    mark: nothing,
    comment: nothing,
  };
}

type Source = Omit<Intake, 'deskOf'>;

function folderSource(folder: string, root: string, logger: Logger): Source {
  return {
    source: 'file',
    tracker: folderTracker({ folder, root, onInvalid: (message) => logger.warn(message) }),
    covers: ({ source, location }) =>
      source === 'file' && dirname(location) === folder && isTicketName(basename(location)),
  };
}

async function remoteSource({ tracker: settings, shadow }: Config): Promise<Source> {
  const tracker = await (trackerKindOf(settings) as TrackerKind).open(settings, process.env);
  return {
    source: settings.kind,
    tracker: shadow ? { ...tracker, mark: nothing, comment: nothing } : tracker,
    covers: ({ source }) => source === settings.kind,
  };
}

export async function openIntake({ root }: Project, config: Config, logger: Logger): Promise<Intake> {
  const { tracker: settings } = config;
  const opened =
    settings.kind === 'folder' ? folderSource(resolve(root, settings.path), root, logger) : await remoteSource(config);
  const deskOf = (ticket: Ticket) => {
    if (opened.covers(ticket)) return opened.tracker;
    if (ticket.source === 'file') return fileDesk(ticket.location, root);
    throw new Trouble(
      { kind: 'fatal' },
      `${ticket.key} is from ${ticket.source}, which is no longer the configured tracker.`,
    );
  };
  return { ...opened, deskOf };
}

export async function openForge(
  { root }: Project,
  { forge: options, shadow }: Config,
  repository: Repository,
): Promise<Forge> {
  const local = gitForge({ checkout: root, repository });
  if (options.kind === 'git') return local;
  const github = (await import('../adapters/github/forge.ts')).githubForge(
    { ...options, readOnly: shadow },
    process.env,
    repository,
  );
  // In shadow mode code still comes from GitHub, and each fix becomes a local branch.
  const { publish, withdraw, listBranches } = local;
  return shadow ? { ...github, publish, withdraw, listBranches, comment: nothing } : github;
}
