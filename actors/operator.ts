import { limits, ticketBounds } from '../events/limits.ts';
import { UsageError } from '../lib/errors.ts';
import { shared } from '../machines/machines.ts';
import type { Board, Row } from '../projections/board.ts';
import { refundStreak } from './leader/refund.ts';
import type { EventFor, Runtime } from './runtime/runtime.ts';

export function findTicket(board: Board, key: string): Row {
  const wanted = key.normalize('NFC');
  const rows = [...board.rows.values()];
  const row =
    rows.findLast((one) => one.key === wanted) ??
    rows.findLast((one) => one.key.toLowerCase() === wanted.toLowerCase());
  if (!row) throw new UsageError(`There is no ticket "${key}". \`issue-fixer status\` lists the known ones.`);
  return row;
}

/** What people can tell the system, the same from the command line, over NATS and on the dashboard. */
export function operator(runtime: Runtime, board: () => Promise<Board>) {
  async function tell(key: string, event: EventFor<'issue'>, refusal: string) {
    const row = findTicket(await board(), key);
    const { taken, state } = await runtime.send('issue', row.id, event);
    if (!taken) throw new UsageError(`${row.key} is ${row.outcome ? state : `at ${state}`}: ${refusal}`);
    return row.key;
  }
  const retried = { type: 'retried', bounds: ticketBounds } as const;

  return {
    async retry(key: string) {
      return `${await tell(key, retried, 'only a ticket with an outcome can be retried. Cancel it first.')} is queued again.`;
    },
    async retryFailed() {
      const failed = [...(await board()).rows.values()].filter(({ state }) => state === 'failed');
      for (const { id } of failed.sort((a, b) => a.priority - b.priority || a.admitted - b.admitted)) {
        await runtime.send('issue', id, retried);
      }
      return failed.length > 0 ? `Queued again: ${failed.map(({ key }) => key).join(', ')}.` : 'No ticket has failed.';
    },
    async cancel(key: string) {
      const event = { type: 'cancelled', reason: 'An operator cancelled it.' } as const;
      return `${await tell(key, event, 'it is too late to cancel it.')} is cancelled.`;
    },
    async answer(key: string, text: string) {
      if (!text.trim()) throw new UsageError('The answer is empty. Write what the question asks for.');
      if (text.length > limits.answerCharsMax) {
        throw new UsageError(
          `The answer is longer than ${limits.answerCharsMax} characters. Put it in the ticket instead.`,
        );
      }
      return `${await tell(key, { type: 'answered', text }, 'it is not waiting for an answer.')} is queued with your answer.`;
    },
    async pause() {
      await runtime.send('breaker', shared, { type: 'paused' });
      return 'Paused. Running phases will end, and no more will start until `issue-fixer resume`.';
    },
    async resume() {
      const { state } = await runtime.send('breaker', shared, { type: 'resumed' });
      return state === 'open' ? 'Resumed, but the breaker is open: `issue-fixer breaker reset` closes it.' : 'Resumed.';
    },
    async resetBreaker() {
      const { taken, context } = await runtime.send('breaker', shared, { type: 'reset' });
      await refundStreak(runtime, context);
      return taken ? 'The breaker is closed.' : 'The breaker was already closed.';
    },
  };
}

export type Operator = ReturnType<typeof operator>;
