import { describeStartError } from '../../actors/ticket/run-context.ts';
import { SeedError } from '../../apps/services/seed.ts';
import { MissingProgramError } from '../../apps/workspace/missing-program.ts';
import { AppStartError } from '../../apps/workspace/slot.ts';
import { messageOf } from '../../lib/errors.ts';
import { withoutSecrets } from '../../lib/secrets.ts';
import type { Config } from '../config/schema.ts';
import type { Project } from '../project.ts';

export interface Finding {
  name: string;
  /** `skipped`: it is not configured, or it needs a part that has failed. */
  status: 'passed' | 'warning' | 'failed' | 'skipped';
  /** For a failure, the cause and the remedy. */
  detail: string;
}

export interface Listener {
  started(name: string): void;
  found(finding: Finding): void;
}

/** What every check is given. */
export interface CheckContext {
  project: Project;
  config: Config;
  report: DoctorReport;
  signal: AbortSignal;
}

const seedRemedy =
  "Correct the app's `seed`. It runs after `setup`, beside the databases in `services` and before its commands.";

/** Collects findings. A failure ends only its own check. */
export class DoctorReport {
  readonly findings: Finding[] = [];
  readonly #secrets: Record<string, string>;
  readonly #listener: Listener;

  constructor(secrets: Record<string, string>, listener: Listener) {
    this.#secrets = secrets;
    this.#listener = listener;
  }

  note(name: string, status: Finding['status'], detail: string) {
    const finding = { name, status, detail: withoutSecrets(detail, this.#secrets) };
    this.findings.push(finding);
    this.#listener.found(finding);
    return null;
  }

  /** Tries a part that later checks need, and gives it. Null if it failed. */
  async open<Part>(name: string, work: () => Promise<[part: Part, detail: string]>, remedy?: string) {
    this.#listener.started(name);
    try {
      const [part, detail] = await work();
      this.note(name, 'passed', detail);
      return part;
    } catch (error) {
      if (error instanceof MissingProgramError) {
        this.note(error.program, 'failed', error.message);
        return this.skip(name, error.program);
      }
      // A program's own output says the cause, and only we know which setting it comes from.
      const advice = error instanceof SeedError ? seedRemedy : remedy;
      const cause = error instanceof AppStartError ? [describeStartError(error), advice] : [messageOf(error)];
      return this.note(name, 'failed', cause.filter(Boolean).join('\n'));
    }
  }

  check(name: string, work: () => Promise<string>, remedy?: string) {
    return this.open(name, async () => [true, await work()], remedy);
  }

  /** For a check that could not be tried. */
  skip(name: string, needs: string) {
    return this.note(name, 'skipped', `It needs ${needs}.`);
  }
}
