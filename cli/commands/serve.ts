import { keepSchedule, type Schedule } from '../../actors/auditor/schedule.ts';
import { Bridge } from '../../actors/leader/bridge.ts';
import { untilIdle } from '../../actors/leader/idle.ts';
import type { Duty } from '../../actors/leader/leader.ts';
import { polling } from '../../actors/leader/poll.ts';
import { readReviews } from '../../actors/leader/reviews.ts';
import { operator } from '../../actors/operator.ts';
import { loop } from '../../actors/runtime/loop.ts';
import { messageOf, UsageError } from '../../adapters/errors.ts';
import { limits } from '../../events/limits.ts';
import { owesWork } from '../../machines/issue.ts';
import { reasonFor } from '../../projections/status.ts';
import { serveDashboard } from '../dashboard.ts';
import { withEquipment } from '../equipment.ts';
import { exit } from '../exit.ts';
import { type Equipment, verify } from '../kit.ts';
import { answerOperators } from '../operator-service.ts';
import { type GlobalOptions, openProject } from '../project.ts';
import { Service, takeWorkerLock } from '../service.ts';
import { Shutdown } from '../shutdown.ts';
import { obeySupervisor } from '../update/supervised.ts';
import { supervise } from '../update/supervisor.ts';
import { serveWebhook } from '../webhook.ts';

const all = () => true;

async function withService(equipment: Equipment, use: (service: Service, shutdown: Shutdown) => Promise<number>) {
  const { store, runtime } = equipment;
  const shutdown = new Shutdown().onSignals((message) => runtime.logger.info(message));
  obeySupervisor(shutdown);
  const lock = takeWorkerLock(store.home);
  if (!lock) {
    throw new UsageError(
      `Another issue-fixer is already working from ${store.home}. Stop it, or give this one its own ISSUE_FIXER_HOME.`,
    );
  }
  const service = await Service.open(equipment, lock);
  return use(service, shutdown).finally(async () => {
    await service.close();
    // An update or a service manager is waiting for the exit, which no stray timer may hold up.
    setTimeout(() => process.exit(), limits.stopGraceMs).unref();
  });
}

/** The leader's duties, and a promise that it has had one look at the outside world, or that another process leads. */
function leadership({ runtime, config, intake, store }: Equipment, { kit }: Service, bridge: Bridge) {
  const waits: Promise<void>[] = [];
  const resolvers: (() => void)[] = [];
  const once = () => {
    waits.push(new Promise((resolve) => resolvers.push(resolve)));
    return resolvers.at(-1);
  };
  const everyMs = config.pollSeconds && config.pollSeconds * 1000;
  const duties: Duty[] = [
    async (_, signal) =>
      intake.tracker.watch?.((id) => bridge.look(id).catch((error) => runtime.logger.debug(messageOf(error))), signal),
    async () => {
      // The poll skips known keys, so a file in the folder with the key of one from elsewhere would go unmentioned.
      if (intake.source !== 'file') return;
      const strays = [...(await store.board()).rows.values()].filter(
        (row) => row.source === 'file' && !intake.covers(row),
      );
      for (const { key } of strays) await bridge.look(key).catch((error) => runtime.logger.debug(messageOf(error)));
    },
    polling(runtime, { key: 'intake', everyMs: everyMs ?? limits.pollMs, onPolled: once() }, (roster, signal) =>
      bridge.poll(roster, signal),
    ),
    polling(
      runtime,
      { key: 'outcomes', everyMs: everyMs ?? limits.reviewsPollMs, onPolled: once() },
      ({ overview }, signal) => readReviews(kit, Object.keys(overview.reviews), signal),
    ),
    ({ overview }, signal) => {
      let saved = overview.seq;
      return loop(runtime, { name: 'board', signal }, async () => {
        if (overview.seq !== saved) saved = (await store.board()).overview.seq;
        return limits.boardSaveMs;
      });
    },
  ];
  if (config.audit.scheduled) {
    const withDesk: Schedule['withDesk'] = async (use) =>
      (await import('../audit-desk.ts')).withDesk({ store, config, runtime }, use);
    duties.push((_, signal) => keepSchedule(runtime, { improves: !!config.improve, withDesk }, signal));
  }
  const onStandby = () => {
    for (const resolve of resolvers) resolve();
  };
  return { lead: { duties, onStandby }, hasLooked: Promise.all(waits) };
}

/** Says what is left, and gives the exit status of a run that was meant to finish. */
async function conclude({ store, runtime }: Equipment) {
  const { rows, overview } = await store.board();
  const stuck = [...rows.values()].filter(({ state }) => owesWork(state));
  const reasons = new Set(stuck.map((row) => reasonFor(row, overview.breaker)));
  for (const reason of reasons) runtime.logger.warn(reason);
  if (overview.breaker.reason !== null) return exit.breakerOpen;
  return stuck.length > 0 ? exit.notDone : exit.done;
}

export async function serve(options: GlobalOptions & { untilIdle?: boolean }) {
  const project = await openProject(options);
  const supervised = options.untilIdle ? null : await supervise(project);
  if (supervised !== null) return supervised;
  return withEquipment(project, { level: 'info' }, (equipment) =>
    withService(equipment, async (service, shutdown) => {
      const { store, runtime, intake } = equipment;
      await verify(equipment, () => intake.tracker.verify());
      const bridge = new Bridge({ runtime, ...intake });
      const { lead, hasLooked } = leadership(equipment, service, bridge);
      const webhook = await serveWebhook(equipment, bridge);
      using dashboard = await serveDashboard(equipment, service.kit.artifacts);
      const urls = { dashboard: dashboard.url, webhook: webhook?.url ?? null, nats: store.nats.url };
      const about = () => ({ urls, refused: intake.tracker.refusals?.().slice(0, limits.describedItemsMax) ?? [] });
      await answerOperators(store, { operator: operator(runtime, store.board), drain: shutdown.drain, about });
      runtime.logger.info(
        `Serving ${store.root}${equipment.config.shadow ? ' in shadow mode' : ''}. \`issue-fixer status\` shows the tickets, and the dashboard's link.`,
      );

      const drainWhenIdle = async () => {
        await hasLooked;
        await untilIdle(runtime, { board: await store.board(), takes: all, signal: shutdown.draining });
      };
      if (options.untilIdle)
        drainWhenIdle()
          .catch((error) => runtime.logger.error(messageOf(error)))
          .finally(shutdown.drain);
      await service.run({ takes: all, lead }, shutdown).finally(() => webhook?.close());
      if (options.untilIdle) return conclude(equipment);
      await store.board();
      return exit.done;
    }),
  );
}

export async function worker(options: GlobalOptions) {
  if (!process.env.NATS_URL) {
    throw new UsageError(
      'NATS_URL is not set. Set it to the server that `serve` uses: `issue-fixer status --json` gives it as urls.nats.',
    );
  }
  const project = await openProject(options);
  const supervised = await supervise(project);
  if (supervised !== null) return supervised;
  return withEquipment(project, { level: 'info' }, (equipment) =>
    withService(equipment, async (service, shutdown) => {
      await answerOperators(equipment.store, { drain: shutdown.drain });
      equipment.runtime.logger.info(`Taking tickets, ${equipment.config.slots} at a time.`);
      await service.run({ takes: all }, shutdown);
      return exit.done;
    }),
  );
}
