import { existsSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import type { Logger } from 'pino';
import type { TicketDesk } from '../actors/phases/kit.ts';
import { messageOf, Trouble } from '../adapters/errors.ts';
import { readTicketFile, sightFile } from '../adapters/folder/ticket-file.ts';
import { folderTracker, isTicketName } from '../adapters/folder/tracker.ts';
import type { Forge } from '../adapters/forge/forge.ts';
import { gitForge } from '../adapters/git/forge.ts';
import type { Repository } from '../adapters/git/repository.ts';
import type { Tracker } from '../adapters/tracker/tracker.ts';
import type { Ticket } from '../events/issue.ts';
import type { Config } from './config-schema.ts';
import type { Project } from './project.ts';

const nothing = async () => {};

/** The configured tracker, and the way to any one ticket, since `fix` takes files from anywhere. */
export interface Intake {
  source: Ticket['source'];
  tracker: Tracker & { watch?(onChange: (id: string) => void, signal: AbortSignal): void };
  covers(ticket: Pick<Ticket, 'source' | 'location'>): boolean;
  deskOf(ticket: Ticket): TicketDesk;
}

function fileDesk(path: string, root: string): TicketDesk {
  const retryable = (error: unknown) => Promise.reject(new Trouble({ kind: 'retryable' }, messageOf(error)));
  return {
    look: async () => (existsSync(path) ? sightFile(path).catch(retryable) : null),
    read: () => readTicketFile(path, root).catch(retryable),
    mark: nothing,
    comment: nothing,
  };
}

export async function openIntake(
  { root }: Project,
  { tracker: options, shadow }: Config,
  logger: Logger,
): Promise<Intake> {
  const deskOfFile = ({ location }: Ticket) => fileDesk(location, root);
  if (options.kind === 'folder') {
    const folder = resolve(root, options.path);
    const tracker = folderTracker({ folder, root, onInvalid: (message) => logger.warn(message) });
    const covers: Intake['covers'] = ({ source, location }) =>
      source === 'file' && dirname(location) === folder && isTicketName(basename(location));
    const deskOf = (ticket: Ticket) => {
      if (ticket.source !== 'file')
        throw new Trouble({ kind: 'fatal' }, `${ticket.key} is from Jira, which is no longer the configured tracker.`);
      return covers(ticket) ? tracker : deskOfFile(ticket);
    };
    return { source: 'file', tracker, covers, deskOf };
  }
  const jira = (await import('../adapters/jira/tracker.ts')).jiraTracker(options, process.env);
  const tracker = shadow ? { ...jira, mark: nothing, comment: nothing } : jira;
  return {
    source: 'jira',
    tracker,
    covers: ({ source }) => source === 'jira',
    deskOf: (ticket) => (ticket.source === 'jira' ? tracker : deskOfFile(ticket)),
  };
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
