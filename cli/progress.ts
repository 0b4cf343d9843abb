import { reasonFor } from '../actors/ticket/status.ts';
import { toneOf } from '../actors/ticket/tone.ts';
import type { LiveRun, LiveSteps } from '../events/live.ts';
import { minute, second } from '../lib/units.ts';
import type { Entry } from '../machines/entry.ts';
import { dollars } from '../machines/ledger.ts';
import { isPhase, phaseNameWidth } from '../machines/ticket/phases.ts';
import type { Board, Row } from '../projections/board.ts';
import { withoutCallLog } from '../proof/in-words.ts';
import { describeRunEvent } from './run-line.ts';
import { duration, fitted, painter } from './terminal.ts';

const stream = process.stderr;
const paint = painter(stream);
const refreshMs = 200;

/**
 * What `fix` shows as it goes: a line for each phase that has ended. A terminal has one more for what is running. A log
 * gets a line for each run of a proof, and one for each minute in which there was no other.
 */
export class Progress {
  readonly #board: Board;
  readonly #ids: string[];
  readonly #live: LiveSteps;
  readonly #timers: NodeJS.Timeout[];
  /** The runs of each ticket's step, as last read. */
  readonly #runs = new Map<string, { step: number; runs: LiveRun[] }>();
  #wroteAt = Date.now();
  #isStopped = false;
  readonly #waits = new Map<string, string>();

  constructor(board: Board, ids: string[], live: LiveSteps) {
    this.#live = live;
    this.#board = board;
    this.#ids = ids;
    this.#timers = [
      setInterval(() => void this.#readRuns(), second).unref(),
      setInterval(() => this.#showRunning(), refreshMs).unref(),
    ];
    this.#showWaits();
  }

  readonly apply = (entry: Entry) => {
    const wasRunning = this.#board.rows.get(entry.id)?.running;
    this.#board.apply(entry);
    const row = entry.actor === 'issue' && this.#ids.includes(entry.id) ? this.#board.rows.get(entry.id) : undefined;
    const data = entry.actor === 'issue' ? entry.data : {};
    if (row && wasRunning && !row.running && 'phase' in data && isPhase(String(data.phase)))
      this.#showEnded(row, 'reason' in data ? String(data.reason ?? '') : '');
    if (row || entry.actor === 'breaker') this.#showWaits();
  };

  stop() {
    this.#isStopped = true;
    this.#timers.forEach(clearInterval);
    this.#write('');
  }

  get #rows() {
    return this.#ids.flatMap((id) => this.#board.rows.get(id) ?? []);
  }

  get #width() {
    return stream.columns || 120;
  }

  #write(text: string) {
    this.#wroteAt = Date.now();
    stream.write(stream.isTTY ? `\r\x1b[K${text}` : text);
  }

  #columns(row: Row, name: string, ms: number) {
    const key = this.#ids.length > 1 ? `${fitted(row.key, 20).padEnd(20)} ` : '';
    return `${key}${name.padEnd(phaseNameWidth)} ${duration(ms).padStart(7)} ${dollars(row.costUsd).padStart(7)}`;
  }

  #showEnded(row: Row, reason: string) {
    const run = this.#board.phases(row.id).at(-1);
    if (!run?.endedAt) return;
    const word = run.failure ?? run.verdict ?? '';
    const isSetback = run.failure !== undefined || ['bad', 'warn'].includes(toneOf(word));
    const columns = this.#columns(row, run.name, Date.parse(run.endedAt) - Date.parse(run.startedAt));
    const room = Math.max(this.#width - columns.length - word.length - 6, 0);
    // Why something went wrong is worth a second line.
    const why = fitted(withoutCallLog(reason), isSetback ? room + 2 * this.#width : room);
    const said = [word && paint(isSetback ? 'yellow' : 'bold', word), why && paint('dim', why)]
      .filter(Boolean)
      .join(' ');
    this.#write(`${isSetback ? paint('yellow', '✗') : paint('green', '✓')} ${columns}  ${said}`.trimEnd().concat('\n'));
  }

  #showWaits() {
    for (const row of this.#rows) {
      const reason = reasonFor(row, this.#board.overview.breaker);
      if (row.outcome || !reason.startsWith('Waiting') || this.#waits.get(row.id) === reason) continue;
      this.#waits.set(row.id, reason);
      this.#write(`${paint('magenta', '…')} ${fitted(`${row.key}: ${reason.split('\n')[0]}`, 2 * this.#width)}\n`);
    }
  }

  #runsOf({ id, step }: Row) {
    const known = this.#runs.get(id);
    return known?.step === step ? known.runs : [];
  }

  #describeRunning(row: Row, run = this.#runsOf(row).at(-1)) {
    const columns = this.#columns(row, row.state, Date.now() - Date.parse(row.updatedAt));
    return run ? `${columns}  ${describeRunEvent(run)}` : columns;
  }

  async #readRuns() {
    for (const { id, step } of this.#rows.filter(({ running }) => running)) {
      // Progress that cannot be read is no reason to stop the work.
      const runs = (await this.#live.read(id, step).catch(() => null))?.runs;
      const row = this.#board.rows.get(id);
      if (!runs || !row?.running || row.step !== step || this.#isStopped) continue;
      const shown = new Set(this.#runsOf(row).map((run) => JSON.stringify(run)));
      this.#runs.set(id, { step, runs });
      const ended = stream.isTTY ? [] : runs.filter((run) => run.result && !shown.has(JSON.stringify(run)));
      for (const run of ended) this.#write(`· ${this.#describeRunning(row, run)}\n`);
    }
  }

  #showRunning() {
    if (!stream.isTTY && Date.now() - this.#wroteAt < minute) return;
    const lines = this.#rows.filter(({ running }) => running).map((row) => `· ${this.#describeRunning(row)}`);
    if (stream.isTTY) this.#write(paint('dim', lines.join('  ').slice(0, this.#width - 1)));
    else for (const line of lines) this.#write(`${line}\n`);
  }
}
