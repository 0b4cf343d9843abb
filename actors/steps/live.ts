import { limits } from '../../events/limits.ts';
import type { LiveRun, LiveStep, LiveSteps } from '../../events/live.ts';
import type { Clock } from '../runtime/clock.ts';
import { clip } from '../runtime/failures.ts';

const storedBytes = (line: string) => Buffer.byteLength(JSON.stringify(line));

/** Shows one step's progress to whoever watches. It is given text without secrets, and never fails the step. */
export class LiveReport {
  readonly #write: (state: LiveStep) => Promise<unknown>;
  readonly #remove: () => Promise<unknown>;
  readonly #clock: Clock;
  readonly #state: LiveStep = {};
  #lines: string[] = [];
  #cancelWrite: (() => void) | null = null;
  #written: Promise<unknown> | null = null;
  #isClosed = false;

  constructor(store: LiveSteps, clock: Clock, id: string, step: number) {
    this.#write = (state) => store.write(id, step, state);
    this.#remove = () => store.remove(id, step);
    this.#clock = clock;
  }

  showPrompt(prompt: string) {
    this.#change({ prompt: clip(prompt, limits.livePromptCharsMax) });
  }

  showCost(costUsd: number) {
    this.#change({ costUsd });
  }

  addLines(lines: string[]) {
    const all = [...this.#lines, ...lines.map((line) => clip(line, limits.liveLineCharsMax))];
    let room = limits.liveTranscriptBytesMax;
    const lastDropped = all.findLastIndex((line) => {
      room -= storedBytes(line);
      return room < 0;
    });
    this.#lines = all.slice(lastDropped + 1);
    this.#change({ transcript: this.#lines.join('\n'), isCut: this.#state.isCut || lastDropped >= 0 });
  }

  /** A run that has ended takes the place that it has had since it started. */
  showRun(run: LiveRun) {
    const { runs = [] } = this.#state;
    const place = runs.findIndex(
      ({ side, commit, number, result }) =>
        run.result && !result && side === run.side && commit === run.commit && number === run.number,
    );
    const result = run.result && { ...run.result, detail: clip(run.result.detail, limits.liveDetailCharsMax) };
    const shown = { ...run, result };
    this.#change({ runs: (place < 0 ? [...runs, shown] : runs.with(place, shown)).slice(-limits.liveRunsMax) });
  }

  /** For a step that did not complete: what it has shown stays. */
  async keep() {
    if (this.#cancelWrite) this.#flush();
    this.#isClosed = true;
    await this.#written;
  }

  /** For a step whose artifacts now tell the whole story. */
  async discard() {
    this.#cancelWrite?.();
    this.#isClosed = true;
    await this.#written?.then(this.#remove).catch(() => {});
  }

  #change(changes: LiveStep) {
    if (this.#isClosed) return;
    Object.assign(this.#state, changes);
    this.#cancelWrite ??= this.#clock.after(limits.liveWriteMs, () => this.#flush());
  }

  #flush() {
    this.#cancelWrite?.();
    this.#cancelWrite = null;
    // Each write is the whole state, so the next makes up for one that is lost.
    this.#written = this.#write(this.#state).catch(() => {});
  }
}
