import { GoogleAuth } from 'google-auth-library';
import { pinModel } from '../gateway/model.ts';
import { serviceUrl } from '../gateway/service.ts';
import { customHeaders } from './anthropic.ts';
import { credentialFailure, gatewayCredential, gatewayRemedy, regionalSurcharge, requireName } from './cloud.ts';
import type { ClaudeSettings } from './kind.ts';
import { admitMessage, messagesApi, type Provider } from './messages.ts';
import { claudeModels, defaultModel, withoutContextSuffix } from './models.ts';

const remedy = 'Check GOOGLE_APPLICATION_CREDENTIALS, and that its account may use this model in this project.';

function hostFor(region: string) {
  if (region === 'global') return 'aiplatform.googleapis.com';
  return ['us', 'eu'].includes(region)
    ? `aiplatform.${region}.rep.googleapis.com`
    : `${region}-aiplatform.googleapis.com`;
}

export function vertex({ model: name = defaultModel, ...settings }: ClaudeSettings, env: NodeJS.ProcessEnv): Provider {
  const region = requireName(env, ['CLOUD_ML_REGION'], 'global or europe-west1');
  const projectId = requireName(env, ['ANTHROPIC_VERTEX_PROJECT_ID'], 'acme-web');
  const model = pinModel({ ...settings, model: name }, claudeModels, region === 'global' ? 1 : regionalSurcharge);
  const models = `/projects/${projectId}/locations/${region}/publishers/anthropic/models`;
  const [id, headers] = [withoutContextSuffix(name), customHeaders(env)];
  const forGateway = gatewayCredential(env, 'VERTEX');
  const auth = new GoogleAuth({
    projectId,
    keyFilename: env.GOOGLE_APPLICATION_CREDENTIALS || undefined,
    scopes: 'https://www.googleapis.com/auth/cloud-platform',
  });

  return {
    model,
    remedy: forGateway ? gatewayRemedy : remedy,
    variables: (gatewayUrl) => ({
      CLAUDE_CODE_USE_VERTEX: '1',
      CLAUDE_CODE_SKIP_VERTEX_AUTH: '1',
      ANTHROPIC_VERTEX_BASE_URL: gatewayUrl,
      ANTHROPIC_VERTEX_PROJECT_ID: projectId,
      CLOUD_ML_REGION: region,
    }),
    service: {
      ...messagesApi,
      url: serviceUrl(env, 'ANTHROPIC_VERTEX_BASE_URL', `https://${hostFor(region)}/v1`),
      async authorize() {
        if (forGateway) return { ...headers, ...forGateway };
        const credentials = await auth.getRequestHeaders().catch((error) => {
          throw credentialFailure('Google Cloud', error, remedy);
        });
        return { ...headers, ...Object.fromEntries(credentials) };
      },
      admit(path, request) {
        const [, asked, action] = path.match(/\/models\/([^/:]+):(rawPredict|streamRawPredict)$/) ?? [];
        if (!asked) throw new Error(`${path} is not offered.`);
        const call = admitMessage(request);
        if (asked === 'count-tokens')
          return { ...call, path: `${models}/count-tokens:rawPredict`, body: { ...call.body, model: id }, free: true };
        model.require(decodeURIComponent(asked));
        return { ...call, path: `${models}/${id}:${action}` };
      },
    },
  };
}
