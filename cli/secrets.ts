import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { parseEnv } from 'node:util';
import { limits } from '../events/limits.ts';
import type { Config } from './config-schema.ts';

const ours = [
  'ANTHROPIC_API_KEY',
  'CLAUDE_CODE_OAUTH_TOKEN',
  'JIRA_API_TOKEN',
  'JIRA_WEBHOOK_SECRET',
  'GITHUB_APP_PRIVATE_KEY',
  'SLACK_WEBHOOK_URL',
];

/** Bundlers put variables with these prefixes into the page, so they are no secret. */
const isSecretName = (name: string) =>
  /KEY|TOKEN|SECRET|PASS/i.test(name) && !/^(VITE|NEXT_PUBLIC|REACT_APP|PUBLIC)_/.test(name);

function variablesIn(path: string) {
  try {
    return Object.entries(parseEnv(readFileSync(path, 'utf8')));
  } catch {
    // Opening the workshop reports a file that cannot be read.
    return [];
  }
}

/** Every secret value that this process knows, by name, so that it can be kept out of logs, events and commits. */
export function secretsOf(root: string, config?: Config, natsUrl?: string): Record<string, string> {
  const names = [
    ...ours,
    ...(typeof config?.setup === 'object' ? config.setup.secrets : []),
    ...(config?.apps.flatMap(({ signIn }) => signIn?.env ?? []) ?? []).filter(isSecretName),
    ...(config?.agent.kind === 'command' ? (config.agent.env ?? []) : []).filter(isSecretName),
  ];
  const nats = URL.parse(natsUrl?.split(',')[0] ?? '');
  const pairs = [
    ...names.map((name) => [name, process.env[name]]),
    ['NATS_URL', nats?.password || nats?.username],
    ...(config?.files ?? []).flatMap((path) => variablesIn(resolve(root, path))).filter(([name]) => isSecretName(name)),
  ];
  return Object.fromEntries(pairs.filter(([, value]) => value && value.length >= limits.agentSecretCharsMin));
}
