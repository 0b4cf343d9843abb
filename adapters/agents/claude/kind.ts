import { z } from 'zod';
import { modelSettings } from '../gateway/model.ts';
import type { AgentKind } from '../kind.ts';
import { isOn } from './cloud.ts';
import { turnsIn } from './transcript.ts';

const settings = z.strictObject({ kind: z.literal('claude'), ...modelSettings.shape });

export type ClaudeSettings = z.output<typeof settings>;

const keys = ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN', 'CLAUDE_CODE_OAUTH_TOKEN'];

/** The places that serve Claude, and the variables that each one reads. They have the names that Claude Code gave them. */
const providers = {
  anthropic: {
    variables: /^ANTHROPIC_(AUTH_TOKEN|BASE_URL|CUSTOM_HEADERS)$/,
    load: async () => (await import('./anthropic.ts')).anthropic,
  },
  bedrock: {
    variables:
      /^(CLAUDE_CODE_(USE_BEDROCK|SKIP_BEDROCK_AUTH)|ANTHROPIC_(BEDROCK_BASE_URL|AUTH_TOKEN|CUSTOM_HEADERS)|AWS_.*)$/,
    load: async () => (await import('./bedrock.ts')).bedrock,
  },
  vertex: {
    variables:
      /^(CLAUDE_CODE_(USE_VERTEX|SKIP_VERTEX_AUTH)|ANTHROPIC_(VERTEX_.*|AUTH_TOKEN|CUSTOM_HEADERS)|CLOUD_ML_REGION|GOOGLE_(APPLICATION_CREDENTIALS|CLOUD_.*))$/,
    load: async () => (await import('./vertex.ts')).vertex,
  },
};

function chooseProvider(env: NodeJS.ProcessEnv) {
  if (isOn(env.CLAUDE_CODE_USE_BEDROCK)) return providers.bedrock;
  return isOn(env.CLAUDE_CODE_USE_VERTEX) ? providers.vertex : providers.anthropic;
}

export const claude: AgentKind<typeof settings> = {
  settings,
  secrets: [
    ...keys,
    'ANTHROPIC_CUSTOM_HEADERS',
    'AWS_BEARER_TOKEN_BEDROCK',
    'AWS_SECRET_ACCESS_KEY',
    'AWS_SESSION_TOKEN',
  ],
  variables(_, env) {
    const provider = chooseProvider(env);
    const key = provider === providers.anthropic ? [keys.find((name) => env[name]) ?? 'ANTHROPIC_API_KEY'] : [];
    return [...key, ...Object.keys(env).filter((name) => provider.variables.test(name) && env[name])];
  },
  async open(options, env) {
    const [{ claudeProgram }, connect] = await Promise.all([import('./program.ts'), chooseProvider(env).load()]);
    return claudeProgram(options, env, connect);
  },
  turnsIn,
};
