import { z } from 'zod';
import { backtestLimits } from '../../actors/backtest/limits.ts';
import { modelPhaseNames } from '../../actors/ticket/phases.ts';
import { agentKindOf, agentKinds } from '../../adapters/agents/kinds.ts';
import { defaultAuthor } from '../../adapters/forges/forge.ts';
import { forgeKinds } from '../../adapters/forges/kinds.ts';
import { trackers } from '../../adapters/trackers/kinds.ts';
import { databaseNames } from '../../apps/services/databases.ts';
import { defaultCaps } from '../../events/limits.ts';
import { globs, shellCommand, text, texts, url } from '../../lib/setting-schemas.ts';
import { phaseNames } from '../../machines/ticket/phases.ts';
import { defaultAssumptions } from '../../projections/kpi/assumptions.ts';
import { serviceLimits } from '../limits.ts';
import { serviceSecrets } from './credentials.ts';

const whole = z.int().positive();
const usd = z.number().positive();
const port = z.int().min(1).max(65535);
const variables = z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]).transform(String));
const variableNames = z.array(
  text.refine((name) => !serviceSecrets.includes(name), {
    error: ({ input }) => `${input} is the service's own, and a sandbox must never come near it. Remove it`,
  }),
);

const addresses = z
  .array(
    text.regex(
      /^(\/(?!\/)|https?:\/\/[^/*\s]+\/)[^\s?#]*$/,
      'expected a path such as /graphql, or a link with a path and no query',
    ),
  )
  .optional();

const backend = z
  .strictObject({
    hosts: texts.describe('Hosts that the app calls: name, *.name or name:port.'),
    writes: z.boolean().default(false).describe('Whether specs and the app may change data there.'),
    graphql: addresses.describe('Where GraphQL queries pass, although they are POSTs. Mutations do not.'),
    posts: addresses.describe('Where any POST passes, such as a token exchange.'),
    reset: shellCommand
      .optional()
      .describe('A shell command that restores its data whenever the app is served for specs.'),
    health: url.optional().describe('While this does not answer 2xx, the environment is parked.'),
  })
  .describe('The backend that the app talks to.');

const environment = {
  links: z.array(url).default([]).describe('A QA link that starts like one of these means this.'),
  base: text.optional().describe('The branch that fixes start from.'),
  env: variables.default({}).describe("Variables for the app's server and checks."),
  backend: backend.optional(),
};

const service = z.union(
  [z.enum(databaseNames), z.strictObject({ run: shellCommand, port: port.min(1024).optional() })],
  {
    error: `expected ${databaseNames.join(', ')}, or a command such as { run: npm start -w api, port: 4000 }`,
  },
);

const origin = text
  .regex(
    /^https?:\/\/[a-z\d-]+(\.[a-z\d-]+)*:(\$PORT|\d+)\/?$/i,
    'expected an address with a port and no path, such as https://acme.localhost:$PORT',
  )
  .describe('How the browser addresses the app. Its subdomains belong to the app too.');

const app = z.strictObject({
  name: text,
  serve: shellCommand.describe('A shell command that serves the app on $PORT.'),
  port: port.optional().describe('A fixed port, where the origin matters. Every slot gets the same one.'),
  origin: origin.optional(),
  services: z.array(service).default([]).describe('Databases and commands that run beside each of its servers.'),
  seed: shellCommand.optional().describe('A shell command that makes the data from which every run starts.'),
  hosts: texts.default([]).describe('Other hosts that its pages may read from, such as a CDN.'),
  signIn: z
    .strictObject({
      script: text,
      env: variableNames.default([]).describe('Names of variables that only the script is given.'),
    })
    .optional()
    .describe('A Playwright script that signs in before each spec.'),
  ...environment,
  environments: z.array(z.strictObject({ name: text, ...environment })).default([]),
});

const [defaultTracker, ...otherTrackers] = trackers;
const tracker = z.discriminatedUnion('kind', [
  defaultTracker.settings,
  ...otherTrackers.map(({ settings }) => settings),
]);

const [defaultForge, ...otherForges] = forgeKinds;
const forge = z.discriminatedUnion('kind', [defaultForge.settings, ...otherForges.map(({ settings }) => settings)]);

const [defaultAgent, ...otherAgents] = agentKinds;
const agent = z
  .discriminatedUnion('kind', [defaultAgent.settings, ...otherAgents.map(({ settings }) => settings)])
  .superRefine((settings, context) => {
    const { error } = variableNames.safeParse(agentKindOf(settings).exposes?.(settings) ?? []);
    for (const { message } of error?.issues ?? []) context.addIssue({ code: 'custom', path: ['env'], message });
  });

const setup = z.strictObject({
  command: shellCommand,
  hosts: texts.optional().describe('Reached besides the public registries.'),
  env: variables.optional(),
  secrets: variableNames
    .default([])
    .describe('Names of variables that only this command is given, and only on the base.'),
});

const rules = z.strictObject({
  branch: text.default('issue-fixer/{{key}}'),
  commit: text.default('{{subject}}\n\n{{cause}}\n\n{{summary}}\n\nTicket: {{key}}'),
  title: text.default('{{key}}: {{subject}}'),
  draft: z.boolean().default(false),
  author: z.strictObject({ name: text, email: text }).default(defaultAuthor),
  specs: text
    .regex(/^(?!\/|.*\.\.)/, 'expected a folder within the repository')
    .optional()
    .describe('The folder in which the commit keeps the spec.'),
  protected: globs.default([]).describe('Globs that a fix may not touch, besides CI and this configuration.'),
  allowed: globs.default([]).describe('Globs that a fix may touch although they are protected by default.'),
  maxDiffLines: whole.optional(),
  maxOpenPullRequests: whole.optional(),
});

const playwright = z.strictObject({
  config: globs.element
    .regex(
      /^(?!(.*\/)?\.\.\/)[^*]+\.[cm]?[jt]s$/,
      'expected a file within the repository, such as playwright.config.ts',
    )
    .optional()
    .describe('Specs get its `use` and its timeouts, and are kept in its test folder.'),
  imports: globs.default([]).describe('Globs of the fixtures and page objects that a spec may import.'),
});

const caps = z.strictObject({
  runUsd: usd.default(defaultCaps.runUsd),
  ticketUsd: usd.default(defaultCaps.ticketUsd),
  dayUsd: usd.default(defaultCaps.dayUsd),
  monthUsd: usd.default(defaultCaps.monthUsd),
  backtestUsd: usd
    .default(backtestLimits.capUsdByDefault)
    .describe('For one backtest, which no other cap on all tickets counts.'),
  agentRuns: whole.default(defaultCaps.agentRuns),
  writes: whole.default(defaultCaps.writes),
});

const quotas = z.strictObject({
  memoryGiB: z.number().positive().optional(),
  diskGiB: z.number().positive().optional(),
  processes: whole.optional().describe('Threads count too.'),
});

const span = z
  .tuple([z.number().min(0).max(10_000), z.number().min(0).max(10_000)])
  .refine(([low, high]) => low <= high, 'expected [low, high]');

const audit = z.strictObject({
  scheduled: z.boolean().default(true).describe('Whether `serve` runs an audit every two weeks.'),
  assumptions: z
    .strictObject({
      fixHours: span.default(defaultAssumptions.fixHours).describe("A developer's time to fix one bug."),
      reviewHours: span.default(defaultAssumptions.reviewHours).describe('The time to review one pull request.'),
      editedCredit: z
        .number()
        .min(0)
        .max(1)
        .default(defaultAssumptions.editedCredit)
        .describe('How much of an edited fix counts as saved.'),
      hourlyUsd: span.default(defaultAssumptions.hourlyUsd).describe("What a developer's hour costs."),
    })
    .prefault({}),
});

const improve = z.strictObject({
  gate: shellCommand.describe('A shell command that each change must pass.'),
  setup: shellCommand.optional().describe("Installs the gate's dependencies."),
  paths: globs.optional().describe('Globs of what may change. By default, prompts/*.md and the prompt overrides.'),
  checkout: text.optional().describe('The folder of the repository to improve, if it is not this one.'),
  forge: forge.optional().describe('Where that repository is, if its pull requests go elsewhere.'),
  base: text.optional().describe('The branch that improvements start from.'),
});

const update = z.strictObject({
  repository: text.describe("The git URL or path of Issue-Fixer's own source. Whoever can push there runs code here."),
  branch: text.default('main'),
  build: shellCommand
    .default('npm ci --include=dev && npm run build')
    .describe('A shell command, run in a fresh clone.'),
  everyMinutes: z
    .number()
    .positive()
    .max(24 * 60)
    .default(serviceLimits.updatePollMs / 60_000),
});

export const configSchema = z.strictObject({
  apps: z.array(app).min(1),
  setup: z
    .union([shellCommand, setup])
    .optional()
    .describe('Installs dependencies. It runs again only when a file that it reads has changed.'),
  checks: z
    .array(z.union([shellCommand, z.strictObject({ run: shellCommand, junit: text.optional() })]))
    .default([])
    .describe("The repository's own lint, types and tests."),
  format: shellCommand.optional().describe('A formatter, run over each fix.'),
  files: texts.default([]).describe('Ignored files that the app needs, such as .env.local.'),
  playwright: playwright.optional().describe("The repository's own Playwright suite, as it is on the base."),
  base: text.optional().describe("The branch that fixes start from. By default, the repository's default branch."),
  slots: whole.max(64).default(2).describe('How many tickets one process works on at a time.'),
  agent: agent.default({ kind: 'claude' }),
  agentFor: z.partialRecord(z.enum(modelPhaseNames), agent).default({}).describe('Another agent or model, by phase.'),
  tracker: tracker.default({ kind: 'folder', path: 'tickets' }),
  forge: forge.default({ kind: 'git' }),
  shadow: z
    .boolean()
    .default(false)
    .describe('Do all the work, and write nothing to the tracker, the forge or a chat.'),
  rules: rules.prefault({}),
  caps: caps.prefault({}),
  audit: audit.prefault({}),
  improve: improve.optional().describe("Turns each audit's roadmap into a draft pull request."),
  minutes: z
    .partialRecord(
      z.enum(phaseNames),
      z
        .number()
        .positive()
        .max(24 * 60),
    )
    .default({})
    .describe('Time budgets, by phase.'),
  prompts: z
    .partialRecord(z.enum(modelPhaseNames), z.strictObject({ replace: text.optional(), append: text.optional() }))
    .default({})
    .describe("Files that replace a phase's prompt, or add to it."),
  sandbox: z
    .union([z.literal('off'), z.strictObject({ read: texts.describe('More paths that sandboxed programs may read.') })])
    .optional()
    .describe('`off` runs model-written code with all of your own access.'),
  quotas: quotas.prefault({}).describe('What each sandboxed program may use. The defaults scale to the machine.'),
  browser: text.optional().describe('The path of Chromium, if it is not on the PATH.'),
  webhook: z.strictObject({ host: text.default('127.0.0.1'), port: port.optional() }).prefault({}),
  update: update.optional().describe('Keeps `serve` and `worker` at the head of a branch.'),
  dashboard: z
    .strictObject({
      host: text.default('127.0.0.1').describe('The address that it listens on. In a container, 0.0.0.0.'),
      port: port.optional().describe('By default a free one, which is then kept.'),
    })
    .prefault({}),
  pollSeconds: z.number().min(1).optional().describe('How often the tracker and the pull requests are read.'),
});

export type Config = z.output<typeof configSchema>;
