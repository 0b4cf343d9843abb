import { readJunit } from '../../actors/checks/junit.ts';
import { inFull } from '../../actors/checks/run-checks.ts';
import { UsageError } from '../../adapters/errors.ts';
import type { Forge } from '../../adapters/forge/forge.ts';
import type { Repository } from '../../adapters/git/repository.ts';
import type { Sandbox } from '../../adapters/sandbox/sandbox.ts';
import { endingOf } from '../../adapters/text.ts';
import { openWorkshop } from '../../adapters/workspace/open.ts';
import { type App, type Checkout, type RunOptions, type Slot, Unservable } from '../../adapters/workspace/slot.ts';
import { limits } from '../../events/limits.ts';
import { setupOf } from '../settings.ts';
import type { Visit } from './examination.ts';
import { watchingPorts } from './wrong-port.ts';

/** A branch that fixes start from, and the slot in which it is tried. */
export interface Base {
  branch: string;
  commit: string;
  slot: Slot;
}

/** A slot of the doctor's own, since a running service is using the others. */
export async function openOwnSlot({ project, config }: Visit, folder: string, repository: Repository, own: Sandbox) {
  const setup = setupOf(config);
  const { sandbox, watched } = watchingPorts(own);
  const { files } = config;
  const workshop = await openWorkshop({ folder, repository, sandbox, setup, checkout: project.root, files });
  await workshop.collectGarbage();
  return watched(workshop.slot(0));
}

export async function fetchBase(forge: Forge, branch: string, signal: AbortSignal) {
  const commit = await forge.fetch(branch, signal);
  if (commit) return commit;
  const branches = (await forge.listBranches(signal)).slice(0, limits.describedItemsMax);
  throw new UsageError(`There is no branch "${branch}". Set \`base\` to one of: ${branches.join(', ')}.`);
}

/** Gives a checkout with its dependencies. */
export function checkSetup({ config: { setup }, exam, signal }: Visit, { slot, commit, branch }: Base) {
  const command = typeof setup === 'object' ? setup.command : setup;
  return exam.open(
    'setup',
    async () => {
      await slot.setBase(commit);
      const checkout = await slot.checkout(commit, { installed: true, signal });
      return [checkout, command ? `\`${command}\` works on ${branch}.` : 'None is configured.'];
    },
    `Correct \`setup\`. It sees only what is committed on ${branch}, and reaches only the public registries and setup.hosts.`,
  );
}

async function mustPass(slot: Slot, checkout: Checkout, command: string, options: RunOptions) {
  const { exitCode, output } = await slot.run(checkout, command, options);
  if (exitCode === 0) return;
  throw new Unservable(`\`${command}\` ${endingOf(exitCode, options.timeoutMs)}.`, output);
}

/** In order and in one checkout, as they are run for a fix. */
export async function checkCommands({ config, exam, signal }: Visit, base: Base, checkout: Checkout, app?: App) {
  const { slot, branch } = base;
  const remedy = (setting: string) =>
    `It fails on ${branch} without any fix. Mend it there, or correct \`${setting}\`.`;
  for (const check of config.checks) {
    const { run, junit } = inFull(check);
    const work = async () => {
      if (junit) await checkout.remove(junit, signal);
      await mustPass(slot, checkout, run, { timeoutMs: limits.checkMs, signal, app });
      if (junit && readJunit(await checkout.read(junit, signal), false).length === 0)
        throw new UsageError(`It passes, and reports no test in ${junit}. Correct its \`junit\`, or its reporter.`);
      return `It passes on ${branch}.`;
    };
    await exam.check(`check ${run}`, work, remedy('checks'));
  }
  const { format } = config;
  if (!format) return;
  const work = () =>
    mustPass(slot, checkout, format, { timeoutMs: limits.formatMs, signal }).then(() => `\`${format}\` works.`);
  await exam.check('format', work, remedy('format'));
}
