import { JetStreamApiCodes, JetStreamApiError, type JetStreamManager, type StreamConfig } from '@nats-io/jetstream';

export const hasCode = (error: unknown, code: number) => error instanceof JetStreamApiError && error.code === code;

/** Always one replica: before 2.9.21, a replicated stream lets several writers win one compare-and-set. */
export async function ensureStream(manager: JetStreamManager, config: Partial<StreamConfig> & { name: string }) {
  try {
    return await manager.streams.info(config.name);
  } catch (error) {
    if (!hasCode(error, JetStreamApiCodes.StreamNotFound)) throw error;
    return manager.streams.add({ ...config, num_replicas: 1 });
  }
}
