import type { Mount } from '../apps/sandbox/sandbox.ts';
import type { App, Slot } from '../apps/workspace/slot.ts';
import type { Files } from '../lib/files.ts';
import type { AdviceRequest } from './advice.ts';
import type { Bisection } from './bisect/bisect.ts';
import type { ChallengeOutcome } from './judge/challenge.ts';
import type { ProbeRequest } from './probe.ts';
import type { Reach, ReachRequest } from './reach/reach.ts';
import type { ProofRecord, RunEvent } from './runs.ts';
import type { SuiteSettings } from './suite/protocol.ts';

export interface SignIn {
  /** The absolute path of the team's script, which no model can have written. */
  script: string;
  /** Names and values, such as a password, that only the script is given. */
  env: Record<string, string>;
}

export interface Backend {
  hosts: string[];
  reset?: string;
  health?: string;
  /** Some app's `reset` restores one of these hosts, so this app's runs must take turns with that app's. */
  isReset?: boolean;
}

export type ProofApp = App & { signIn?: SignIn; backend?: Backend; suite?: SuiteSettings };

/** Where specs run. Commits are full hashes. An aborted `signal` rejects the call, once its processes are gone. */
export interface RunContext {
  slot: Slot;
  app: ProofApp;
  /** In `challenge`: the repository's other apps, which a spec may ask for. */
  otherApps?: ProofApp[];
  base: string;
  /** The ticket's route, which is loaded before the first run on each server. */
  route?: string | null;
  /** In `prove`: the spec's path in the repository, at which its imports start. It is empty if the spec lies outside. */
  specPath?: string;
  /** One of the ticket's files, which a spec may upload as `attachments/NAME`. */
  readAttachment?(name: string): Promise<Buffer | null>;
  /** The runs only advise, so a server that other runs have read from, or whose files are edited, will do. */
  mayReuseServer?: boolean;
  /** Told when each run of a proof or a challenge starts, and when it ends. */
  onRun?(event: RunEvent): void;
  signal: AbortSignal;
}

export interface ProofResult<Verdict> {
  /** BLOCKED: a server, the sign-in or the browser did not start, or the base is broken, so the spec was not judged. */
  verdict: Verdict;
  /** What happened and what to change, for the model that wrote the spec or the fix. */
  reason: string;
  /** Two runs on one tree have disagreed, now or before. Pass it to this ticket's later proofs. */
  flaky: boolean;
  record: ProofRecord;
  /** Always `report.txt`. Pictures and video where a page was shown. */
  files: Files;
}

/** Its files are `before.png` and `before.webm`. */
export interface Confirmation extends ProofResult<'REPRODUCED' | 'NOT_REPRODUCED' | 'BLOCKED'> {
  /** Every run passed, on a page that works. After a rebase, this means that the base is already fixed. */
  passesOnBase: boolean;
}

/** Its files are `after.png`, `after.webm` and `side-by-side.png`. */
export interface Validation extends ProofResult<'FIXED' | 'NOT_FIXED' | 'REGRESSION' | 'BLOCKED'> {
  /** It is BLOCKED by timeouts that the code without the fix had too, so the same fix should be tried again. */
  isMachineBusy?: boolean;
}

export interface ChallengeResult {
  /** The spec's file name. */
  name: string;
  outcome: ChallengeOutcome;
  reason: string;
}

export interface ChallengeSpecs {
  /** Files not named `*.spec.ts` are ignored. */
  specs: Files;
  /** The names of those that are said to fail on the base for the ticket's own cause. */
  sameCause?: string[];
  /** The names of those that come from earlier rounds. They do not count towards the cap. */
  standing?: string[];
}

export interface Challenge {
  verdict: 'HELD' | 'REGRESSION' | 'INCOMPLETE' | 'BLOCKED';
  reason: string;
  /** One for each spec. Those past the cap are not run, and are inconclusive. */
  specs: ChallengeResult[];
  /** `report.txt`. */
  files: Files;
}

/** What an agent's sandbox needs for `run-spec` and `browser`. */
export interface SpecCommand {
  mounts: Mount[];
  /** As seen inside the sandbox. Put it first on the agent's PATH. */
  binFolder: string;
  dispose(): Promise<void>;
}

export interface SpecCommandOptions extends RunContext {
  /** In `analyze`, `fix` and `review`: the commit that is the base plus the working copy's changes. Specs run on it. */
  commitFor?(patch: Buffer): Promise<string>;
  /** In `analyze` and `review`: the commit that the working copy begins as. No proof follows from its changes. */
  experimentsOn?: string;
  /** In `challenge`: the commit that specs run on. With neither of the two, they run on the base. */
  candidate?: string;
}

export interface Prover {
  /** Gives warnings if specs can work on the unmodified base, and otherwise throws `AppStartError`. */
  probe(request: ProbeRequest): Promise<string[]>;
  /** After the base has moved, `confirmed` is the record of the earlier base, with whose page a pass is compared. */
  confirm(
    request: RunContext & {
      spec: Buffer;
      flaky: boolean;
      confirmed?: ProofRecord;
      /** Someone has seen it fail, so three passes are not yet believed. */
      isSaidToFail?: boolean;
    },
  ): Promise<Confirmation>;
  /** `confirmation` is the record of a REPRODUCED `confirm` of the same spec. If the base has moved, it is run anew. */
  validate(
    request: RunContext & { candidate: string; spec: Buffer; confirmation: ProofRecord; flaky: boolean },
  ): Promise<Validation>;
  challenge(request: RunContext & ChallengeSpecs & { candidate: string }): Promise<Challenge>;
  /** Advice, for which any proof in this process is let through first. Neither rejects, not even after an abort. */
  bisect(request: AdviceRequest): Promise<Bisection>;
  reach(request: ReachRequest): Promise<Reach>;
  /** Keeps advice from running during `work`, as during a proof. */
  withPriority<Result>(work: () => Promise<Result>): Promise<Result>;
  offerSpecCommand(options: SpecCommandOptions): Promise<SpecCommand>;
  /** Ends whatever was started ahead of need. */
  close(): Promise<void>;
}
