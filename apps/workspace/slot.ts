import type { Files } from '../../lib/files.ts';
import type { TreeEntry } from '../../lib/git/repository.ts';
import type { Refusal } from '../sandbox/network/refusals.ts';
import type { Endpoint, Launch, Network, View } from '../sandbox/sandbox.ts';
import type { DatabaseName } from '../services/databases.ts';

export interface App {
  name: string;
  /** A shell command that listens on `$PORT`. */
  serve: string;
  /** A fixed port, for an app whose origin matters. */
  port?: number;
  /** How the browser addresses it, where `$PORT` stands for its port. The default is `http://localhost:$PORT`. */
  origin?: string;
  /** What runs beside each of its servers. The databases start first, and the commands in their order. */
  services?: (DatabaseName | { run: string; port?: number })[];
  /** A shell command that makes the data from which every server starts. */
  seed?: string;
  env?: Record<string, string>;
  /** Outside hosts that the app and its pages may reach. */
  hosts?: string[];
  /** Like `hosts`, but every request that could write is refused. */
  readOnlyHosts?: string[];
  /** The POSTs that pass to those hosts all the same. */
  backend?: Pick<Network, 'graphql' | 'posts'>;
}

export interface Server {
  /** The app's `origin`, with this server's port. */
  readonly origin: string;
  readonly endpoint: Endpoint;
  /** Of its services that pages may call. */
  readonly serviceEndpoints: Endpoint[];
  /** The end of what it has printed. */
  output(): string;
  /** The hosts that we kept it from, and the writes that we refused it. */
  refusals(): Refusal[];
  /** Why it was ended, if it went over a quota. */
  exceeded(): string | undefined;
  /** How much of its memory quota it held when that was last measured. */
  memoryShare(): number;
  /** Resolves once it is gone, for whatever reason. */
  readonly ended: Promise<unknown>;
  /** A text that changes whenever its databases or its seed's files do. Null if that cannot be told. */
  readDataVersion(): Promise<string | null>;
  /** Edits its files into those of another commit. False if it might not take that up. No proof may rest on it then. */
  moveTo(commit: string): Promise<boolean>;
  /** Whether it has read every file that was edited. If not, it may still be running the old code. */
  hasReadEdits(): Promise<boolean>;
  stop(): Promise<void>;
}

/** A throwaway working copy of one commit. */
export interface Checkout {
  /** What a program needs to work in it: the view, and the read-only git folder. */
  readonly launch: Required<Pick<Launch, 'mounts' | 'env'>> & { view: View };
  /** With `seededFor`: its own copy of the databases' data, on which they run beside each command. */
  readonly data?: string;
  /** Everything changed in it that git does not ignore, as a binary patch. It is untrusted. */
  patch(signal: AbortSignal): Promise<Buffer>;
  /** The files that are new in it, whether or not git ignores them, apart from those in `node_modules`. */
  listNewFiles(signal: AbortSignal): Promise<string[]>;
  /** The regular files that a shell pattern matches, by path. They are untrusted. Throws a retryable `ClassifiedError`. */
  read(pattern: string, signal: AbortSignal): Promise<Files>;
  /** Removes the files that a shell pattern matches. */
  remove(pattern: string, signal: AbortSignal): Promise<void>;
  dispose(): Promise<void>;
}

export interface CheckoutOptions {
  /** It is what a fresh clone would be after `setup`. */
  installed: boolean;
  /** The commit's own files are as they were committed, whatever `setup` or Git LFS makes of them, so that a patch holds none of that. */
  forEditing?: boolean;
  /** It holds what this app's `seed` makes, and its commands have the app's databases. */
  seededFor?: App;
  signal: AbortSignal;
}

export interface CommandResult {
  /** Null if it ran out of time. */
  exitCode: number | null;
  /** The end of stdout and stderr together. */
  output: string;
  /** Why it was ended, if it went over a quota. */
  exceeded?: string;
}

export interface RunOptions {
  timeoutMs: number;
  signal: AbortSignal;
  /** Whose variables and hosts the command gets. Without one it has no network. */
  app?: App;
}

/** `setup` failed on a commit, or its dev server did not start. */
export class AppStartError extends Error {
  /** The end of what the command printed. */
  readonly output: string;

  constructor(message: string, output: string) {
    super(message);
    this.output = output;
  }
}

/**
 * Where one ticket's programs run. No program ever writes a slot's own worktrees, so every checkout and server
 * starts from exactly its commit. A slot holds two commits at a time: the base, and one other. Asking for a
 * third ends the servers and checkouts of the one that it replaces.
 */
export interface Slot {
  /** Names the unmodified base. Only there does `setup` get the registry's secret. */
  setBase(commit: string): Promise<void>;
  /** Throws `AppStartError`. */
  checkout(commit: string, options: CheckoutOptions): Promise<Checkout>;
  /** Whether a commit can be served without running `setup`. It counts as asking for that commit. */
  isInstalled(commit: string, signal: AbortSignal): Promise<boolean>;
  listFiles(commit: string): Promise<TreeEntry[]>;
  /** Runs a shell command in a checkout. */
  run(checkout: Checkout, command: string, options: RunOptions): Promise<CommandResult>;
  /**
   * A dev server with its services and the seed's data, which nothing has used yet,
   * on a checkout of its own, ready to answer. Throws `AppStartError`.
   * `signal` ends it at any time.
   */
  serve(commit: string, app: App, signal: AbortSignal): Promise<Server>;
  /**
   * Something fails on the base, and an install that exited with 0 may still be bad. True if the next checkout will have
   * another install, so that a second try is worth it. With `once`, an install that is itself a second try is kept.
   */
  discardInstall(options?: { once: boolean }): Promise<boolean>;
  /** Whether it is waiting for `setup` on the unmodified base, which is no ticket's doing. */
  isInstallingBase(): boolean;
  /** Aborts at the next reset. What outlasts a step ends with this. */
  untilReset(): AbortSignal;
  /** Ends every server and checkout. */
  reset(): Promise<void>;
}
