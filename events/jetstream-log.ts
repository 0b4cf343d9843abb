import {
  JetStreamApiCodes,
  type JsMsg,
  jetstream,
  jetstreamManager,
  type MsgRequest,
  type StoredMsg,
} from '@nats-io/jetstream';
import { type NatsConnection, nanos, nuid } from '@nats-io/transport-node';
import { type Draft, type Entry, formatVersion } from './entry.ts';
import { limits } from './limits.ts';
import type { EventLog, Reading } from './log.ts';
import { persist } from './persist.ts';
import { ensureStream, hasCode } from './streams.ts';
import { subjects } from './subjects.ts';

const stream = 'ISSUE_FIXER_EVENTS';

/** Someone else may publish on our subjects, and nothing can be deleted. That becomes an entry which no actor takes. */
function entryOf(message: StoredMsg | JsMsg): Entry {
  const { seq } = message;
  try {
    const entry = { seq, ...message.json<Draft>() };
    if (entry.v && entry.actor && entry.id && entry.data && entry.context) return entry;
  } catch {
    // It is not even JSON.
  }
  const stray = {
    v: formatVersion,
    at: message.time.toISOString(),
    actor: 'stray' as const,
    id: message.subject,
    type: 'published',
  };
  return { seq, ...stray, data: { text: message.string() }, state: 'stray', context: {} };
}

export async function openLog(connection: NatsConnection): Promise<EventLog> {
  const client = jetstream(connection, { timeout: limits.natsRequestMs });
  const manager = await jetstreamManager(connection, { checkAPI: false, timeout: limits.natsRequestMs });
  const { created } = await persist(connection, () =>
    ensureStream(manager, {
      name: stream,
      subjects: [subjects.events],
      duplicate_window: nanos(limits.natsRepeatWindowMs),
      deny_delete: true,
      deny_purge: true,
    }),
  );

  const find = async (query: MsgRequest) => {
    const message = await persist(connection, () => manager.streams.getMessage(stream, query));
    return message && entryOf(message);
  };
  const lastOn = (subject: string) => find({ last_by_subj: subject });
  const end = async () => (await persist(connection, () => manager.streams.info(stream))).state.last_seq;

  /** Reads with one consumer, and returns early if the connection breaks, since the server forgets it. */
  async function readOnce(
    filter: string,
    after: number,
    signal: AbortSignal | undefined,
    onEntry: (entry: Entry) => Promise<boolean>,
  ) {
    const { consumer, messages } = await persist(connection, async () => {
      const consumer = await client.consumers.get(stream, { filter_subjects: filter, opt_start_seq: after + 1 });
      return { consumer, messages: await consumer.consume({ max_messages: limits.readBatchMax }) };
    });
    const stop = () => messages.stop();
    const statuses = connection.status() as ReturnType<NatsConnection['status']> & { stop(): void };
    void (async () => {
      for await (const status of statuses) if (status.type === 'reconnect') stop();
    })();
    signal?.addEventListener('abort', stop);
    if (signal?.aborted) stop();
    try {
      for await (const message of messages) if (!(await onEntry(entryOf(message)))) break;
    } finally {
      signal?.removeEventListener('abort', stop);
      statuses.stop();
      // Left to lapse, it would be offered every append for minutes.
      consumer.delete().catch(() => {});
    }
  }

  async function read({ after = 0, of, follow }: Reading, onEntry: (entry: Entry) => unknown) {
    const filter = of ? subjects.actor(of.actor, of.id) : subjects.events;
    const last = follow ? Infinity : of ? ((await lastOn(filter))?.seq ?? 0) : await end();
    let seen = after;
    while (seen < last && !follow?.aborted) {
      await readOnce(filter, seen, follow, async (entry) => {
        seen = entry.seq;
        await onEntry(entry);
        return seen < last;
      });
    }
  }

  return {
    identity: created,
    append(draft, expected) {
      // If the reply is lost, the id tells our own first try from someone else's.
      const options = { msgID: nuid.next(), expect: { lastSubjectSequence: expected } };
      return persist(connection, async () => {
        try {
          return (await client.publish(subjects.actor(draft.actor, draft.id), JSON.stringify(draft), options)).seq;
        } catch (error) {
          if (hasCode(error, JetStreamApiCodes.StreamWrongLastSequence)) return null;
          throw error;
        }
      });
    },
    last: (actor, id) => lastOn(subjects.actor(actor, id)),
    entry: async (seq) => (seq > 0 ? find({ seq }) : null),
    end,
    read,
  };
}
