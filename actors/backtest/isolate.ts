import type { Forge } from '../../adapters/forges/forge.ts';
import type { TicketContent } from '../../adapters/trackers/tracker.ts';
import { Board } from '../../projections/board.ts';
import type { PhaseDeps } from '../ticket/deps.ts';

/** All that a backtest's ticket may know of the world. */
export interface Past {
  /** Brings the parent of the real fix into the ticket's own repository, with no later commit. */
  fetchBase(signal: AbortSignal): Promise<string | null>;
  readAsFiled(signal: AbortSignal): Promise<TicketContent>;
}

const nothing = async () => {};
const none = async () => [];

/** Every branch is at the base, nobody else has any work, and what is published goes nowhere. */
const pastForge = ({ fetchBase }: Past): Forge => ({
  verify: async () => 'A backtest publishes nothing.',
  isPublic: async () => false,
  defaultBranch: async () => 'main',
  fetch: (_, signal) => fetchBase(signal),
  listBranches: none,
  publish: async ({ branch, commit }) => ({ branch, head: commit, pullRequest: null }),
  deleteUnpublished: nothing,
  comment: nothing,
  openPullRequests: none,
  news: none,
});

/** What phases ask about the world, in place of the real tracker, forge and board. None of it can write. */
export const isolatedIn = (past: Past): Pick<PhaseDeps, 'forge' | 'trackerFor' | 'board'> => ({
  forge: pastForge(past),
  trackerFor: (ticket) => ({
    look: async () => ticket,
    async read(_, signal) {
      const { snapshot, ...content } = await past.readAsFiled(signal);
      return { ...content, snapshot: { ...ticket, title: snapshot.title } };
    },
    mark: nothing,
    comment: nothing,
  }),
  // The backtest's other tickets may be from later.
  board: async () => new Board(),
});
