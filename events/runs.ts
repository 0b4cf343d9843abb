/** A place in a spec, counted from 1. */
export interface Position {
  line: number;
  column: number;
}

/** The assertion that failed on the base, and that must pass on the fix. */
export interface FailedAssertion extends Position {
  title: string;
  /** Playwright's message, with the expected and the received value. */
  message: string;
}

/** `reverted` is the candidate with its fix taken away. */
export type Side = 'base' | 'candidate' | 'reverted';

/** One run of a spec, as a row of the pull request's table. */
export interface RunRow {
  side: Side;
  commit: string;
  /** `failed` is a failed assertion inside `expected`. `invalid` is any other failure, or a pass that shows nothing. */
  outcome: 'passed' | 'failed' | 'invalid';
  /** One line: the assertion that failed, or what made the run invalid. */
  detail: string;
  durationMs: number;
}

/** What the runs of one spec showed. It is plain JSON, and small enough to keep. */
export interface ProofRecord {
  specSha256: string;
  /** Such as `Chromium 156.0.1`. Empty if nothing ran. */
  browser: string;
  /** After `validate`, the rows of every side. */
  runs: RunRow[];
  assertion: FailedAssertion | null;
  /** The spec made up answers of its backend, so it proves less. */
  inventsAnswers: boolean;
  /** Requests whose answers it made up, such as `GET /api/cart`. */
  invented: string[];
  /** Uncaught page errors on the base, which are not held against a fix. */
  basePageErrors: string[];
}
