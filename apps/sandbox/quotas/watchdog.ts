import { quotaLimits } from './limits.ts';
import { type Footprint, measureFolders, measureProcesses, readFree } from './measure.ts';
import type { Amounts, Breach, Resource } from './quotas.ts';

export interface Watched {
  /** A folder on the disk that it writes to. */
  stateFolder: string;
  /** Where it can write. */
  diskFolders: string[];
  /** When it was started. Older files are not its own. */
  since: number;
  /** What the machine had left then. */
  free: Amounts;
  footprint(): Footprint;
  quotasFor(room: Amounts): Amounts;
}

const resources = ['memory', 'processes', 'disk', 'files'] as const;

export const diskReserve = (room: number) =>
  Math.min(quotaLimits.diskReserveBytes, room * quotaLimits.diskReserveShareMax);

/** Says when a measurement is due: soon if there is a suspicion, and otherwise seldom enough to cost next to nothing. */
function pacer() {
  let [last, cost] = [performance.now(), 0];
  return {
    isDue(isSuspect: boolean) {
      const { measureMinMs, measureMaxMs, measurePauseFactor, suspectPauseFactor } = quotaLimits;
      const usual = Math.min(Math.max(cost * measurePauseFactor, measureMinMs), measureMaxMs);
      return performance.now() - last >= (isSuspect ? cost * suspectPauseFactor : usual);
    },
    finished(began: number) {
      last = performance.now();
      cost = last - began;
    },
  };
}

/**
 * Finds a program that is over a quota. Measuring a program is costly, and reading what the machine has left is not.
 * So the program is suspected of all that the machine has lost, and is measured once that would put it over.
 */
export function createWatchdog(watched: Watched) {
  const { stateFolder, diskFolders, since } = watched;
  const used: Amounts = { memory: 0, processes: 0, disk: 0, files: 0 };
  const suspected = { ...used };
  const room = { ...watched.free };
  const [processPace, folderPace] = [pacer(), pacer()];
  let free = watched.free;
  let looseBytes = 0;
  let walking: Promise<void> | undefined;

  const quotas = () => watched.quotasFor(room);

  /** Several programs, or a quota that is set high, could fill the disk with each inside its quota. */
  function allowance(resource: Resource) {
    if (resource !== 'disk' || free.disk >= diskReserve(room.disk)) return quotas()[resource];
    const blamed = Math.max(quotaLimits.diskMinBytes, (room.disk - free.disk) * quotaLimits.diskBlameShare);
    return Math.min(quotas().disk, blamed);
  }

  const total = (resource: Resource) => used[resource] + (resource === 'disk' ? looseBytes : 0);
  const isSuspect = (resource: Resource) => total(resource) + suspected[resource] > allowance(resource);
  const isDiskSuspect = () => isSuspect('disk') || isSuspect('files');

  function readMachine() {
    const before = free;
    free = readFree(stateFolder);
    for (const resource of resources) {
      suspected[resource] += Math.max(0, before[resource] - free[resource]);
      room[resource] = Math.max(room[resource], free[resource]);
    }
  }

  function inspectProcesses() {
    const began = performance.now();
    const { disk, ...measured } = measureProcesses(watched.footprint(), diskFolders, since, quotas().memory);
    looseBytes = disk;
    Object.assign(used, measured);
    Object.assign(suspected, { memory: 0, processes: 0 });
    processPace.finished(began);
  }

  async function walkFolders() {
    const [began, force] = [performance.now(), isDiskSuspect()];
    Object.assign(suspected, { disk: 0, files: 0 });
    // It fails if no process can be started just now. The next walk makes up for it.
    Object.assign(used, await measureFolders(diskFolders, since, force).catch(() => ({})));
    // A file that was deleted meanwhile must be counted once, not twice or never.
    if (force || looseBytes > 0) inspectProcesses();
    folderPace.finished(began);
    walking = undefined;
  }

  return {
    quotas,
    memoryShare: () => used.memory / quotas().memory,

    pauseMs: () =>
      Math.min(Math.max(free.disk / quotaLimits.watchBytesPerMs, quotaLimits.watchMinMs), quotaLimits.watchMs),

    /** Resolves when the measurements that it began are in. */
    async look() {
      readMachine();
      if (processPace.isDue(isSuspect('memory') || isSuspect('processes'))) inspectProcesses();
      if (walking || !folderPace.isDue(isDiskSuspect())) return;
      walking = walkFolders();
      await walking;
    },

    /** What a program wrote outlasts it, however briefly it ran. */
    async lookAfterExit() {
      readMachine();
      await walking;
      if (isDiskSuspect()) await walkFolders();
    },

    breach(): Breach | undefined {
      const over = resources.find((resource) => total(resource) > allowance(resource));
      return over === 'disk' && total(over) <= quotas().disk ? 'space' : over;
    },
  };
}
