import { readdir, readFile, realpath } from 'node:fs/promises';
import { isAbsolute, posix, resolve } from 'node:path';
import { agentFiles } from '../../adapters/agents/configured.ts';
import type { AgentSettings } from '../../adapters/agents/kinds.ts';
import { isWithin } from '../../apps/sandbox/folders.ts';
import { digest } from '../../lib/digest.ts';
import { gitIn } from '../../lib/git/checkout.ts';
import { packagePath } from '../../lib/package.ts';
import manifest from '../../package.json' with { type: 'json' };
import type { Config } from '../config/schema.ts';
import { readSettings } from '../config/settings.ts';
import type { Project } from '../project.ts';
import type { Sources } from './find.ts';

const short = (value: unknown) => digest(JSON.stringify(value)).slice(0, 8);

const readOwnFile = (root: string, path: string) => readFile(resolve(root, path)).catch(() => null);

async function readBuiltInPrompts() {
  const names = (await readdir(packagePath('prompts'), { recursive: true })).filter((name) => name.endsWith('.md'));
  return Promise.all(names.sort().map((name) => readFile(packagePath('prompts', name), 'utf8')));
}

/** What a backtest measures. Throws `UsageError` for a setting that cannot work. */
export async function describeSetup(project: Project, config: Config): Promise<Record<string, string>> {
  async function describeAgent(agent: AgentSettings) {
    const files = await Promise.all(agentFiles({ agent }).map((path) => readOwnFile(project.root, path)));
    const model = 'model' in agent && agent.model ? ` ${agent.model}` : '';
    return `${agent.kind}${model} (${short([agent, files.map((content) => content && digest(content))])})`;
  }
  const setup: Record<string, string> = {
    release: manifest.version,
    agent: await describeAgent(config.agent),
    'built-in prompts': short(await readBuiltInPrompts()),
  };
  for (const [phase, agent] of Object.entries(config.agentFor))
    if (agent) setup[`agent of ${phase}`] = await describeAgent(agent);
  for (const [phase, prompt] of Object.entries(readSettings(project, config, {}).prompts))
    setup[`prompt of ${phase}`] = short(prompt);
  return setup;
}

/** The configuration without the settings through which a sandbox would see today's code, and what to say of them. */
export async function withoutToday({ root }: Project, config: Config) {
  const warnings: string[] = [];
  if (config.apps.flatMap((app) => [app, ...app.environments]).some(({ backend }) => backend?.writes))
    warnings.push('`backend.writes` is on, so specs may change data on that backend, as they do for live tickets.');
  const tracked = config.files.length > 0 ? await gitIn(root)('ls-files', '-z', '--', ...config.files) : '';
  const files = config.files.filter((path) => !tracked.split('\0').includes(posix.relative(root, resolve(root, path))));
  if (config.sandbox === 'off') {
    warnings.push('The sandbox is off, so an agent can read the real fix. These results may be too good.');
    return { config: { ...config, files }, warnings };
  }
  const read: string[] = [];
  for (const path of config.sandbox?.read ?? []) {
    if (!isWithin(root, await realpath(resolve(root, path)).catch(() => resolve(root, path)))) read.push(path);
    else warnings.push(`sandbox.read names ${path}, which is in today's checkout, so it stays hidden.`);
  }
  return { config: { ...config, files, sandbox: { read } }, warnings };
}

type ReadOld = (path: string) => Promise<Buffer | null>;

/** A `command` agent is run from the ticket's checkout, where an old commit has an older one or none. Today's is measured. */
async function withTodaysAgents({ root }: Project, config: Config, readOld: ReadOld) {
  const moved = new Set<string>();
  for (const path of agentFiles(config).filter((word) => !isAbsolute(word) && !word.startsWith('..'))) {
    const [today, then] = [await readOwnFile(root, path), await readOld(path)];
    if (today && !then?.equals(today)) moved.add(path);
  }
  const update = (agent: AgentSettings) =>
    'command' in agent && Array.isArray(agent.command)
      ? { ...agent, command: agent.command.map((word) => (moved.has(word) ? resolve(root, word) : word)) }
      : agent;
  const agentFor = Object.entries(config.agentFor).map(([phase, agent]) => [phase, agent && update(agent)]);
  return { ...config, agent: update(config.agent), agentFor: Object.fromEntries(agentFor) };
}

/** The configuration as it applies to an old commit, which may be from before the repository had a Playwright suite. */
export async function configAt({ project, config, history }: Sources, base: string): Promise<Config> {
  const readOld: ReadOld = (path) => history.readFile(base, posix.normalize(path)).catch(() => null);
  const { playwright } = config;
  const lacksSuite = playwright?.config && !(await readOld(playwright.config));
  return { ...(await withTodaysAgents(project, config, readOld)), playwright: lacksSuite ? undefined : playwright };
}
