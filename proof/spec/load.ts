import { posix } from 'node:path';
import type { Files } from '../../lib/files.ts';
import { proofLimits } from '../limits.ts';
import type { RunContext } from '../prover.ts';
import type { SuiteRecord } from '../runs.ts';
import { attachSuite } from '../suite/attach.ts';
import type { SuiteOptions } from '../suite/protocol.ts';
import { readSpec, type Spec } from './read.ts';

/** All that a run needs of a spec. */
export interface RunnableSpec {
  source: string;
  /** What it imports of the repository, by path from the spec. */
  modules?: Record<string, string | Buffer>;
  suite?: SuiteOptions;
  uploads?: Files;
  routes?: string[];
  writes?: boolean;
}

export type LoadedSpec = Spec & RunnableSpec & { record?: SuiteRecord };

/** The routes that are worth loading ahead, and safe to. A query may carry an order or a token that works once. */
export function toWarmUpRoutes(addresses: (string | null | undefined)[]) {
  const routes = addresses.flatMap((address) => {
    const url = address && URL.parse(address, 'http://localhost');
    return url && /^https?:$/.test(url.protocol) ? url.pathname + (url.hash.match(/^#!?\/[^?]*/) ?? '') : [];
  });
  return [...new Set(routes)]
    .filter((route) => !/(log|sign)[-_]?(out|off)/i.test(route))
    .slice(0, proofLimits.warmUpRoutesMax);
}

/** They come from the base on both sides, so that a fix cannot change what the spec uploads. */
async function readUploads({ slot, base, signal, readAttachment }: RunContext, paths: string[]) {
  const uploads: Files = {};
  const wanted = [...new Set(paths.map(posix.normalize))].filter((path) => !path.startsWith('../'));
  if (wanted.length === 0) return uploads;
  const checkout = await slot.checkout(base, { installed: false, signal });
  try {
    for (const path of wanted.slice(0, proofLimits.specUploadsMax)) {
      const attached = path.startsWith('attachments/')
        ? await readAttachment?.(path.slice('attachments/'.length))
        : undefined;
      const content = attached ?? (await checkout.read(path, signal))[path];
      if (content) uploads[path] = content;
    }
    return uploads;
  } finally {
    await checkout.dispose();
  }
}

/** Either why a spec is refused, or the spec with all that its runs need. Throws `AppStartError`. */
export async function loadSpec(
  context: RunContext,
  bytes: Buffer,
  knownRoutes: string[] = [],
): Promise<LoadedSpec | { refusal: string }> {
  const { signIn, suite } = context.app;
  const read = readSpec(bytes, { signedIn: signIn !== undefined, mayImport: Boolean(suite?.imports.length) });
  const spec = suite && !('refusal' in read) ? await attachSuite(context, suite, read) : read;
  if ('refusal' in spec) return spec;
  const loaded: LoadedSpec = spec;
  const routes = toWarmUpRoutes([...spec.routes, ...knownRoutes, context.route]);
  const uploads = await readUploads(context, spec.setsFiles ? spec.filePaths : []);
  return { ...loaded, routes, uploads: { ...loaded.uploads, ...uploads } };
}
