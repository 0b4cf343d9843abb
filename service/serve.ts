import { untilIdle } from '../actors/leader/idle.ts';
import { operator } from '../actors/operator.ts';
import { limits } from '../events/limits.ts';
import { messageOf, UsageError } from '../lib/errors.ts';
import { minute } from '../lib/units.ts';
import type { Config } from './config/schema.ts';
import { serveDashboard } from './dashboard.ts';
import { differIn } from './deps.ts';
import { intakeFor, leaderDuties } from './duties.ts';
import { serviceLimits } from './limits.ts';
import { answerOperators } from './operator-service.ts';
import type { Service } from './service.ts';
import { Shutdown } from './shutdown.ts';
import { obeySupervisor } from './update/supervised.ts';
import { serveWebhook } from './webhook.ts';
import { openWorker, takeWorkerLock } from './worker.ts';

const all = () => true;

async function withWorker(
  service: Service,
  options: { takesTicketsIn: boolean },
  use: (worker: Awaited<ReturnType<typeof openWorker>>, shutdown: Shutdown) => Promise<void>,
) {
  const shutdown = new Shutdown().onSignals((message) => service.runtime.logger.info(message));
  obeySupervisor(shutdown);
  const lock = takeWorkerLock(service.home);
  if (!lock) {
    throw new UsageError(
      `Another issue-fixer is already working from ${service.home}. Stop it, or give this one its own ISSUE_FIXER_HOME.`,
    );
  }
  const worker = await openWorker(service, lock, options);
  using _ = service.config.watch();
  await use(worker, shutdown).finally(async () => {
    await worker.close();
    // An update or a service manager is waiting for the exit, which no stray timer may hold up.
    setTimeout(() => process.exit(), limits.stopGraceMs).unref();
  });
}

/** Keeps a server at the address that the configuration gives. If a new one cannot be had, the old one stays. */
async function keepListening<Server extends { url: string; close(): void } | null>(
  { config, runtime }: Service,
  keys: (keyof Config)[],
  listen: (config: Config) => Promise<Server>,
) {
  let working = config.current;
  let server: Server | null = await listen(working);
  let moving = Promise.resolve();
  async function move(now: Config) {
    if (!differIn(now, working, keys)) return;
    server?.close();
    server = null;
    try {
      server = await listen(now);
      working = now;
    } catch (error) {
      runtime.logger.error(messageOf(error));
      server = await listen(working).catch(() => null);
    }
  }
  const onChange = (now: Config) => {
    moving = moving.then(() => move(now));
  };
  config.on('changed', onChange);
  return {
    url: () => server?.url ?? null,
    async [Symbol.asyncDispose]() {
      config.off('changed', onChange);
      await moving;
      server?.close();
    },
  };
}

/** Takes tickets in, works on them and answers people, until it is drained. */
export async function runService(service: Service, options: { untilIdle?: boolean; minutes?: number }) {
  const { runtime, board } = service;
  await withWorker(service, { takesTicketsIn: true }, async (worker, shutdown) => {
    const { newest } = worker;
    const { lead, hasLooked } = leaderDuties(service, newest);
    await using webhook = await keepListening(service, ['webhook', 'tracker'], (config) =>
      serveWebhook(config, (id) => intakeFor(service, newest()).look(id)),
    );
    await using dashboard = await keepListening(service, ['dashboard'], (config) => serveDashboard(service, config));
    async function about() {
      return {
        urls: { dashboard: dashboard.url(), webhook: webhook.url(), nats: service.nats.url },
        refused: (await intakeFor(service, newest()).refusals()).slice(0, serviceLimits.refusalsShownMax),
      };
    }
    await answerOperators(service, { operator: operator(runtime, board), drain: shutdown.drain, about });
    runtime.logger.info(
      `Serving ${service.root}${newest().config.shadow ? ' in shadow mode' : ''}. \`issue-fixer status\` shows the tickets, and the dashboard's link.`,
    );

    const allowedMs = (options.minutes ?? Infinity) * minute;
    const by = runtime.clock.now() + allowedMs;
    if (options.minutes) setTimeout(shutdown.drain, allowedMs).unref();
    const drainWhenIdle = async () => {
      await hasLooked;
      await untilIdle(runtime, { board: await board(), takes: all, signal: shutdown.draining, by });
    };
    if (options.untilIdle)
      drainWhenIdle()
        .catch((error) => runtime.logger.error(messageOf(error)))
        .finally(shutdown.drain);
    await worker.run({ takes: all, lead }, shutdown);
  });
}

/** Works on the tickets that a service elsewhere has taken in, until it is drained. */
export async function runWorker(service: Service) {
  const { runtime, config } = service;
  await withWorker(service, { takesTicketsIn: false }, async (worker, shutdown) => {
    await answerOperators(service, { drain: shutdown.drain });
    runtime.logger.info(`Taking tickets, ${config.current.slots} at a time.`);
    await worker.run({ takes: all }, shutdown);
  });
}
