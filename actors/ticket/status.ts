import type { BreakerContext } from '../../machines/breaker.ts';
import type { Board, Row } from '../../projections/board.ts';
import { blockerOf } from '../steps/gate.ts';
import { holdsOn } from './holds.ts';

export interface Urls {
  dashboard: string | null;
  webhook: string | null;
  nats: string | null;
}
export const noUrls: Urls = { dashboard: null, webhook: null, nats: null };

const minuteOf = (time: number) => `${new Date(time).toISOString().slice(0, 16).replace('T', ' ')} UTC`;

/** Why a ticket is where it is. It reads no clock, so a replay says the same. */
export function reasonFor(row: Row, breaker: BreakerContext) {
  if (row.reason) return row.reason;
  if (row.worker) return `Running ${row.state}.`;
  const blocker = blockerOf(breaker, holdsOn(row, breaker), 0);
  if (!blocker) return row.state === 'collect' ? 'Queued.' : `Queued, to go on at ${row.state}.`;
  return blocker.until ? `Waiting until ${minuteOf(blocker.until)}. ${blocker.reason}` : blocker.reason;
}

/** A ticket as scripts read it, but for its phases. */
const summaryOf = (row: Row, breaker: BreakerContext) => ({
  key: row.key,
  title: row.title,
  outcome: row.outcome,
  reason: reasonFor(row, breaker),
  phase: row.outcome ? null : row.state,
  awaits: row.awaits,
  branch: row.branch,
  pullRequest: row.pullRequest,
  introducedBy: row.introducedBy,
  attempts: row.attempts,
  rounds: row.rounds,
  agentRuns: row.agentRuns,
  costUsd: row.costUsd,
});

export const ticketOf = (board: Board, row: Row) => ({
  ...summaryOf(row, board.overview.breaker),
  phases: board.phases(row.id),
});

/** What `status --json` prints. It is put together as bytes, since most of a long one is already JSON. */
export function statusJson(board: Board, urls: Urls, refused: string[] = [], configProblem: string | null = null) {
  const { breaker } = board.overview;
  const head = {
    breaker: { state: breaker.reason === null ? 'closed' : 'open', reason: breaker.reason },
    paused: breaker.paused,
    urls,
    refused,
    configuration: { problem: configProblem },
  };
  const parts: Buffer[] = [];
  let pending = `${JSON.stringify(head).slice(0, -1)},"tickets":[`;
  for (const row of board.rows.values()) {
    const summary = JSON.stringify(summaryOf(row, breaker)).slice(0, -1);
    parts.push(Buffer.from(`${parts.length > 0 ? '},' : pending}${summary},"phases":`), board.phasesJson(row.id));
    pending = '}';
  }
  return Buffer.concat([...parts, Buffer.from(`${pending}]}\n`)]);
}
