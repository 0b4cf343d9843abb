import { ticketLimits } from '../../actors/ticket/limits.ts';
import type { Forge } from '../../adapters/forges/forge.ts';
import type { Sandbox } from '../../apps/sandbox/sandbox.ts';
import { openSlotPool } from '../../apps/workspace/open.ts';
import { type App, AppStartError, type Checkout, type RunOptions, type Slot } from '../../apps/workspace/slot.ts';
import { canTrace } from '../../apps/workspace/trace.ts';
import { UsageError } from '../../lib/errors.ts';
import type { Repository } from '../../lib/git/repository.ts';
import { endingOf } from '../../lib/text.ts';
import { readJunit } from '../../proof/checks/junit.ts';
import { inFull } from '../../proof/checks/run-checks.ts';
import { proofLimits } from '../../proof/limits.ts';
import { cachePaths } from '../caches.ts';
import { resolveSetup } from '../config/settings.ts';
import type { CheckContext } from './report.ts';
import { watchingPorts } from './wrong-port.ts';

/** A branch that fixes start from, and the slot in which it is tried. */
export interface Base {
  branch: string;
  commit: string;
  slot: Slot;
}

/** A slot of the doctor's own, since a running service is using the others. */
export async function openOwnSlot(
  { project, config }: CheckContext,
  folder: string,
  repository: Repository,
  own: Sandbox,
) {
  const setup = resolveSetup(config);
  const { sandbox, watched } = watchingPorts(own);
  const { files } = config;
  const layersFolder = cachePaths(project).layers;
  const slotPool = await openSlotPool({
    folder,
    layersFolder,
    repository,
    sandbox,
    setup,
    checkout: project.root,
    files,
  });
  await slotPool.collectGarbage();
  return watched(slotPool.slot(0));
}

export async function fetchBase(forge: Forge, branch: string, signal: AbortSignal) {
  const commit = await forge.fetch(branch, signal);
  if (commit) return commit;
  const branches = (await forge.listBranches(signal)).slice(0, ticketLimits.describedItemsMax);
  throw new UsageError(`There is no branch "${branch}". Set \`base\` to one of: ${branches.join(', ')}.`);
}

export async function checkTracing({ report, signal }: CheckContext, sandbox: Sandbox) {
  if (await canTrace(sandbox, signal)) return;
  const detail =
    'It is missing or may not trace here, so `setup` runs again for every commit. Install strace 5.10 or later.';
  report.note('strace', 'warning', detail);
}

export function checkSetup({ config: { setup }, report, signal }: CheckContext, { slot, commit, branch }: Base) {
  const command = typeof setup === 'object' ? setup.command : setup;
  return report.check(
    'setup',
    async () => {
      await slot.setBase(commit);
      const checkout = await slot.checkout(commit, { installed: true, signal });
      await checkout.dispose();
      return command ? `\`${command}\` works on ${branch}.` : 'None is configured.';
    },
    `Correct \`setup\`. It sees only what is committed on ${branch}, and reaches only the public registries and setup.hosts.`,
  );
}

async function mustPass(slot: Slot, checkout: Checkout, command: string, options: RunOptions) {
  const { exitCode, output } = await slot.run(checkout, command, options);
  if (exitCode === 0) return;
  throw new AppStartError(`\`${command}\` ${endingOf(exitCode, options.timeoutMs)}.`, output);
}

/** In order and in one checkout, as they are run for a fix. */
export async function checkCommands(context: CheckContext, base: Base, app?: App) {
  const { config, report, signal } = context;
  if (config.checks.length === 0 && !config.format) return;
  const checkout = await base.slot.checkout(base.commit, { installed: true, seededFor: app, signal }).catch((error) => {
    // The app's own check has said why.
    if (error instanceof AppStartError) return report.skip('checks', "the app's `seed` and databases");
    throw error;
  });
  if (checkout) await runCommands(context, base, checkout, app).finally(checkout.dispose);
}

async function runCommands(
  { config, report, signal }: CheckContext,
  { slot, branch }: Base,
  checkout: Checkout,
  app?: App,
) {
  const remedy = (setting: string) =>
    `It fails on ${branch} without any fix. Mend it there, or correct \`${setting}\`.`;
  for (const check of config.checks) {
    const { run, junit } = inFull(check);
    const work = async () => {
      if (junit) await checkout.remove(junit, signal);
      await mustPass(slot, checkout, run, { timeoutMs: proofLimits.checkMs, signal, app });
      if (junit && readJunit(await checkout.read(junit, signal), false).length === 0)
        throw new UsageError(`It passes, and reports no test in ${junit}. Correct its \`junit\`, or its reporter.`);
      return `It passes on ${branch}.`;
    };
    await report.check(`check ${run}`, work, remedy('checks'));
  }
  const { format } = config;
  if (!format) return;
  const work = () =>
    mustPass(slot, checkout, format, { timeoutMs: ticketLimits.formatMs, signal }).then(() => `\`${format}\` works.`);
  await report.check('format', work, remedy('format'));
}
