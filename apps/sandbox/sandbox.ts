import type { Socket } from 'node:net';
import type { Readable } from 'node:stream';
import type { Refusal } from './network/refusals.ts';

/** A host folder, file or socket that a confined program may see, at `sandbox.pathOf(mount)`. */
export interface Mount {
  hostPath: string;
  /** Where it appears inside. Without a name it keeps its host path, as installed programs need. */
  name?: string;
  writable?: boolean;
}

/** A private, writable view of read-only layers. Writes reach neither the layers nor any other view. */
export interface View {
  /** Where confined programs see it. */
  readonly path: string;
  /** Ends the view, and moves a folder that holds at least all that was written to `destination`. It is untrusted. */
  keep(destination: string): Promise<void>;
  /** Ends its program. Its files are removed in the background. */
  dispose(): Promise<void>;
}

/** A server in one sandbox that programs in other sandboxes can be given. */
export interface Endpoint {
  /** The port on `localhost`, the same for the server and for its clients. */
  readonly port: number;
  /** A connection from our own process. It fails, or closes at once, while nothing listens. */
  connect(): Promise<Socket>;
  dispose(): Promise<void>;
}

export interface Network {
  /** Outside hosts reached through the proxy: `name` or `*.name` for ports 80 and 443, or `name:port`. */
  hosts?: string[];
  /**
   * Like `hosts`, for GET, HEAD and OPTIONS only. A host in both lists may be written to. The proxy ends TLS for these:
   * Chromium needs `--ignore-certificate-errors-spki-list=$ISSUE_FIXER_PROXY_SPKI`, and other programs need nothing.
   */
  readOnlyHosts?: string[];
  /** Where on a read-only host GraphQL queries pass, and mutations do not. Each is a URL, or a path on any of them. */
  graphql?: string[];
  /** Where on a read-only host any POST passes, in the same form. */
  posts?: string[];
  /** The setting that a refusal names for allowing a host, if it is not the app's. */
  hostsSetting?: string;
  /** Ports of the host's own loopback, which keep their numbers inside. */
  loopback?: number[];
  /** The endpoint on whose port this program listens. */
  serves?: Endpoint;
  /** More endpoints on whose ports it listens. */
  alsoServes?: Endpoint[];
  reaches?: Endpoint[];
}

export interface Launch {
  command: string[];
  /** The working directory. One program at a time may use a view. */
  view?: View;
  /** The working directory, as seen inside, where there is no view. */
  cwd?: string;
  /** Added to a minimal environment: nothing else of ours is inherited. */
  env?: Record<string, string>;
  mounts?: Mount[];
  network?: Network;
  stdin?: string | Buffer;
  /** Leaves stdin open and silent: many file watchers exit when it ends. */
  holdsStdin?: boolean;
  /** Readable once on file descriptor 3, and nowhere else. */
  secret?: string;
  /** Ends the program and everything that it started. */
  signal?: AbortSignal;
}

export interface SandboxedProgram {
  readonly stdout: Readable;
  readonly stderr: Readable;
  /** The exit status, once the program and everything that it started are gone. Null if it was stopped. */
  readonly exited: Promise<number | null>;
  /** Why it was ended, if it went over a quota. Its status is then 137, and its `stderr` ends with these words. */
  exceeded(): string | undefined;
  /** How much of its memory quota it held when that was last measured. */
  memoryShare(): number;
  /** What the proxy has refused it so far. Each is also written to its `stderr`. */
  refusals(): Refusal[];
  /** The refusal, if it has no way to reach `url`. Not every attempt comes past the proxy. */
  blocked(url: URL): Refusal | undefined;
  stop(): Promise<void>;
}

export interface Sandbox {
  start(launch: Launch): Promise<SandboxedProgram>;
  pathOf(mount: Mount): string;
  /**
   * Later layers hide earlier ones. They must not change while the view is in use.
   * A copy of `copied` lies on top, as if it had been written in the view: only there can folders be renamed.
   */
  view(layers: string[], copied?: string): Promise<View>;
  /** `port` is a wish: without a sandbox, servers share the host's ports and get a free one. */
  endpoint(port: number): Promise<Endpoint>;
  /** A fresh host folder that the caller removes. Its path is short enough to hold a Unix socket. */
  scratch(): Promise<string>;
  /** Ends every program, and removes every view and scratch folder. */
  close(): Promise<void>;
}
