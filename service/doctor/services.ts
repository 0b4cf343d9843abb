import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { renderSampleNames } from '../../actors/ticket/writing/names.ts';
import { chatKinds } from '../../adapters/chat/kinds.ts';
import { branchName } from '../../adapters/forges/branch-name.ts';
import { chooseAuthor, type Forge } from '../../adapters/forges/forge.ts';
import { messageOf, UsageError } from '../../lib/errors.ts';
import type { Repository } from '../../lib/git/repository.ts';
import { proxiedFetch } from '../../lib/proxy.ts';
import { count } from '../../lib/text.ts';
import { openForge } from '../forge.ts';
import { serviceLimits } from '../limits.ts';
import { openTracker } from '../tracker.ts';
import type { CheckContext } from './report.ts';

export async function checkTracker({ project, config, report }: CheckContext) {
  const options = config.tracker;
  const name = options.kind === 'folder' ? 'tickets' : options.kind;
  if (options.kind === 'folder' && !existsSync(resolve(project.root, options.path)))
    return report.note(
      name,
      'warning',
      `There is no folder "${options.path}", so \`serve\` finds no ticket. Make it, or correct tracker.path.`,
    );
  return report.check(name, async () => {
    const { tracker } = await openTracker(project, config);
    const problems = await tracker.verify();
    if (problems.length > 0) throw new UsageError([...problems, 'Other tickets are not affected.'].join('\n'));
    const tickets = count((await tracker.search()).length, 'ticket');
    for (const { reason } of (await tracker.refusals?.()) ?? []) report.note(name, 'warning', reason);
    for (const warning of (await tracker.warnings?.()) ?? []) report.note(name, 'warning', warning);
    return options.kind === 'folder'
      ? `${tickets} in the folder "${options.path}".`
      : `Its settings work, and it has ${tickets} for us.`;
  });
}

export async function checkForge(context: CheckContext, repository: Repository) {
  const { project, config, report } = context;
  const name = config.forge.kind === 'git' ? 'forge' : config.forge.kind;
  const forge = await report.open(name, async () => {
    const opened = await openForge(project, config, repository);
    return [opened, await opened.verify()];
  });
  if (forge?.findRefusals) {
    await checkRules(context, forge).catch((error) =>
      report.note('rules', 'warning', `The repository's rules could not be read. ${messageOf(error)}`),
    );
  }
  return forge;
}

async function checkRules({ config: { rules, base }, report, signal }: CheckContext, forge: Forge) {
  const { branch, commit } = renderSampleNames(rules);
  const { email } = await chooseAuthor(forge, rules.author, signal);
  const baseBranch = base ?? (await forge.defaultBranch());
  const refusals = await forge.findRefusals?.(
    { branch: branchName(branch), baseBranch, message: commit, email },
    signal,
  );
  for (const { reason, isCertain } of refusals ?? []) report.note('rules', isCertain ? 'failed' : 'warning', reason);
}

export async function checkChats({ config, report }: CheckContext) {
  for (const { name, secrets, open } of chatKinds) {
    const missing = secrets.find((variable) => !process.env[variable]);
    if (missing) report.note(name, 'skipped', `${missing} is not set.`);
    else if (config.shadow) report.note(name, 'skipped', 'It is not used in shadow mode.');
    else await report.check(name, async () => (await open(process.env)).verify());
  }
}

export async function askBackend(health: string) {
  const remedy = 'Start the backend, or correct backend.health.';
  const response = await proxiedFetch(health, { signal: AbortSignal.timeout(serviceLimits.doctorRequestMs) }).catch(
    (error) => {
      throw new UsageError(`${health} could not be reached (${error.cause?.code ?? error.name}). ${remedy}`);
    },
  );
  await response.body?.cancel();
  if (!response.ok) throw new UsageError(`${health} answered ${response.status}. ${remedy}`);
  return `${health} answered ${response.status}.`;
}
