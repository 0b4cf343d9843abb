export interface Remote {
  /** A path or a URL, with no credential in it. */
  url: string;
  /** An `Authorization` header, given to the one git process that needs it. */
  authorization?: string;
  /** The remote lacks the files of older commits, as a partial clone does. */
  tipOnly?: boolean;
  /** The hooks that a local remote names in its settings. Newer versions of git run them unless each is turned off. */
  hooks?: string[];
  /** The user's own way to sign in: variables for ssh and credential helpers, and settings that come after ours. */
  login?: { env: NodeJS.ProcessEnv; settings: [key: string, value: string][] };
}

export interface Signature {
  name: string;
  email: string;
  /** Epoch milliseconds. */
  at: number;
}

export interface Change {
  path: string;
  status: 'added' | 'modified' | 'deleted';
  /** The new mode, such as `100644`. */
  mode: string;
  added: number;
  removed: number;
}

export interface TreeEntry {
  path: string;
  /** Such as `100644`. */
  mode: string;
  /** Of its content, or for a submodule of its commit. */
  id: string;
}

export interface Description {
  tree: string;
  parents: string[];
  message: string;
  authorName: string;
  committerName: string;
}

/** On every commit that we make. An amend or a rebase keeps the author and the message, but not this. */
export const committerName = 'Issue-Fixer';

/** Git could not talk to a remote, or the remote refused. */
export class RemoteError extends Error {}

/** Our own bare repository. Every change to shared git state goes through it, one at a time. It repairs itself. */
export interface Repository {
  readonly gitDir: string;
  /** A branch's head, or a commit by its full hash. Null if the remote has neither. Throws `RemoteError`. */
  fetch(remote: Remote, branch: string, signal: AbortSignal): Promise<string | null>;
  /** Makes our own branches the same as the remote's. Throws `RemoteError`. */
  fetchAll(remote: Remote, signal: AbortSignal): Promise<void>;
  /** Throws `RemoteError`. */
  listBranches(remote: Remote, signal: AbortSignal): Promise<string[]>;
  /** Sets the remote branch to `commit`, or deletes it for null, only if it is now `expected`. Throws `RemoteError`. */
  push(
    remote: Remote,
    update: { branch: string; commit: string | null; expected: string | null },
    signal: AbortSignal,
  ): Promise<void>;
  /** The tree of `commit` with an untrusted patch applied, or null if it does not apply. */
  apply(commit: string, patch: Buffer): Promise<string | null>;
  /** The tree of `onto` with the change that `commit` made to its parent, or null on a conflict. */
  rebase(commit: string, onto: string): Promise<string | null>;
  /** A tree with this file added or replaced. */
  addFile(tree: string, path: string, content: Buffer, mode?: string): Promise<string>;
  /** A tree in which `paths` are as they are in `source`, or absent where it lacks them. */
  restore(tree: string, source: string, paths: string[]): Promise<string>;
  /** The same arguments always give the same commit. */
  commit(parts: { tree: string; parent: string; message: string; author: Signature }): Promise<string>;
  /** Whether the commit and all its files can be read. */
  has(commit: string): Promise<boolean>;
  describe(commit: string): Promise<Description>;
  /** The commits in `from..to` whose message contains `text`, newest first. */
  search(from: string, to: string, text: string): Promise<string[]>;
  /** The commit, its first parent and so on, up to `max` of them and without those that `not` builds on. */
  firstParents(commit: string, options: { max: number; not?: string }): Promise<string[]>;
  /** The newest commit that both build on, if there is one. */
  mergeBase(one: string, other: string): Promise<string | null>;
  /** A binary patch between two commits or trees. */
  diff(from: string, to: string): Promise<Buffer>;
  /** A rename is a deletion and an addition. */
  changes(from: string, to: string): Promise<Change[]>;
  listFiles(commit: string): Promise<string[]>;
  listEntries(commit: string): Promise<TreeEntry[]>;
  readFile(commit: string, path: string): Promise<Buffer | null>;
  /** Those of `paths` that the attributes in `tree` give a filter such as Git LFS, with the filter's name. */
  findFilters(tree: string, paths: string[]): Promise<Map<string, string>>;
  /** The commits in `from..to` that touch any of `paths`, or all without them, oldest first. */
  log(
    from: string,
    to: string,
    paths?: string[],
  ): Promise<{ commit: string; at: number; message: string; files: string[] }[]>;
  /**
   * Makes a detached worktree in `folder`, or moves the one there, and gives the worktree's own git folder, which lies
   * inside `gitDir`. Only files that differ are written. Whatever is not in the commit is removed, ignored files too.
   */
  checkout(folder: string, commit: string): Promise<string>;
  /** Also when the worktree is broken or already gone. */
  removeWorktree(folder: string): Promise<void>;
  /** Drops every commit that no fetched branch or worktree holds. Call it only while nothing else uses the repository. */
  collectGarbage(): Promise<void>;
}
