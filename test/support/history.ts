import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { jetstream } from '@nats-io/jetstream';
import { onTestFinished } from 'vitest';
import { defaultMinutes, isModelPhase } from '../../actors/ticket/phases.ts';
import { formatVersion } from '../../events/entry.ts';
import { defaultCaps, limits, ticketBounds } from '../../events/limits.ts';
import { subjects } from '../../events/subjects.ts';
import { parseEntry } from '../../machines/entry.ts';
import { machines } from '../../machines/machines.ts';
import { initialState, nextState } from '../../machines/state.ts';
import { owesWork } from '../../machines/ticket/phases.ts';
import { measureKpis } from '../../projections/kpi/kpis.ts';
import { withTables } from '../../projections/kpi/tables.ts';
import { usualVerdict } from '../machines/answers.ts';

export const [minute, day] = [60_000, 86_400_000];

/** An actor whose entries, as its real machine decides them, go to `drafts`. */
function actorIn(drafts, actor, id) {
  let now = initialState(machines[actor]);
  return (at: number, { type, ...data }) => {
    now = nextState(machines[actor], now, { type, ...data, at });
    if (!now) throw new Error(`The ${actor} machine refused ${type}.`);
    drafts.push({ v: formatVersion, at: new Date(at).toISOString(), actor, id, type, data, ...now });
    return now;
  };
}

function resultOf(phase, { end, app, local, byPerson, obvious }, { spec }) {
  const pullRequest = local ? null : { id: 'PR-KEY', url: 'https://example.test/pull/KEY' };
  return (
    {
      target: { verdict: 'FOUND', found: { app } },
      triage: { verdict: end === 'declined' ? 'NOT_A_BUG' : 'BUG' },
      prepare: { verdict: 'READY', found: { base: 'base' } },
      reproduce: { verdict: byPerson ? 'NOT_REPRODUCED' : 'REPRODUCED' },
      confirm: { verdict: 'REPRODUCED', found: { spec: 'spec' } },
      analyze: { verdict: obvious ? 'OBVIOUS' : 'FOUND' },
      fix: { verdict: end === 'unfixed' ? 'REFUSED' : 'CHANGED', found: { candidate: 'tree' } },
      validate: { verdict: 'FIXED', found: { proof: { spec, base: 'base', tree: 'tree' } } },
      commit: { verdict: 'COMMITTED', found: { branch: 'fix/KEY' } },
      publish: { found: { publication: { branch: 'fix/KEY', head: 'head', pullRequest, draft: !!byPerson } } },
      rollback: { verdict: 'SPENT' },
    }[phase] ?? { verdict: usualVerdict(phase) }
  );
}

/** One way through the real machines, from time zero, for a ticket named KEY. */
function walk(way) {
  const drafts = [];
  const [issue, ledger] = ['issue', 'ledger'].map((actor) => actorIn(drafts, actor, 'file:KEY'));
  const ticket = { source: 'file', id: 'KEY', key: 'KEY', title: 'Bug KEY', location: '/KEY.md', priority: 3 };
  let [at, overruns] = [0, way.planTimeouts ?? 0];
  let now = issue(at, {
    type: 'admitted',
    ticket: { ...ticket, createdAt: 0, status: 'open', revision: 'first', lastReply: null },
    bounds: ticketBounds,
  });
  while (way.end !== 'queued' && (owesWork(now.state) || now.state === 'waiting')) {
    const demonstration = { artifacts: 'recording', tree: now.context.candidate, verdict: 'FIXED' };
    if (now.state === 'waiting') now = issue(at, { type: 'demonstrated', demonstration });
    if (!now.context.owner) now = issue(at, { type: 'claimed', worker: 'worker', lease: 1 });
    const stamp = { step: now.context.step, phase: now.state };
    const costUsd = isModelPhase(now.state) ? (way.runUsd ?? 0.25) : undefined;
    const request = {
      step: stamp.step,
      generation: 1,
      attempt: '1.1',
      need: 'run',
      caps: { ...defaultCaps, attempts: 3 },
    };
    if (costUsd !== undefined) ledger(at, { type: 'reserved', ...request });
    issue(at, { type: 'phase.started', ...stamp, deadline: at + day });
    const timedOut = now.state === 'plan' && overruns-- > 0;
    at += timedOut ? 15 * minute : (costUsd === undefined ? 0.25 : (way.runMinutes ?? 3)) * minute;
    if (costUsd !== undefined) ledger(at, { type: 'settled', step: stamp.step, usd: costUsd });
    const failure = timedOut ? 'retryable' : way.end === 'failed' && now.state === 'reproduce' && 'permanent';
    const ending = failure
      ? { type: 'phase.failed', kind: failure, reason: 'It went wrong.', timedOut }
      : { type: 'phase.completed', ...resultOf(now.state, way, now.context) };
    now = issue(at, { ...ending, ...stamp, costUsd });
  }
  return JSON.stringify(drafts);
}

const walks = new Map<string, string>();

function review(drafts, key, at, { state = 'open', files = ['a.js'], edited, later, comment, reopened, cause }) {
  const outcome = actorIn(drafts, 'outcome', `PR-${key}`);
  const place = { url: `https://example.test/pull/${key}`, baseBranch: 'main', base: 'base', head: 'head' };
  outcome(at, { type: 'pushed', ticket: `file:${key}`, ...place, files });
  const endedAt = at + day;
  if (comment)
    outcome(endedAt, { type: 'commented', comments: [{ id: '1', author: 'ann', text: comment, path: null }] });
  if (edited) outcome(endedAt, { type: 'edited', commits: ['edit'], files: edited });
  if (state === 'open') return;
  outcome(endedAt, { type: state, endedAt, commit: `merge-${key}` });
  const usual = { commit: 'later', committedAt: endedAt, namesTicket: true, reverts: false };
  if (later) outcome(endedAt, { type: 'followed', commits: [{ ...usual, ...later }] });
  for (const closed of reopened ? [true, false] : []) outcome(endedAt, { type: 'ticket.seen', closed });
  outcome(endedAt + limits.laterCommitsWatchMs, { type: 'settled' });
  if (!cause) return;
  const auditor = actorIn(drafts, 'auditor', 'earlier');
  const { step } = auditor(endedAt, { type: 'audit.requested', by: 'person' }).context;
  auditor(endedAt, { type: 'phase.started', step, phase: 'label', owner: 'test', deadline: endedAt });
  auditor(endedAt, { type: 'phase.completed', step, phase: 'label', labels: [{ pullRequest: `PR-${key}`, cause }] });
}

let made = 0;

/** The entries of one made-up ticket, and of what people did with its pull request. */
export function ticketEntries({ at = Date.UTC(2026, 0, 1), key = `T${++made}`, pr = {}, ...rest } = {}) {
  const way = { end: 'published', app: 'shop', ...rest };
  const name = JSON.stringify(way);
  if (!walks.has(name)) walks.set(name, walk(way));
  const drafts = JSON.parse(walks.get(name).replaceAll('KEY', key));
  for (const draft of drafts) draft.at = new Date(at + Date.parse(draft.at)).toISOString();
  if (way.end === 'published' && !way.local) review(drafts, key, Date.parse(drafts.at(-1).at), pr);
  return drafts;
}

export const many = (count: number, options) =>
  Array.from({ length: count }, (_, index) =>
    ticketEntries(typeof options === 'function' ? options(index) : options),
  ).flat();

/** `count` tickets spread evenly over a time, of whose pull requests people merge `merged` in every ten. */
export const period = (count: number, from: number, to: number, merged: number, more = {}) =>
  many(count, (index) => ({
    at: Math.round(from + ((to - from) * index) / count),
    pr: { state: index % 10 < merged ? 'merged' : 'closed' },
    ...more,
  }));

export const logOf = (drafts, identity = 'test') => ({
  identity,
  async read({ after = 0 }, onEntry) {
    for (let index = after; index < drafts.length; index++) onEntry(parseEntry({ seq: index + 1, ...drafts[index] }));
  },
});

export function tablesPath() {
  const folder = mkdtempSync(join(tmpdir(), 'issue-fixer-tables-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return join(folder, 'kpi.duckdb');
}

export const kpisOf = (drafts, selection = {}, settings = {}, path = tablesPath()) =>
  withTables(logOf(drafts), path, (query) =>
    measureKpis(query, selection, { ...settings, minutes: { ...defaultMinutes, ...settings.minutes } }),
  );

/** Adds entries to a real log, whose stream must exist. */
export async function seed(connection, drafts) {
  const client = jetstream(connection, { timeout: 60_000 });
  for (let start = 0; start < drafts.length; start += 500) {
    const batch = drafts.slice(start, start + 500);
    await Promise.all(
      batch.map((draft) => client.publish(subjects.actor(draft.actor, draft.id), JSON.stringify(draft))),
    );
  }
}
