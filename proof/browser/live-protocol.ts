// What passes between the harness and `inside/live-page.ts`, as a line of JSON each.
import type { ErrorStack, FailedLoad } from '../runs.ts';
import type { Evidence, Session } from './protocol.ts';

/** The first line. */
export interface LiveSettings {
  chromium: string;
  origin: string;
  session?: Session;
  /** The options of the repository's own suite, which a spec would also get. */
  use?: Record<string, unknown>;
  /** What the agent is told in place of the folder that files are saved in. */
  savedAs: string;
}

export interface LiveCommand {
  /** For Playwright's command line. */
  args: string[];
  /** The command loads a page, which is given time to settle and then printed. */
  loads: boolean;
  /** Files to add to the arguments, in base64. */
  uploads: [name: string, content: string][];
}

export interface LiveReply extends Pick<Evidence, 'session' | 'credentials'> {
  ok: boolean;
  text: string;
  /** The address that a `reload` would load. */
  url: string;
  /** What the command saved or added to, in base64. */
  files: [name: string, content: string][];
  /** The text that a screenshot shows. Absent if the page did not say. */
  shown?: string;
  /** Errors that the page had not thrown or logged before. */
  stacks: ErrorStack[];
  failedLoads: FailedLoad[];
}
