import { readFileSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import Mustache from 'mustache';
import { checkOverrides } from '../../actors/agent/prompts.ts';
import type { Rules, Settings, Target } from '../../actors/settings.ts';
import { defaultMinutes, modelPhaseNames } from '../../actors/ticket/phases.ts';
import { templateValues } from '../../actors/ticket/writing/names.ts';
import { agentFiles } from '../../adapters/agents/configured.ts';
import { messageOf, UsageError } from '../../lib/errors.ts';
import { decodeTextFile } from '../../lib/text-file.ts';
import { minute } from '../../lib/units.ts';
import type { Project } from '../project.ts';
import { requireRunnableServices, resolvePort } from './ports.ts';
import type { Config } from './schema.ts';

/** Whatever runs with a repository's secrets, or decides what is fetched. */
const protectedByDefault = [
  ...['.github/workflows', '.github/actions', '.gitlab-ci.yml', '.circleci', '.buildkite', '.travis.yml'],
  ...[
    'Jenkinsfile',
    'azure-pipelines.yml',
    'bitbucket-pipelines.yml',
    '.gitmodules',
    '**/CODEOWNERS',
    'issue-fixer.yaml',
  ],
];

function requireVariables(names: string[], setting: string) {
  const missing = names.find((name) => !process.env[name]);
  if (missing) throw new UsageError(`${setting} names ${missing}, which is not set. Set it in the environment.`);
  return Object.fromEntries(names.map((name) => [name, process.env[name] ?? '']));
}

/** `setup`, with the values of its secrets. */
export const resolveSetup = ({ setup }: Pick<Config, 'setup'>) =>
  typeof setup === 'object' ? { ...setup, secrets: requireVariables(setup.secrets, 'setup.secrets') } : setup;

function readNamedFile(root: string, path: string, setting: string) {
  let bytes: Buffer;
  try {
    bytes = readFileSync(resolve(root, path));
  } catch (error) {
    throw new UsageError(
      `${setting} names ${path}, which cannot be read (${messageOf(error)}). Name a file that exists.`,
    );
  }
  return decodeTextFile(bytes, path);
}

function readPrompt(root: string, path: string, setting: string) {
  const text = readNamedFile(root, path, setting);
  if (!text.trim()) throw new UsageError(`${setting} names ${path}, which is empty. Write it, or remove the setting.`);
  return text;
}

/** The prompts and scripts that the configuration names. */
export const namedFiles = ({ prompts, apps }: Config) => [
  ...Object.values(prompts).flatMap((files) => Object.values(files ?? {}).flatMap((path) => path ?? [])),
  ...apps.flatMap(({ signIn }) => signIn?.script ?? []),
];

/** Those of `files` that hold variables. If we misread one, its secrets would not be hidden. */
const variableFile = /(^|\/)\.env|\.(env|vars|npmrc|json|ya?ml)$/;

export function readTargets({ root }: Project, config: Config): Target[] {
  const backends = config.apps.flatMap((app) => [app, ...app.environments]).map(({ backend }) => backend);
  const resetHosts = backends.flatMap((backend) => (backend?.reset ? backend.hosts : []));
  const suite = config.playwright && { ...config.playwright, keptIn: config.rules.specs };
  const targets = config.apps.flatMap((app) => {
    const { name, serve, origin, services, seed, environments } = app;
    const port = resolvePort(app);
    requireRunnableServices(app, port, config);
    if (app.signIn) readNamedFile(root, app.signIn.script, 'signIn.script');
    const signIn = app.signIn && {
      script: resolve(root, app.signIn.script),
      env: requireVariables(app.signIn.env, 'signIn.env'),
    };
    // An app with environments and no links of its own is only ever run in one of them.
    const own = environments.length === 0 || app.links.length > 0 ? [{ ...app, name: null }] : [];
    return [...own, ...environments].map((environment): Target => {
      const backend = environment.backend ?? app.backend;
      const [writable, readOnly] = backend?.writes ? [backend.hosts, []] : [[], backend?.hosts ?? []];
      return {
        ...{ name, serve, port, origin, services, seed, signIn, suite },
        backend: backend && { ...backend, isReset: backend.hosts.some((host) => resetHosts.includes(host)) },
        environment: environment.name,
        links: environment.links,
        base: environment.base ?? app.base ?? config.base ?? null,
        env: { ...app.env, ...environment.env },
        hosts: writable,
        readOnlyHosts: [...app.hosts, ...readOnly],
      };
    });
  });
  const names = targets.map(({ name, environment }) => [name, environment].filter(Boolean).join('/'));
  const twice = names.find((name, index) => names.indexOf(name) !== index);
  if (twice) throw new UsageError(`The configuration has two apps or environments called "${twice}". Rename one.`);
  return targets;
}

function requireKnownValues(setting: string, template: string) {
  try {
    const names = Mustache.parse(template).flatMap(([kind, name]) => (kind === 'text' ? [] : [name]));
    const unknown = names.find((name) => !templateValues.some((value) => value === name));
    if (unknown) throw new Error(`there is no {{${unknown}}}`);
  } catch (error) {
    throw new UsageError(
      `rules.${setting} is wrong: ${messageOf(error)}. It may use ${templateValues.map((name) => `{{${name}}}`).join(', ')}.`,
    );
  }
}

function buildRules({ root, configPath }: Project, config: Config): Rules {
  const { rules } = config;
  for (const setting of ['branch', 'commit', 'title'] as const) requireKnownValues(setting, rules[setting]);
  const ownFiles = [configPath, ...namedFiles(config), ...agentFiles(config)].map((path) =>
    relative(root, resolve(root, path)),
  );
  return {
    ...rules,
    protected: [...protectedByDefault, ...ownFiles.filter((path) => !path.startsWith('..')), ...rules.protected],
  };
}

export function readSettings(project: Project, config: Config, secrets: Record<string, string>): Settings {
  const { root } = project;
  for (const path of config.files) if (variableFile.test(path)) readNamedFile(root, path, '`files`');
  const prompts = Object.entries(config.prompts).map(([name, { replace, append } = {}]) => [
    name,
    {
      replace: replace && readPrompt(root, replace, `prompts.${name}`),
      append: append && readNamedFile(root, append, `prompts.${name}`),
    },
  ]);
  const overrides = Object.fromEntries(prompts);
  checkOverrides(overrides, modelPhaseNames);
  return {
    targets: readTargets(project, config),
    checks: config.checks,
    format: config.format,
    rules: buildRules(project, config),
    prompts: overrides,
    shadow: config.shadow,
    budgetMs: (name) => ({ ...defaultMinutes, ...config.minutes })[name] * minute,
    secrets,
  };
}
