import { stringify } from 'yaml';
import { z } from 'zod';
import { defaultCaps } from '../../events/limits.ts';
import { configSchema } from '../config/schema.ts';
import type { FoundApp } from './apps.ts';
import type { Survey } from './survey.ts';

export const schemaName = 'issue-fixer.schema.json';

/** Draft 7 is what editors understand best. */
export const renderSchema = () =>
  `${JSON.stringify(z.toJSONSchema(configSchema, { io: 'input', target: 'draft-7' }), null, 2)}\n`;

/** Any value as YAML on one line. */
const inline = (value: unknown) =>
  stringify(value, { collectionStyle: 'flow', lineWidth: 0, blockQuote: false, doubleQuotedAsJSON: true })
    .trimEnd()
    .replace(/^\[ (.*) \]$/, '[$1]');

const appLines = ({ name, serve, framework, port, origin, services, seed, env, links = [] }: FoundApp) => [
  `  - name: ${inline(name)}`,
  ...(framework ? [] : ['    # A guess. It must be a shell command that serves the app on $PORT.']),
  `    serve: ${inline(serve)}`,
  ...(port ? [`    port: ${port} # The app's settings name this port. Each server has a network of its own.`] : []),
  ...(origin ? [`    origin: ${inline(origin)} # The app's settings rule out http://localhost.`] : []),
  ...(services ? ['    services:', ...services.map((service) => `      - ${inline(service)}`)] : []),
  seed ? `    seed: ${inline(seed)}` : '    # seed: ./seed.sh # Makes the users and data that every run starts from.',
  ...(env ? ['    env:', ...Object.entries(env).map(([key, value]) => `      ${inline(key)}: ${inline(value)}`)] : []),
  '    # signIn: { script: e2e/sign-in.ts } # Signs in before every run.',
  links.length > 0
    ? `    links: ${inline(links)}`
    : '    # links: [https://staging.example.com/] # A link in a ticket that starts like this means this app.',
  '    # backend: { hosts: [api.example.com] } # The app reaches only hosts that are named, and only to read.',
];

function setupLines({ setup }: Survey) {
  if (!setup) return [];
  const given = Object.entries(setup).filter(([, value]) => Object.keys(value ?? {}).length > 0);
  const lines =
    given.length === 1
      ? [`setup: ${inline(setup.command)}`]
      : ['setup:', ...given.map(([key, value]) => `  ${key}: ${inline(value)}`)];
  return ['# Runs again only when a file that it reads has changed.', ...lines];
}

export const describeUnsupported = ({ unsupportedDatabases }: Survey) =>
  unsupportedDatabases.map(
    (name) =>
      `The repository uses ${name}. If an app needs it, add it to \`services\` as { run: COMMAND, port: PORT }.`,
  );

export function renderConfig(survey: Survey) {
  const { apps, checks, format, playwright, forge, usesForge, tracker, usesTracker } = survey;
  const { ticketUsd, dayUsd, monthUsd } = defaultCaps;
  const paragraphs = [
    [`# yaml-language-server: $schema=./${schemaName}`],
    ['apps:', ...apps.flatMap(appLines), ...describeUnsupported(survey).map((note) => `# ${note}`)],
    setupLines(survey),
    [
      '# A fix must not break these.',
      ...(checks.length > 0 ? ['checks:', ...checks.map((check) => `  - ${inline(check)}`)] : ['# checks: [npm test]']),
      ...(format ? [`format: ${inline(format)}`] : []),
    ],
    playwright
      ? [
          "# Specs get this suite's settings, and may import its helpers.",
          'playwright:',
          `  config: ${inline(playwright.config)}`,
          `  imports: ${inline(playwright.imports)}`,
        ]
      : [],
    ['# Ignored files that the app needs. The agent can read them.', '# files: [.env.local]'],
    [
      '# Without a tracker, every Markdown file in tickets/ is a ticket.',
      '# tracker: { kind: jira, url: https://acme.atlassian.net, jql: project = WEB AND labels = ai-fix }',
      ...(tracker ? [`${usesTracker ? '' : '# '}tracker: ${inline(tracker.settings)}`] : []),
    ],
    [
      '# Without a forge, each fix is a local branch.',
      `${usesForge ? '' : '# '}forge: ${inline(forge?.settings ?? { kind: 'github', repository: 'acme/web' })}`,
    ],
    ['# The most that is spent, in dollars.', `caps: ${inline({ ticketUsd, dayUsd, monthUsd })}`],
  ];
  return paragraphs
    .filter((lines) => lines.length > 0)
    .map((lines) => `${lines.join('\n')}\n`)
    .join('\n');
}
