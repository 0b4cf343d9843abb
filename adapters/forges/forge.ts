export interface Proposal {
  /** Also a trailer of the commit's message. A repeat with the same marker and tree adopts what the first wrote. */
  marker: string;
  /** For a new branch, the name that is wanted. If it is taken, a number is added. */
  branch: string;
  baseBranch: string;
  /** In our own repository. Exactly its tree is published. */
  commit: string;
  /** In a follow-up, the branch's head that `commit` builds on. Otherwise null: the branch is new. */
  onto: string | null;
  /** In a follow-up, the pull request that must still be the open one of that branch. */
  pullRequestId?: string;
  title: string;
  /** Markdown, in which quoted text is already harmless. */
  description: string;
  draft: boolean;
}

export interface Publication {
  branch: string;
  /** The branch's head. It differs from the proposal's commit where the forge signs commits itself. */
  head: string;
  pullRequest: { id: string; url: string } | null;
  /** Where there is no pull request, the id under which `news` tells what becomes of the branch. */
  branchId?: string;
  /** What could not be done beside the pull request itself, such as a label. Each is a sentence for the operator. */
  warnings?: string[];
}

export interface OpenPullRequest {
  url: string;
  title: string;
  branch: string;
  /** Empty if they cannot be read. */
  files: string[];
  ours: boolean;
  /** It comes from a fork of a public repository, so anyone may have written its title and named its files. */
  isFromOutside?: boolean;
  /** Of the latest fix that we put in it. */
  marker: string | null;
}

/** Anyone's pull request that has landed. */
export interface MergedPullRequest {
  /** Its title, its branch and its description. */
  text: string;
  /** The last commit that it put on its base branch. */
  mergeCommit: string;
  /** Of its own last commits, oldest first. */
  messages: string[];
}

/** A fix of ours that waits on a branch, where there are no pull requests. */
export interface OpenBranch {
  branch: string;
  /** Of its commit. */
  title: string;
  marker: string;
}

/** What people have done with one of our pull requests or branches. Times are epoch milliseconds. */
export interface PullRequestNews {
  id: string;
  state: 'open' | 'merged' | 'closed';
  closedAt: number | null;
  head: string;
  mergeCommit: string | null;
  /** Commits by others on the branch, merges of the base aside. */
  foreignCommits: string[];
  /** Agents read these, so in a public repository none is a stranger's. */
  comments: { id: string; author: string; text: string; path: string | null }[];
  /** Standing requests for changes by people with write access, with their inline comments. */
  changeRequests: { id: string; author: string; text: string; at: number }[];
  /** Checks that have failed twice on `head`. */
  failedChecks: { name: string; summary: string }[];
}

/** What a commit of ours would look like. */
export interface SampleFix {
  branch: string;
  baseBranch: string;
  message: string;
  email: string;
}

export interface Refusal {
  /** With its remedy. */
  reason: string;
  /** No fix at all could be published. */
  isCertain: boolean;
}

/** Where code comes from and fixes go. Every method throws `ClassifiedError` for what the service does wrong. */
export interface Forge {
  /** The source of the tickets that a description can close. Another tracker's line would close the wrong issue here. */
  closesTicketsOf?: string;
  /** A sentence for `doctor`. Throws `UsageError` if the configuration cannot work. Writes nothing. */
  verify(): Promise<string>;
  /** Whether people outside the team may be able to read what is published. It is asked anew each time. */
  isPublic(signal: AbortSignal): Promise<boolean>;
  defaultBranch(): Promise<string>;
  /** Brings a branch, or a commit by its full hash, into our own repository. Gives that commit, or null if there is none. */
  fetch(branch: string, signal: AbortSignal): Promise<string | null>;
  listBranches(signal: AbortSignal): Promise<string[]>;
  /** Never replaces a commit, and never changes a pull request that does not hold this very fix. */
  publish(proposal: Proposal, signal: AbortSignal): Promise<Publication>;
  /** Deletes what a `publish` with this marker pushed, if it never got its pull request and nobody has touched it. */
  deleteUnpublished(branch: string, marker: string, signal: AbortSignal): Promise<void>;
  /** Comments on a pull request, once per marker. */
  comment(pullRequestId: string, marker: string, markdown: string, signal: AbortSignal): Promise<void>;
  /** Newest first. */
  openPullRequests(signal: AbortSignal): Promise<OpenPullRequest[]>;
  /** For backtests: about `most` of them, the latest first. */
  mergedPullRequests?(most: number, signal: AbortSignal): Promise<MergedPullRequest[]>;
  /** Only where there are no pull requests: those that change any of `files`, and are not merged into the base. */
  openBranches?(baseBranch: string, files: string[], signal: AbortSignal): Promise<OpenBranch[]>;
  /** For `doctor`: the repository's rules that would stop such a fix. */
  findRefusals?(sample: SampleFix, signal: AbortSignal): Promise<Refusal[]>;
  /** The address by which the forge knows a commit to be our account's. */
  commitEmail?(signal: AbortSignal): Promise<string>;
  /** One that cannot be read is left out, and fails no other. */
  news(ids: string[], signal: AbortSignal): Promise<PullRequestNews[]>;
}

export const markerTrailer = (marker: string) => `Issue-Fixer: ${marker}`;

export const carriesMarker = (message: string, marker: string) => message.split('\n').includes(markerTrailer(marker));

export const readMarker = (message: string) => [...message.matchAll(/^Issue-Fixer: (\S+)$/gm)].at(-1)?.[1];

export const defaultAuthor = { name: 'Issue-Fixer', email: 'issue-fixer@localhost' };

/** Unless the team has named an author, commits belong to our account: rulesets and deployments refuse nobody's. */
export const chooseAuthor = async (forge: Forge, author: typeof defaultAuthor, signal: AbortSignal) =>
  author.email === defaultAuthor.email && forge.commitEmail
    ? { ...author, email: await forge.commitEmail(signal) }
    : author;
