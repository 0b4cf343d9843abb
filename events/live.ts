import { jetstream } from '@nats-io/jetstream';
import { type NatsConnection, nanos } from '@nats-io/transport-node';
import { z } from 'zod';
import { limits } from './limits.ts';
import { retryWhileDown } from './retry.ts';
import { ensureStream, openManager } from './streams.ts';
import { subjects } from './subjects.ts';

const liveRun = z.object({
  side: z.enum(['base', 'candidate', 'reverted']),
  commit: z.string(),
  number: z.int(),
  count: z.int(),
  /** Null while it runs. */
  result: z
    .object({ outcome: z.enum(['passed', 'failed', 'invalid']), detail: z.string(), durationMs: z.number() })
    .nullable(),
});
export type LiveRun = z.infer<typeof liveRun>;

const liveStep = z.object({
  prompt: z.string().optional(),
  /** The newest lines that the agent has printed, and whether there were earlier ones. */
  transcript: z.string().optional(),
  isCut: z.boolean().optional(),
  costUsd: z.number().optional(),
  /** In the order in which they started. */
  runs: z.array(liveRun).optional(),
});

/** What one step has done so far, without secrets. */
export type LiveStep = z.infer<typeof liveStep>;

/**
 * The latest state of each running step, for any process to read. It is no part of the log, and nothing is decided by it.
 * That of a step which did not complete stays, since it may be all that the step left.
 */
export interface LiveSteps {
  write(id: string, step: number, state: LiveStep): Promise<unknown>;
  read(id: string, step: number): Promise<LiveStep | null>;
  remove(id: string, step: number): Promise<unknown>;
}

const stream = 'ISSUE_FIXER_LIVE';

export async function openLiveSteps(connection: NatsConnection): Promise<LiveSteps> {
  const client = jetstream(connection, { timeout: limits.natsRequestMs });
  const manager = await openManager(connection);
  await retryWhileDown(connection, () =>
    ensureStream(manager, {
      name: stream,
      subjects: [subjects.liveSteps],
      max_msgs_per_subject: 1,
      max_msgs: limits.liveStepsMax,
      max_age: nanos(limits.bulkyArtifactTtlMs),
    }),
  );
  return {
    write: (id, step, state) => client.publish(subjects.liveStep(id, step), JSON.stringify(state)),
    async read(id, step) {
      const query = { last_by_subj: subjects.liveStep(id, step) };
      const found = await retryWhileDown(connection, () => manager.streams.getMessage(stream, query));
      return (found && liveStep.safeParse(found.json()).data) ?? null;
    },
    remove: (id, step) => manager.streams.purge(stream, { filter: subjects.liveStep(id, step) }),
  };
}
