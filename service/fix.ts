import { existsSync } from 'node:fs';
import { hostname } from 'node:os';
import { resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { displace, type FileMatch, matchFile } from '../actors/leader/file-match.ts';
import { untilIdle } from '../actors/leader/idle.ts';
import { admit, ticketOf, whyIdIsTaken } from '../actors/leader/intake.ts';
import { sleep } from '../actors/runtime/clock.ts';
import { snapshotFile } from '../adapters/trackers/folder/ticket-file.ts';
import type { TicketSnapshot } from '../adapters/trackers/tracker.ts';
import { openArtifacts } from '../events/artifacts.ts';
import { limits } from '../events/limits.ts';
import { type LiveSteps, openLiveSteps } from '../events/live.ts';
import type { Ticket } from '../events/ticket.ts';
import { ticketId } from '../events/ticket.ts';
import { UsageError } from '../lib/errors.ts';
import type { Entry } from '../machines/entry.ts';
import { owesWork } from '../machines/ticket/phases.ts';
import type { Board } from '../projections/board.ts';
import { loadConfig } from './config/load.ts';
import { askAboutConfig, describeProblems } from './config/problems.ts';
import { requireSameCheckout } from './live-workers.ts';
import { type Service, verify } from './service.ts';
import { Shutdown } from './shutdown.ts';
import { openTracker, type TicketSource, verifyTracker } from './tracker.ts';
import { openWorker, takeWorkerLock } from './worker.ts';

/** How `fix` keeps the person at the terminal informed. */
export interface FixView {
  say(message: string): void;
  showProgress(board: Board, ids: string[], live: LiveSteps): { apply(entry: Entry): void; stop(): void };
}

/** A ticket that was named on the command line. One that is refused is only shown. */
type Named = Pick<FileMatch, 'ticket' | 'displaced' | 'refusal'>;

async function findFile({ runtime, nats }: Service, snapshot: TicketSnapshot): Promise<Named> {
  const match = await matchFile({ runtime, artifactStore: await openArtifacts(nats.connection) }, snapshot);
  if (match.refusal && !match.mayShowOutcome) throw new UsageError(match.refusal);
  if (match.refusal) runtime.logger.warn(match.refusal);
  return match;
}

async function findTicket(service: Service, opened: TicketSource, name: string): Promise<Named> {
  const { tracker, source } = opened;
  const looksLikePath = /[\\/]|\.(md|markdown|txt)$/i.test(name);
  const snapshot = looksLikePath ? null : await tracker.look(name);
  if (snapshot?.problem) throw new UsageError(snapshot.problem);
  if (!snapshot && !looksLikePath && !existsSync(name)) {
    throw new UsageError(
      `There is no ticket "${name}" in the tracker, and no such file. Give a ticket's key or a Markdown file's path.`,
    );
  }
  if (!snapshot || source === 'file') return findFile(service, snapshot ?? (await snapshotFile(resolve(name))));
  const ticket = ticketOf(source, snapshot);
  const { state, context } = await service.runtime.load('issue', ticketId(ticket));
  if (state === 'new' && ticket.status === 'closed') throw new UsageError(`${ticket.key} is closed. Reopen it first.`);
  const problem =
    state === 'new'
      ? (await tracker.checkAccess?.([ticket]))?.get(ticket.id)
      : whyIdIsTaken(opened, context.ticket, ticket);
  if (problem) throw new UsageError(`${ticket.key} cannot be worked on. ${problem}`);
  return { ticket };
}

/** The tickets that these keys and paths name, by id. */
async function findTickets(service: Service, source: TicketSource, names: string[]) {
  const found = new Map<string, Named>();
  for (const name of names) {
    const named = await findTicket(service, source, name);
    const { key, location } = named.ticket;
    const twin = [...found.values()].find(({ ticket }) => ticket.key === key && ticket.location !== location)?.ticket;
    if (twin) throw new UsageError(`${twin.location} and ${location} would have the same key. Rename one of them.`);
    found.set(ticketId(named.ticket), named);
  }
  const sources = [...found.values()].map(({ ticket }) => ticket.source);
  if (sources.some((kind) => kind !== 'file'))
    await verify(service, () => verifyTracker(source, service.runtime.logger));
  if (process.env.NATS_URL && sources.includes('file')) await requireSameCheckout(service, 'ticket files');
  return found;
}

/** Tickets that are handed over are worked on by the other process's settings, so those must be the ones that we have read. */
async function requireOurConfig(service: Service, view: FixView) {
  const answers = await askAboutConfig(service);
  const theirs = answers.find(({ host, home }) => host === hostname() && home === service.home)?.configPath;
  if (
    theirs &&
    theirs !== service.configPath &&
    !isDeepStrictEqual(await loadConfig(theirs).catch(() => null), service.config.current)
  ) {
    throw new UsageError(
      `Another issue-fixer is running here with ${theirs}, and would not follow ${service.configPath}. Use its configuration, stop it, or set another ISSUE_FIXER_HOME.`,
    );
  }
  const problems = describeProblems(answers);
  if (problems) view.say(`The running service has trouble with its configuration. ${problems}`);
}

/** Works on the tickets itself, unless another process has this state folder's slots: then it watches, ready to take over. */
async function work(service: Service, tickets: Map<string, Ticket>, view: FixView) {
  const { runtime } = service;
  const shutdown = new Shutdown().onSignals((message) => view.say(`\n${message}`));
  const takes = (id: string) => tickets.has(id);
  const open = () => {
    const lock = takeWorkerLock(service.home);
    return lock && openWorker(service, lock);
  };
  let worker = await open();
  using _ = service.config.watch();
  try {
    if (!worker) await requireOurConfig(service, view);
    for (const ticket of tickets.values()) await admit(runtime, ticket);
    if (!worker) view.say('Another issue-fixer is running here. Following the tickets as it gets to them.');
    const working = async () => {
      while (!worker && !shutdown.draining.aborted) {
        await sleep(runtime.clock, limits.queuePollMs, shutdown.draining);
        if (!shutdown.draining.aborted) worker = await open();
      }
      await worker?.run({ takes, lead: { duties: [] } }, shutdown);
    };

    const board = await service.board();
    const progress = view.showProgress(board, [...tickets.keys()], await openLiveSteps(service.nats.connection));
    const worked = new AbortController();
    const watching = untilIdle(runtime, { board, takes, signal: worked.signal, onEntry: progress.apply });
    await Promise.all([watching.finally(shutdown.drain), working().finally(() => worked.abort())]).finally(() =>
      progress.stop(),
    );
  } finally {
    await worker?.close();
  }
}

async function needsWork({ runtime }: Service, [id, ticket]: [string, Ticket]) {
  const { state } = await runtime.send('issue', id, { type: 'sighted', ticket });
  return state === 'new' || owesWork(state);
}

/** Takes the named tickets as far as they go without a person, and gives their ids. */
export async function fixTickets(service: Service, names: string[], view: FixView) {
  const source = await openTracker(service, service.config.current);
  const found = await findTickets(service, source, names);
  const tickets = new Map([...found].flatMap(([id, { ticket, refusal }]) => (refusal ? [] : [[id, ticket]])));
  for (const named of found.values()) await displace(service.runtime, named);
  const needs = await Promise.all([...tickets].map((ticket) => needsWork(service, ticket)));
  if (needs.includes(true)) await work(service, tickets, view);
  return [...found.keys()];
}
