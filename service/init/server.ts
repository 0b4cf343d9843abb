import type { DatabaseName } from '../../apps/services/databases.ts';

/** A program of the repository that answers HTTP: a dev server, an API, or a whole web framework. */
export interface Server {
  name: string;
  folder: string;
  /** A shell command that starts it on `$PORT`. */
  serve: string;
  /** What `serve` was recognised as. Null where it is only a guess. */
  framework: string | null;
  /** Where it listens on a developer's machine, and so where the other parts look for it. */
  usualPort?: number;
  /** Set where it does not answer at `http://localhost:$PORT`. */
  origin?: string;
  env?: Record<string, string>;
}

/** What a part of the repository needs before it can run. */
export interface Needs {
  databases: DatabaseName[];
  env: Record<string, string>;
  /** Commands for `setup`. */
  setup: string[];
  /** Commands for `seed`. */
  seed: string[];
}

/** A server that is not written for Node, with all that no package.json says of it. */
export interface Site extends Server {
  needs: Needs;
  checks: string[];
}
