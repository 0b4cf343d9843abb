import { constants, release } from 'node:os';
import { shellWord } from '../../../lib/text.ts';
import { createCgroup, openCgroups } from './cgroups.ts';
import { quotaLimits } from './limits.ts';
import { type Footprint, readFree } from './measure.ts';
import { type Amounts, type Breach, describeBreach, type QuotaSettings, quotasFor, readCapacity } from './quotas.ts';
import { createWatchdog, diskReserve } from './watchdog.ts';

const fileTooLarge = 128 + constants.signals.SIGXFSZ;

/** Before Linux 5.14, a limit on processes counted all of the user's, and not only those in the sandbox. */
const countsPerSandbox = release().localeCompare('5.14', 'en', { numeric: true }) >= 0;

/** One call can claim a whole disk, faster than any watchdog. If it is full already, the program is not the cause. */
function fileSizeLimit(free: number) {
  const bytes = free - diskReserve(free) / 2;
  return bytes > quotaLimits.diskMinBytes ? [`ulimit -f ${Math.floor(bytes / 512)}`] : [];
}

/** Returns the function that puts one program under the quotas. */
export function openQuotas(settings: () => QuotaSettings, stateFolder: string) {
  const capacity = readCapacity();
  const parents = openCgroups();

  return (diskFolders: string[]) => {
    const [own, since, free] = [settings(), Date.now(), readFree(stateFolder)];
    const quotasIn = (room: Amounts) => quotasFor(own, capacity, room);
    const { memory, processes } = quotasIn(free);
    const cgroup = createCgroup(parents, { memory, pids: processes });
    const hardLimit = processes + quotaLimits.processesMargin;
    const steps = [
      ...cgroup.joinFiles.map((file) => `echo 0 >${shellWord(file)}`),
      // If the whole machine runs out, the kernel ends these before the service.
      'echo 1000 >/proc/self/oom_score_adj',
      ...fileSizeLimit(free.disk),
    ];

    /** Calls `end` when the program is over a quota. */
    function watch(footprint: () => Footprint, end: () => void) {
      const watchdog = createWatchdog({ stateFolder, diskFolders, since, free, footprint, quotasFor: quotasIn });
      let reason: string | undefined;

      function exceeded(known?: Breach) {
        if (reason) return reason;
        const hit = cgroup.hit();
        const breach = (hit === 'pids' ? 'processes' : hit) ?? watchdog.breach() ?? known;
        if (!breach) return undefined;
        reason = describeBreach(breach, watchdog.quotas());
        end();
        return reason;
      }

      let timer: NodeJS.Timeout;
      function lookSoon() {
        const pauseMs = watchdog.pauseMs();
        // On the same beat for all programs, since waking up costs more than looking.
        timer = setTimeout(look, pauseMs - (Date.now() % pauseMs)).unref();
      }
      function look() {
        void watchdog.look().then(() => exceeded());
        lookSoon();
      }
      lookSoon();

      return {
        exceeded: () => exceeded(),
        memoryShare: watchdog.memoryShare,
        /** Takes the last look, once the program has gone. It has no status if it was stopped. */
        async finish(exitCode: number | null) {
          clearTimeout(timer);
          if (exitCode !== null && !reason) await watchdog.lookAfterExit();
          exceeded(exitCode === fileTooLarge ? 'space' : undefined);
        },
      };
    }

    return {
      /** Starts the command that follows it under the kernel's limits. */
      prefix: ['/bin/sh', '-c', `{ ${steps.join('; ')}; } 2>/dev/null; exec "$@"`, 'sh'],
      /** A shell command for inside a sandbox. It needs no privilege, and does not bind root. Dash calls it `-p`. */
      limitProcesses: countsPerSandbox ? `{ ulimit -u ${hardLimit} || ulimit -p ${hardLimit}; } 2>/dev/null` : '',
      watch,
      release: cgroup.remove,
    };
  };
}

export type EnforceQuotas = ReturnType<typeof openQuotas>;
export type Enforcement = ReturnType<EnforceQuotas>;
