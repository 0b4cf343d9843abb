import { limits } from '../events/limits.ts';
import { subjects } from '../events/subjects.ts';
import type { Store } from './store.ts';

/** A running service's reply, or null if there is none. */
export const askService = <Reply>({ nats }: Store, command: string) =>
  nats.connection.request(subjects.operator(command), '', { timeout: limits.natsRequestMs }).then(
    (reply) => reply.json<Reply>(),
    () => null,
  );
