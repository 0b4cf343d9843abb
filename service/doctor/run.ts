import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Forge } from '../../adapters/forges/forge.ts';
import type { Slot } from '../../apps/workspace/slot.ts';
import { UsageError } from '../../lib/errors.ts';
import { openRepository } from '../../lib/git/open.ts';
import { takeLock } from '../../lib/lock.ts';
import { createProver } from '../../proof/create.ts';
import type { Prover } from '../../proof/prover.ts';
import { backendLock } from '../backend-lock.ts';
import { cachePaths } from '../caches.ts';
import { loadConfig } from '../config/load.ts';
import { secretsOf } from '../config/secrets.ts';
import { readSettings } from '../config/settings.ts';
import type { Project } from '../project.ts';
import { checkAgent } from './agent.ts';
import { checkApp, listSubjects, type Subject } from './apps.ts';
import { checkMachine, checkSandbox } from './machine.ts';
import { type CheckContext, DoctorReport, type Listener } from './report.ts';
import { type Base, checkCommands, checkSetup, checkTracing, fetchBase, openOwnSlot } from './repository.ts';
import { checkChats, checkForge, checkTracker } from './services.ts';

interface Parts {
  forge: Forge | null;
  slot: Slot | null;
  prover: Prover | null;
}

/** Everything that runs on one branch. Null means the default branch. */
async function checkBranch(
  context: CheckContext,
  { forge, slot, prover }: Parts,
  named: string | null,
  subjects: Subject[],
) {
  const { report, signal } = context;
  const fetched = forge
    ? await report.open('base', async () => {
        const branch = named ?? (await forge.defaultBranch());
        const commit = await fetchBase(forge, branch, signal);
        return [{ branch, commit }, `${branch} is at ${commit.slice(0, 7)}.`];
      })
    : report.skip('base', 'the forge');
  const base: Base | null = fetched && slot && { ...fetched, slot };
  const isSetUp = base ? await checkSetup(context, base) : report.skip('setup', 'the sandbox and the base');

  for (const subject of subjects) await checkApp(context, subject, base && isSetUp && prover ? { prover, base } : null);
  if (base && isSetUp) await checkCommands(context, base, subjects[0]?.target);
  else if (context.config.checks.length > 0) report.skip('checks', '`setup`');
  return base;
}

/** Tries every part, the quick ones first. */
async function runChecks(context: CheckContext, folder: string) {
  const { project, config, report } = context;
  await report.check('configuration', async () => {
    readSettings(project, config, {});
    return project.configPath;
  });
  const browser = await checkMachine(context);
  const repository = await openRepository(cachePaths(project).repository);
  const sandbox = await checkSandbox(context);
  if (sandbox && config.setup) await checkTracing(context, sandbox);
  const prover = sandbox && browser && createProver({ sandbox, browser, lock: backendLock(project) });
  try {
    await checkTracker(context);
    const forge = await checkForge(context, repository);
    await checkChats(context);
    const slot =
      sandbox &&
      (await openOwnSlot(context, join(folder, 'workshop'), repository, sandbox).catch((error) =>
        report.note('slot', 'failed', error.message),
      ));

    const subjects = listSubjects(context);
    const bases: (Base | null)[] = [];
    for (const branch of new Set(subjects.map(({ target }) => target.base))) {
      const onBranch = subjects.filter(({ target }) => target.base === branch);
      bases.push(await checkBranch(context, { forge, slot, prover }, branch, onBranch));
    }
    await checkAgent(context, sandbox, bases.findLast(Boolean) ?? undefined);
  } finally {
    await prover?.close();
    await sandbox?.close();
  }
}

export async function runDoctor(project: Project, listener: Listener) {
  const config = await loadConfig(project.configPath);
  const folder = join(project.home, 'doctor');
  await mkdir(folder, { recursive: true });
  const lock = takeLock(join(folder, 'lock'));
  if (!lock) throw new UsageError(`Another \`doctor\` is using ${folder}. Wait for it to end.`);

  const secrets = secretsOf(project.root, config, process.env.NATS_URL);
  const report = new DoctorReport(secrets, listener);
  await runChecks({ project, config, report, signal: new AbortController().signal }, folder).finally(lock.release);
  return report.findings;
}
