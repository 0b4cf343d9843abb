import type { Entry } from '../events/entry.ts';
import { owesWork } from '../machines/issue.ts';
import { applyToOverview, type Board, type Overview } from './board.ts';
import { type Standing, standingOf } from './standing.ts';

const isUnfinished = ({ state }: Standing) => owesWork(state) || state === 'waiting';

/** The part of the board that a running service keeps in memory. Of a finished ticket, that is only its id. */
export class Roster {
  readonly overview: Overview;
  /** The tickets that a search has no need to look at. */
  readonly known: Set<string>;
  readonly unfinished: Map<string, Standing>;

  constructor(board: Board) {
    this.overview = structuredClone(board.overview);
    this.known = new Set([...board.rows.values()].filter(({ gone }) => !gone).map(({ id }) => id));
    this.unfinished = new Map([...board.rows].filter(([, row]) => isUnfinished(row)));
  }

  apply(entry: Entry) {
    applyToOverview(this.overview, entry);
    if (entry.actor !== 'issue') return;
    const standing = standingOf(entry);
    if (standing.gone) this.known.delete(entry.id);
    else this.known.add(entry.id);
    if (isUnfinished(standing)) this.unfinished.set(entry.id, standing);
    else this.unfinished.delete(entry.id);
  }
}
