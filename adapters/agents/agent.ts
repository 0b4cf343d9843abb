import type { Launch, Mount } from '../../apps/sandbox/sandbox.ts';
import type { ClassifiedError } from '../../lib/errors.ts';
import type { Files } from '../../lib/files.ts';

/** Where an agent works: a checkout, or with neither `view` nor `cwd`, an empty folder. */
export type Workplace = Pick<Launch, 'view' | 'cwd' | 'mounts' | 'env'>;

/** Commands that we lend to the agent, such as `run-spec`. */
export interface Commands {
  mounts: Mount[];
  /** As the agent sees it. It goes first on the PATH. */
  binFolder: string;
}

export interface AgentTask {
  /** The prompt, given the places of the two folders as the agent sees them. */
  prompt(folders: { input: string; output: string }): string;
  inputs: Files;
  /** The JSON Schema of `result.json`. */
  schema: object;
  env: Record<string, string>;
  /** Whether the task is to change existing files. Any task may read, run commands and write new files. */
  edits: boolean;
  workplace: Workplace;
  commands?: Commands;
  timeoutMs: number;
  budgetUsd: number;
  onCost?(usdSoFar: number): void;
  onPrompt?(prompt: string): void;
  /** Whole lines, a few at a time, without the secrets that it was given. */
  onPrinted?(text: string): void;
  signal: AbortSignal;
}

export interface Spent {
  costUsd: number;
  /** Exactly what the agent was given. */
  prompt: string;
  /** What it printed, without secrets. */
  transcript: string;
}

export interface Failure {
  failure: ClassifiedError;
  /** The dollar budget stopped it. The failure is then `retryable`: whether more may be spent is not ours to say. */
  overBudget: boolean;
  /** A `result.json` that was refused, as it was written. */
  invalidResult?: Buffer;
}

export interface Agent {
  /** The pinned model. Null where the program chooses its own. */
  readonly model: string | null;
  /** What `doctor` should say besides, such as that the CLI is not the tested version. */
  warnings(): Promise<string[]>;
  /** Rejects, after a last `onCost`, when the signal aborts or this machine fails. The files are untrusted. */
  run(task: AgentTask): Promise<Spent & ({ files: Files } | Failure)>;
}
