import { randomBytes } from 'node:crypto';
import { existsSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { type Duty, runForLeader } from '../actors/leader/leader.ts';
import { noticesOf } from '../actors/leader/notices.ts';
import { loop } from '../actors/runtime/loop.ts';
import type { Runtime } from '../actors/runtime/runtime.ts';
import { stepSettings } from '../actors/ticket/perform.ts';
import { expireEvidence } from '../actors/ticket/writing/evidence.ts';
import { Worker } from '../actors/worker/worker.ts';
import { otherKindFor } from '../adapters/agents/configured.ts';
import { openLease } from '../events/lease.ts';
import { openLiveSteps } from '../events/live.ts';
import { openQueue, type WorkQueue } from '../events/queue.ts';
import type { HoldKey } from '../events/resources.ts';
import { StoreDown, waitAsWorker } from '../events/retry.ts';
import { checkTimings } from '../events/timings.ts';
import { messageOf } from '../lib/errors.ts';
import { type Lock, takeLock } from '../lib/lock.ts';
import { isAgentHold, isAppHold } from '../machines/breaker.ts';
import { shared } from '../machines/machines.ts';
import { owesWork } from '../machines/ticket/phases.ts';
import type { Row } from '../projections/board.ts';
import { workerNameIn, workerNamePath } from './backup/layout.ts';
import { answerAboutConfig } from './config/problems.ts';
import type { Config } from './config/schema.ts';
import { differIn, type Wiring, wireWorker } from './deps.ts';
import { diskCheck, diskWatcher } from './disk.ts';
import { startHeartbeat } from './heartbeat.ts';
import { announceWorker, requireSameCheckout } from './live-workers.ts';
import type { Service } from './service.ts';
import type { Shutdown } from './shutdown.ts';
import type { Slots } from './slots.ts';

export interface Role {
  takes(id: string): boolean;
  /** What it does besides dispatching while it has the lease. Without this, it never leads. */
  lead?: { duties: Duty[]; onStandby?(): void };
}

/** A state folder's slots are used by one process at a time. */
export const takeWorkerLock = (home: string) => takeLock(join(home, 'worker.lock'));

function workerName(home: string) {
  const known = workerNameIn(home);
  if (known) return known;
  const name = `${hostname().split('.')[0]}-${randomBytes(3).toString('hex')}`;
  writeFileSync(workerNamePath(home), name, { flush: true });
  return name;
}

/** The holds that a change of these settings may have ended. If it has not, they are found again at no ticket's cost. */
const holdSettings: Partial<Record<HoldKey, (keyof Config)[]>> = {
  budget: ['caps'],
  reviews: ['rules', 'forge', 'shadow'],
  agent: ['agent', 'agentFor'],
  tracker: ['tracker', 'shadow'],
  intake: ['tracker'],
  forge: ['forge', 'shadow'],
  outcomes: ['forge'],
};

async function liftHolds(runtime: Runtime, mayBeOver: (key: HoldKey) => boolean) {
  const { holds } = (await runtime.load('breaker', shared)).context;
  const keys = (Object.keys(holds) as HoldKey[]).filter((key) => isAppHold(key) || mayBeOver(key));
  await runtime.send('breaker', shared, { type: 'recovered', keys });
}

/** This process as a worker, and as the leader when it may be. Throws `UsageError` before any work. */
export async function openWorker(service: Service, lock: Lock, { takesTicketsIn = false } = {}) {
  checkTimings();
  const { config, runtime, team, nats, home, board } = service;
  const name = workerName(home);
  // A file that was given to `fix` in another clone would be taken for deleted here.
  const isElsewhere = ({ source, state, location }: Row) =>
    source === 'file' && owesWork(state) && !existsSync(location);
  if (process.env.NATS_URL && [...(await board()).rows.values()].some(isElsewhere))
    await requireSameCheckout(service, 'ticket files');
  announceWorker(service, name);
  const openedSlots = new Set<Slots>();
  const { newest, stop } = await config.wire<Wiring>(async (now, previous) => {
    const wiring = await wireWorker(service, { name, takesTicketsIn }, now, previous);
    openedSlots.add(wiring.slots);
    // A start may follow a change of configuration.
    const mayBeOver = (key: HoldKey) =>
      previous
        ? differIn(now, previous.config, holdSettings[isAgentHold(key) ? 'agent' : key] ?? [])
        : ['budget', 'reviews', 'disk'].includes(key);
    await liftHolds(runtime, mayBeOver).catch((error) =>
      runtime.logger.warn(`If tickets still wait, run \`issue-fixer resume\`. ${messageOf(error)}`),
    );
    return wiring;
  });
  answerAboutConfig(service);

  async function closeSlots(but?: Slots) {
    for (const slots of [...openedSlots]) if (slots !== but && openedSlots.delete(slots)) await slots.close();
  }

  const checkDisk = diskCheck(service);
  const watchDisk = diskWatcher(service);

  /** What the next step works with. */
  async function current() {
    await config.refresh();
    const { deps, config: own } = newest();
    return {
      ...stepSettings(deps, own.caps),
      maker: (phase: string) => otherKindFor(own, phase),
      mayWrite: async () => own.shadow || !(await config.refresh()).shadow,
    };
  }

  /** Works in the newest slots, until it is drained, or they are replaced or fewer. Old and new share a folder, so they take turns. */
  async function work(queue: WorkQueue, takes: Role['takes'], { draining, stopping }: Shutdown) {
    await closeSlots(newest().slots);
    const { slots, deps, config: own } = newest();
    const worker = new Worker({
      ...{ runtime, queue, name, takes, watchDisk, currentSettings: current, slots: own.slots },
      incarnation: randomBytes(3).toString('hex'),
      artifactStore: deps.artifactStore,
      liveSteps: await openLiveSteps(nats.connection),
      resetSlot: slots.reset,
      async tidy() {
        await slots.collectGarbage();
        await deps.repository.collectGarbage();
        await expireEvidence(join(home, 'evidence'), runtime.clock.now());
      },
    });
    let size = own.slots;
    function obey() {
      const now = newest();
      if (stopping.aborted) worker.stop();
      else if (draining.aborted || now.slots !== slots || now.config.slots < size) worker.drain();
      else worker.growTo(now.config.slots);
      size = now.config.slots;
    }
    for (const signal of [draining, stopping]) signal.addEventListener('abort', obey);
    config.on('changed', obey);
    try {
      await worker.open((await board()).rows.values());
      obey();
      await worker.run();
    } finally {
      worker.stop();
      for (const signal of [draining, stopping]) signal.removeEventListener('abort', obey);
      config.off('changed', obey);
    }
  }

  /** Works until `draining` aborts and the running phases have ended. `stopping` ends those too. */
  async function run({ takes, lead }: Role, shutdown: Shutdown) {
    waitAsWorker(nats.connection, shutdown.draining, (text) => runtime.logger.warn(text));
    void nats.lost.then(shutdown.stop);
    using heartbeat = startHeartbeat(nats.url, runtime.logger);
    const queue = await openQueue(nats.connection, heartbeat.keptMessage);
    await checkDisk();

    const drained = new AbortController();
    const { signal } = drained;
    async function working() {
      do await work(queue, takes, shutdown);
      while (!shutdown.draining.aborted);
    }
    async function leading(duties: Required<Role>['lead']) {
      // The log has it already. Workers often share one file, so they leave the chats to us.
      config.on('refused', (text) => team.tell({ headline: 'The configuration is wrong', text, links: [] }, 'debug'));
      await runForLeader(
        {
          ...{ ...duties, runtime, queue, takes, board },
          lease: await openLease(nats.connection, name, heartbeat.keptLease),
          onEntry(entry, active) {
            for (const notice of noticesOf(entry, active.overview.breaker)) {
              team.tell(notice, entry.actor === 'breaker' ? 'warn' : 'info');
            }
          },
        },
        signal,
      );
    }
    const parts = [working(), loop(runtime, { name: 'disk check', signal }, checkDisk), lead && leading(lead)];
    await Promise.allSettled(parts.map((part) => part?.finally(() => drained.abort())));
    if (nats.connection.isClosed())
      throw new StoreDown(`${await nats.lost} What was running will run again at the next start.`);
    await Promise.all(parts);
  }

  async function close() {
    await stop();
    await closeSlots().finally(lock.release);
  }

  return { newest, run, close };
}
