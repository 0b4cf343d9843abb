/** A place in a spec, counted from 1. */
export interface Position {
  line: number;
  column: number;
  /** Set if it is in a module of the repository that the spec imports. */
  file?: string;
}

/** The assertion that failed on the base, and that must pass on the fix. */
export interface FailedAssertion extends Position {
  title: string;
  /** Playwright's message, with the expected and the received value. */
  message: string;
  /** Set where one line asserts several values in turn, to say which of them failed. */
  expected?: string;
  /** How long it waited before it failed. Records of 0.1.0 lack it. */
  waitedMs?: number;
}

export interface Step {
  title: string;
  /** The locator or address that it acts on. */
  subject: string;
  /** Playwright's: `test.step`, `expect`, `pw:api`, `hook` or `fixture`. */
  category: string;
  position: Position | null;
  /** The value that an assertion was given, as JSON. */
  expected: string;
  /** What a passing assertion was given and what it found, in a run that records its steps. */
  values?: string;
  error: string | null;
  skipped: boolean;
  /** In epoch milliseconds. */
  startedAt: number;
  durationMs: number;
  /** It ended before the step around it did. */
  awaited: boolean;
  /** Of a poll's tries, only the last. */
  steps: Step[];
}

/** A top-level document that a run loaded. */
export interface Visit {
  url: string;
  /** It came from the slot's own server. */
  own: boolean;
  /** 0 if nothing answered. */
  status: number;
}

/** A request whose last outcome was an error. */
export interface FailedLoad {
  /** Such as `GET /api/cart`. */
  request: string;
  /** Playwright's resource type, such as `script` or `fetch`. */
  type: string;
  own: boolean;
  /** 0 if nothing answered. */
  status: number;
  failure: string;
  /** The spec itself answered or blocked it. */
  intercepted: boolean;
  /** Our own sandbox did. */
  refused?: boolean;
}

/** One thing that a person can see: a line of text, a control, a picture, or a canvas or SVG that is not blank. */
export interface PageItem {
  kind: 'text' | 'control' | 'image' | 'drawing';
  text: string;
  /** The tags from the body down to it. */
  path: string;
  /** The same for items in one parent element. It is -1 directly in the body or the main region. */
  parent: number;
  /** How much a drawing holds, in pixels or in shapes. */
  ink?: number;
  /** The same for a canvas, without what lies above it. */
  ownInk?: number;
  /** The locators of the spec's assertions that match it, or an element around it. */
  namedBy: string[];
  heading: boolean;
  inMain: boolean;
  /** It lies in one of several like rows or cards. */
  inRow: boolean;
  /** It is marked as an error message or a banner. */
  alert: boolean;
  /** It lies in a dialog, or floats above other content. */
  overlay: boolean;
  /** It says that something is still loading. */
  busy: boolean;
}

/** What a run's last page showed once it had settled. */
export interface PageContent {
  url: string;
  /** When the tab came to that address, in epoch milliseconds. */
  arrivedAt: number;
  status: number;
  items: PageItem[];
  hasMain: boolean;
  styleRules: number;
}

/** A place in the app's source, counted from 1. */
export interface CodePlace extends Position {
  /** Of the function there. Empty if it has none. */
  name: string;
  path: string;
  /** Git's id of the file's content, if a source map holds that. */
  blob?: string;
}

/** Where in the app's own code an error came from that the page threw or logged. */
export interface ErrorStack {
  message: string;
  frames: CodePlace[];
}

/** The app's functions that ran during one top-level step. */
export interface StepFunctions {
  step: string;
  functions: (CodePlace & { calls: number })[];
}

/** What the harness saw in the browser during a run. */
export interface Observations {
  /** Empty if the browser did not start. */
  browser: string;
  visits: Visit[];
  /** The app's addresses that a tab was at or asked for, also those that redirected it or loaded no document. */
  addresses: string[];
  /** Why the last page is not the app, such as a compile error on it. */
  pageFault: string | null;
  /** Documents, scripts and styles that the spec answered, redirected or blocked. */
  replaced: string[];
  invented: string[];
  /** It sent something that may change the dev server, or a backend beyond it. */
  wrote: { server: boolean; backend: boolean };
  /** The dev server found more to compile, and pulled the page's code from under it. */
  recompiled: boolean;
  /** Some answer had a status of 500 or more, even if a later try went well. */
  sawServerError: boolean;
  pageErrors: string[];
  console: string[];
  consoleErrors: string[];
  /** These two are empty unless the run records them. */
  stacks: ErrorStack[];
  functions: StepFunctions[];
  failedLoads: FailedLoad[];
  /** The hosts that our own sandbox blocked and the writes that it refused, each as a sentence. */
  refused: string[];
  /** The requests that succeeded, apart from scripts. */
  loaded: string[];
  /** How many scripts came from the app's server. */
  scripts: number;
  /** Null if the last page did not answer. */
  page: PageContent | null;
  /** The accessibility tree of the last page. */
  snapshot: string;
}

/** One run of a spec, before anything is concluded from it. */
export interface SpecRun extends Observations {
  status: 'passed' | 'failed' | 'timedOut' | 'skipped' | 'interrupted';
  /** `test.fail` was called. */
  meantToFail: boolean;
  /** How many tests the file declares. */
  tests: number;
  errors: string[];
  steps: Step[];
  durationMs: number;
  /** The end of what the server printed, if it may have been at fault. */
  serverLog?: string;
}

export const noObservations = (): Observations => ({
  browser: '',
  visits: [],
  addresses: [],
  pageFault: null,
  replaced: [],
  invented: [],
  wrote: { server: false, backend: false },
  recompiled: false,
  sawServerError: false,
  pageErrors: [],
  console: [],
  consoleErrors: [],
  stacks: [],
  functions: [],
  failedLoads: [],
  refused: [],
  loaded: [],
  scripts: 0,
  page: null,
  snapshot: '',
});

export const emptyRun = (): SpecRun => ({
  ...noObservations(),
  status: 'interrupted',
  meantToFail: false,
  tests: 0,
  errors: [],
  steps: [],
  durationMs: 0,
});

/** `overlapping`: at once, on one server. `sequential`: one at a time. `freshServer`: each on a server of its own. */
export type Isolation = 'overlapping' | 'sequential' | 'freshServer';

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

/** A run has started, or has ended. */
export interface RunEvent extends Pick<RunRow, 'side' | 'commit'> {
  /** Counted from 1 on each side. It starts again when runs are thrown away. */
  number: number;
  /** How many runs that side is to have, at most. */
  count: number;
  /** Null while it runs. */
  result: Pick<RunRow, 'outcome' | 'detail' | 'durationMs'> | null;
}

/** How a spec fits the repository's own Playwright suite. Paths start at the repository's root. */
export interface SuiteRecord {
  testFolder: string;
  /** How a file's name must end for the suite to run it. */
  suffix: string;
  /** The folder at which the spec's relative imports start. */
  importsFrom: string;
  /** The suite's files that it imports, directly or not. */
  files: string[];
}

/** What the runs of one spec showed. It is plain JSON, and small enough to keep. */
export interface ProofRecord {
  specSha256: string;
  /** Such as `Chromium 156.0.1`. Empty if nothing ran. */
  browser: string;
  /** After `validate`, the rows of every side. */
  runs: RunRow[];
  assertion: FailedAssertion | null;
  /** Soft assertions that failed after it. */
  laterAssertions: FailedAssertion[];
  /** The spec made up answers of its backend, so it proves less. */
  inventsAnswers: boolean;
  /** Requests whose answers it made up, such as `GET /api/cart`. */
  invented: string[];
  /** What our own sandbox kept from the app in any run. */
  refused: string[];
  /** Uncaught page errors on the base, which are not held against a fix. */
  basePageErrors: string[];
  /** How the runs were kept from disturbing each other. Both sides get the same. */
  isolation: Isolation;
  /** The routes that the spec visited, which later runs warm up. */
  routes: string[];
  /** Runs that were thrown away and made again. Each one's `detail` begins with the reason. */
  discarded: RunRow[];
  suite?: SuiteRecord;
  /** The bug comes and goes. The rows of `candidate` and `reverted` are then the pairs that were counted. */
  intermittent: boolean;
  /** What the spec does, in words. */
  steps: string[];
  /** What the page threw or logged in a run that failed on the base, with the frames that lie in the repository. */
  baseErrors: string[];
  /** After `validate`: those of them that no run with the fix had. */
  removedErrors: string[];
}
