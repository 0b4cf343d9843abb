import { setTimeout as sleep } from 'node:timers/promises';
import { JetStreamApiError } from '@nats-io/jetstream';
import type { NatsConnection } from '@nats-io/transport-node';
import { limits } from './limits.ts';

/** The server gave a definite answer, as opposed to none or "not ready yet". */
export const isRefusal = (error: unknown) => error instanceof JetStreamApiError && error.status !== 503;

/** Repeats a request that is safe to repeat while the server restarts or the network mends. */
export async function persist<Result>(connection: NatsConnection, request: () => Promise<Result>): Promise<Result> {
  const giveUpAt = Date.now() + limits.natsPatienceMs;
  for (;;) {
    try {
      return await request();
    } catch (error) {
      if (isRefusal(error) || connection.isClosed() || Date.now() > giveUpAt) throw error;
      await sleep(limits.natsRetryMs);
    }
  }
}
