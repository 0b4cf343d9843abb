import type { Seeded } from '../services/seed.ts';
import type { LayerLease } from './layer-store.ts';
import type { Tree } from './tree.ts';

/** One of a slot's two worktrees. */
export interface Side {
  folder: string;
  tree?: Tree;
  /** False from a reset until git has next looked it over. */
  isChecked: boolean;
  /** Aborts when its users are ended, so that a server which was still starting does not ask for it again. */
  tenure: AbortController;
  /** How to end each server and checkout that shows it. */
  users: Set<() => Promise<void>>;
  /** The layers that those may be showing. The last is the current one. */
  leases: LayerLease[];
  leftOutLists: Set<string>;
  /** By all that a seed depends on besides the commit. */
  seeds: Map<string, Promise<Seeded>>;
}

export const createSide = (folder: string): Side => ({
  folder,
  isChecked: false,
  tenure: new AbortController(),
  users: new Set(),
  leases: [],
  leftOutLists: new Set(),
  seeds: new Map(),
});

export async function endUsers(side: Side) {
  side.tenure.abort(new Error('The slot was given to another commit.'));
  side.tenure = new AbortController();
  await Promise.all([...side.users].map((end) => end()));
}

/** Lets the side call `end` as well, and makes every caller wait for its one run. */
export function addUser(side: Side, end: () => Promise<void>) {
  let ending: Promise<void> | undefined;
  const endOnce = () => (ending ??= end().finally(() => side.users.delete(endOnce)));
  side.users.add(endOnce);
  return endOnce;
}

export function releaseLeases(side: Side) {
  for (const lease of side.leases.splice(0)) lease.release();
}

/** Releases the leases that nothing needs once the side has this one. */
export function keepLease(side: Side, lease: LayerLease) {
  const isNeeded = ({ layer }: LayerLease) => side.users.size > 0 && layer.folder !== lease.layer.folder;
  for (const each of side.leases) if (!isNeeded(each)) each.release();
  side.leases = [...side.leases.filter(isNeeded), lease];
}

/** Keeps a seed's data until the side's users are ended. A seed that fails is forgotten at once. */
export function keepSeed(side: Side, key: string, seeding: Promise<Seeded>) {
  side.seeds.set(key, seeding);
  const forget = addUser(side, async () => {
    side.seeds.delete(key);
    await (await seeding.catch(() => null))?.dispose();
  });
  return seeding.catch((error) => forget().then(() => Promise.reject(error)));
}
