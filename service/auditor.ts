import { basename, join, relative, resolve } from 'node:path';
import { agentRunner } from '../actors/agent/runner.ts';
import type { AuditorDeps, ImproveSettings } from '../actors/auditor/deps.ts';
import { needsCheckout } from '../adapters/agents/configured.ts';
import { openAgents } from '../adapters/agents/open.ts';
import { gitForge } from '../adapters/forges/git/forge.ts';
import type { Sandbox } from '../apps/sandbox/sandbox.ts';
import { openSlotPool } from '../apps/workspace/open.ts';
import { openArtifacts } from '../events/artifacts.ts';
import { findCheckout } from '../lib/git/checkout.ts';
import { openRepository } from '../lib/git/open.ts';
import { once } from '../lib/once.ts';
import { renderReport } from '../web/report/render.ts';
import { latestComparison } from './backtest/store.ts';
import type { Config } from './config/schema.ts';
import { secretsOf } from './config/secrets.ts';
import { diskWatcher } from './disk.ts';
import { openForge } from './forge.ts';
import { kpiSettingsOf, tablesPathOf } from './kpi.ts';
import type { Service } from './service.ts';
import { openProjectSandbox } from './slots.ts';

/** Wires the auditor for one configuration. It has a repository and a slot of its own, each opened only if a step needs it. */
async function wireAuditor(service: Service, config: Config, current: AuditorDeps['current']) {
  const { improve } = config;
  const folder = join(service.home, 'auditor');
  const root = improve?.checkout ? await findCheckout(resolve(service.root, improve.checkout)) : service.root;
  const isElsewhere = !!(improve?.checkout ?? improve?.forge);

  let opened: Sandbox | undefined;
  const sandbox = once(async () => (opened = await openProjectSandbox(service, config)));
  const mirror = once(() => openRepository(join(folder, 'repository.git')));
  const home = once(async () => {
    const repository = await mirror();
    const options = improve?.forge ?? (isElsewhere ? { kind: 'git' as const } : config.forge);
    const forge = await openForge({ ...service, root }, { ...config, forge: options }, repository);
    const base = improve?.base ?? (isElsewhere ? undefined : config.base);
    return { forge, repository, baseBranch: base ?? (await forge.defaultBranch()) };
  });

  const agentSlot = once(async () => {
    const parts = { repository: await mirror(), sandbox: await sandbox(), checkout: service.root };
    return (await openSlotPool({ ...parts, folder: join(folder, 'agent') })).slot(0);
  });
  // A `command` agent is often a file of the repository, so it starts in a checkout even where it has no code to read.
  async function agentCheckout(signal: AbortSignal) {
    if (!needsCheckout(config.agent)) return null;
    const local = gitForge({ checkout: service.root, repository: await mirror() });
    const base =
      (config.base && (await local.fetch(config.base, signal))) ||
      (await local.fetch(await local.defaultBranch(), signal));
    if (!base) return null;
    const slot = await agentSlot();
    await slot.setBase(base);
    return slot.checkout(base, { installed: false, signal });
  }

  const inRepository = (path: string) => relative(root, resolve(service.root, path));
  const overrides = Object.values(config.prompts).flatMap((files) => Object.values(files ?? {}).map(inRepository));
  const configuration = inRepository(service.configPath);
  const settings: ImproveSettings | undefined = improve && {
    gate: improve.gate,
    paths: improve.paths ?? ['prompts/*.md', ...overrides.filter((path) => !path.startsWith('..'))],
    configuration: configuration.startsWith('..') ? 'issue-fixer.yaml' : configuration,
    author: config.rules.author,
    secrets: secretsOf(service.root, config, service.nats.url),
    slot: once(async () => {
      const parts = { repository: (await home()).repository, sandbox: await sandbox() };
      return (
        await openSlotPool({ ...parts, folder: join(folder, 'workshop'), setup: improve.setup, checkout: root })
      ).slot(0);
    }),
  };

  const deps: AuditorDeps = {
    runtime: service.runtime,
    watchDisk: diskWatcher(service),
    artifactStore: await openArtifacts(service.nats.connection),
    current,
    mayWrite: async () => config.shadow || !(await service.config.refresh()).shadow,
    caps: config.caps,
    kpi: kpiSettingsOf(config),
    tablesPath: tablesPathOf(service),
    reportsFolder: join(service.home, 'reports'),
    agent: once(async () => agentRunner(await openAgents({ agent: config.agent }, await sandbox(), process.env))),
    agentCheckout,
    home,
    improve: settings ?? null,
    latestComparison: () => latestComparison(service),
    render: (report) => renderReport(report, basename(service.root)),
  };
  return { config, deps, close: async () => opened?.close() };
}

export async function withAuditorDeps<Result>(service: Service, use: (deps: AuditorDeps) => Promise<Result>) {
  let wired = await wireAuditor(service, await service.config.refresh(), current);
  async function current(): Promise<AuditorDeps> {
    const config = await service.config.refresh();
    if (config !== wired.config) {
      const old = wired;
      wired = await wireAuditor(service, config, current);
      await old.close();
    }
    return wired.deps;
  }
  return use(wired.deps).finally(() => wired.close());
}
