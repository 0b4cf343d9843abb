import { Objm } from '@nats-io/obj';
import { type NatsConnection, nanos } from '@nats-io/transport-node';
import { LRUCache } from 'lru-cache';
import { digest } from '../lib/digest.ts';
import { limits } from './limits.ts';
import { readObject, writeObject } from './objects.ts';
import { retryWhileDown } from './retry.ts';
import { token } from './subjects.ts';

export interface Artifact {
  hash: string;
  /** Video and transcripts are removed after `limits.bulkyArtifactTtlMs`. Nothing else ever is. */
  expires?: true;
}

export interface ArtifactStore {
  put(ticket: string, content: Buffer, expires: boolean): Promise<Artifact>;
  /** Null once it has expired. */
  get(ticket: string, artifact: Artifact): Promise<Buffer | null>;
  has(ticket: string, artifact: Artifact): Promise<boolean>;
}

export const hashOf = (content: Buffer | string) => digest(content).slice(0, 32);

const [keptName, expiringName] = ['issue-fixer-artifacts', 'issue-fixer-expiring'] as const;

/** Every bucket, by its name. */
export async function openBuckets(connection: NatsConnection) {
  const buckets = new Objm(connection);
  const [kept, expiring] = await retryWhileDown(connection, () =>
    Promise.all([buckets.create(keptName), buckets.create(expiringName, { ttl: nanos(limits.bulkyArtifactTtlMs) })]),
  );
  return { [keptName]: kept, [expiringName]: expiring };
}

export async function openArtifacts(connection: NatsConnection): Promise<ArtifactStore> {
  const { [keptName]: kept, [expiringName]: expiring } = await openBuckets(connection);
  const objectName = (ticket: string, hash: string) => `${token(ticket)}/${hash}`;
  // One phase's artifacts are the next one's inputs.
  const recent = new LRUCache<string, Buffer>({
    maxSize: limits.cachedArtifactsBytesMax,
    sizeCalculation: (content) => content.length + limits.cachedArtifactOverheadBytes,
  });

  return {
    async put(ticket, content, expires) {
      if (content.length > limits.artifactBytesMax) {
        throw new Error(
          `An artifact of ${content.length} bytes cannot be stored: the limit is ${limits.artifactBytesMax}.`,
        );
      }
      const hash = hashOf(content);
      const bucket = expires ? expiring : kept;
      await writeObject(connection, bucket, objectName(ticket, hash), content);
      if (expires) return { hash, expires };
      recent.set(objectName(ticket, hash), content);
      return { hash };
    },
    async get(ticket, { hash, expires }) {
      const name = objectName(ticket, hash);
      return recent.get(name) ?? readObject(connection, expires ? expiring : kept, name);
    },
    async has(ticket, { hash, expires }) {
      const info = await retryWhileDown(connection, () => (expires ? expiring : kept).info(objectName(ticket, hash)));
      return info !== null && !info.deleted;
    },
  };
}
