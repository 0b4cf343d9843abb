import { join, resolve } from 'node:path';
import { agentRunner } from '../actors/agent/runner.ts';
import { breakerOpened } from '../actors/leader/notices.ts';
import type { Kit, Premises } from '../actors/phases/kit.ts';
import { baseBranchOf } from '../actors/phases/stage.ts';
import { createProver } from '../actors/proof/create.ts';
import type { Runtime } from '../actors/runtime/runtime.ts';
import { systemTrouble } from '../actors/runtime/trouble.ts';
import { expireEvidence, writeEvidence } from '../actors/writing/evidence.ts';
import { openAgent } from '../adapters/agent/open.ts';
import { findBrowser } from '../adapters/browser/browser.ts';
import { UsageError } from '../adapters/errors.ts';
import { openRepository } from '../adapters/git/open.ts';
import { openSandbox } from '../adapters/sandbox/open.ts';
import { openWorkshop, type WorkshopOptions } from '../adapters/workspace/open.ts';
import { openArtifacts } from '../events/artifacts.ts';
import { shared } from '../machines/machines.ts';
import { askService } from './ask-service.ts';
import type { Config } from './config-schema.ts';
import { type Intake, openForge } from './outside.ts';
import type { Project } from './project.ts';
import { secretsOf } from './secrets.ts';
import { settingsOf, setupOf } from './settings.ts';
import type { Store } from './store.ts';
import type { Team } from './team.ts';

export interface Equipment {
  store: Store;
  config: Config;
  runtime: Runtime;
  intake: Intake;
  team: Team;
}

export type OpenKit = Kit & { tidy(): Promise<void>; close(): Promise<void> };

/** A wrong setting stops the start. A dead credential opens the breaker, and an outage is met again by the first ticket. */
export async function verify({ runtime, store, team }: Equipment, check: () => Promise<unknown>) {
  try {
    await check();
  } catch (error) {
    const trouble = systemTrouble(error);
    if (!trouble) throw error;
    runtime.logger.warn(trouble.reason);
    const { taken, context } = await runtime.send('breaker', shared, trouble);
    // A leader tells of what happens while it leads, and there may be none yet.
    if (taken && trouble.type === 'tripped' && !(await askService(store, 'urls')))
      team.tell(breakerOpened(String(context.reason)), 'warn');
  }
}

export const sandboxOf = ({ root, home }: Project, { sandbox }: Config) =>
  openSandbox({
    kind: sandbox === 'off' ? 'off' : 'bubblewrap',
    read: sandbox === 'off' ? [] : sandbox?.read.map((path) => resolve(root, path)),
    scratchFolder: join(home, 'scratch'),
    hide: [home],
  });

async function requireBases({ forge, settings }: Premises) {
  const signal = new AbortController().signal;
  const branches = await forge.listBranches(signal);
  for (const target of settings.targets) {
    const base = await baseBranchOf({ forge }, target);
    if (branches.includes(base) || (await forge.fetch(base, signal))) continue;
    throw new UsageError(`There is no branch "${base}". Set \`base\` to one of: ${branches.slice(0, 10).join(', ')}.`);
  }
}

/** Opens what it takes to run the app, with slots in the state folder's `workshop`. Throws `UsageError`. */
export async function openPremises(
  { store, config, runtime, intake }: Equipment,
  workshopName: string,
  onRebuild?: WorkshopOptions['onRebuild'],
) {
  const { root, home } = store;
  const settings = settingsOf(store, config, secretsOf(root, config, store.nats.url));
  const setup = setupOf(config);
  const [repository, artifacts, sandbox] = await Promise.all([
    openRepository(join(home, 'repository.git')),
    openArtifacts(store.nats.connection),
    sandboxOf(store, config),
  ]);
  try {
    const folder = join(home, workshopName);
    const [forge, prover, workshop] = await Promise.all([
      openForge(store, config, repository),
      findBrowser(config.browser).then((browser) => createProver({ sandbox, browser })),
      openWorkshop({ folder, repository, sandbox, setup, checkout: root, files: config.files, onRebuild }),
    ]);
    const evidence = join(home, 'evidence');
    const premises: Premises = {
      ...{ runtime, artifacts, settings, forge, repository, sandbox, prover },
      deskOf: intake.deskOf,
      slot: workshop.slot,
      board: store.board,
      showEvidence: (job) => writeEvidence(evidence, job),
    };
    return {
      ...premises,
      async tidy() {
        await workshop.collectGarbage();
        await repository.collectGarbage();
        await expireEvidence(evidence, runtime.clock.now());
      },
      close: () => prover.close().finally(() => sandbox.close()),
    };
  } catch (error) {
    await sandbox.close();
    throw error;
  }
}

/** Opens every part that phases work with. Throws `UsageError`, before any work, if one of them cannot be had. */
export async function openKit(equipment: Equipment, worker: string): Promise<OpenKit> {
  const { runtime, config } = equipment;
  const premises = await openPremises(equipment, 'workshop', (slot, reason) => {
    runtime.logger.warn(`Slot ${slot} was rebuilt: ${reason}`);
    runtime.send('slots', worker, { type: 'rebuilt', slot, reason }).catch(() => {});
  });
  try {
    const agent = agentRunner(await openAgent(config.agent, premises.sandbox, process.env));
    await verify(equipment, () => premises.forge.verify().then(() => requireBases(premises)));
    return { ...premises, agent };
  } catch (error) {
    await premises.close();
    throw error;
  }
}
