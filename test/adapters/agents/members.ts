import { onTestFinished, vi } from 'vitest';
import type { AgentSettings } from '../../../adapters/agents/kinds.ts';
import { startAnthropic, startGateway } from '../../fakes/anthropic.ts';
import { awsKeys, startBedrock } from '../../fakes/bedrock.ts';
import type { Script, startModel } from '../../fakes/model.ts';
import { startOpenAi } from '../../fakes/openai.ts';
import { startVertex } from '../../fakes/vertex.ts';

/** An agent with its model's fake. Every made-up credential has "made-up-for-tests" in it. */
export interface Member {
  settings: AgentSettings;
  start(script: Script): Promise<Awaited<ReturnType<typeof startModel>> & { env: NodeJS.ProcessEnv }>;
  /** The smallest call that its API takes, as a command in the sandbox would make it. */
  call: { url: string; body: object };
}

/** With these, the clouds' libraries look in no file of this machine's and ask no metadata service. */
export const closedClouds = {
  AWS_CONFIG_FILE: '/dev/null',
  AWS_SHARED_CREDENTIALS_FILE: '/dev/null',
  AWS_EC2_METADATA_DISABLED: 'true',
  METADATA_SERVER_DETECTION: 'none',
};

/** The clouds' libraries read this process's variables. They find only these, and no proxy. */
export function isolateCloudLibraries(variables: Record<string, string> = {}) {
  for (const name of Object.keys(process.env))
    if (/^(AWS|GOOGLE|GCLOUD|GCE)_|_PROXY$/i.test(name)) vi.stubEnv(name, undefined);
  for (const [name, value] of Object.entries({ ...closedClouds, ...variables })) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}

const message = { max_tokens: 200, messages: [{ role: 'user', content: 'Hello' }] };

export const members: Record<string, Member> = {
  'Claude Code': {
    settings: { kind: 'claude' },
    start: startAnthropic,
    call: { url: '$ANTHROPIC_BASE_URL/v1/messages', body: { model: 'claude-sonnet-5-5', ...message } },
  },
  "Claude Code through a company's gateway": {
    settings: { kind: 'claude', model: 'team-large', answersAs: 'claude-sonnet-5-5' },
    start: startGateway,
    call: { url: '$ANTHROPIC_BASE_URL/v1/messages', body: { model: 'team-large', ...message } },
  },
  'Claude Code on Bedrock': {
    settings: { kind: 'claude', model: 'global.anthropic.claude-sonnet-5-5' },
    start(script) {
      isolateCloudLibraries(awsKeys);
      return startBedrock(script);
    },
    call: {
      url: '$ANTHROPIC_BEDROCK_BASE_URL/model/claude-sonnet-5-5/invoke',
      body: { anthropic_version: 'bedrock-2023-05-31', ...message },
    },
  },
  'Claude Code on Vertex': {
    settings: { kind: 'claude' },
    start(script) {
      isolateCloudLibraries();
      return startVertex(script);
    },
    call: {
      url: '$ANTHROPIC_VERTEX_BASE_URL/projects/other/locations/other/publishers/anthropic/models/claude-sonnet-5-5:rawPredict',
      body: { anthropic_version: 'vertex-2023-10-16', ...message },
    },
  },
  Codex: {
    settings: { kind: 'codex' },
    start: startOpenAi,
    call: {
      url: `$(grep -aohm1 'http://127[.0-9:]*/v1' /proc/[0-9]*/cmdline | head -1)/responses`,
      body: { model: 'gpt-6-sol', input: [{ role: 'user', content: 'Hello' }] },
    },
  },
};

export async function serve({ start }: Pick<Member, 'start'>, triage: Script[string]) {
  const model = await start({ triage });
  onTestFinished(model.close);
  return model;
}
