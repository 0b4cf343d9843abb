import { defaultProvider } from '@aws-sdk/credential-provider-node';
import { FetchHttpHandler } from '@smithy/fetch-http-handler';
import { AwsV4Signer } from 'aws4fetch';
import { z } from 'zod';
import { UsageError } from '../../../lib/errors.ts';
import { proxyDispatcher } from '../../../lib/proxy.ts';
import { pinModel } from '../gateway/model.ts';
import { serviceUrl } from '../gateway/service.ts';
import { parsedOrNull } from '../program.ts';
import { customHeaders } from './anthropic.ts';
import { credentialFailure, gatewayCredential, gatewayRemedy, regionalSurcharge, requireName } from './cloud.ts';
import type { ClaudeSettings } from './kind.ts';
import { admitMessage, messagesApi, type Provider } from './messages.ts';
import { claudeModels, defaultModel, withoutContextSuffix } from './models.ts';

const remedy = 'Check the AWS credentials, and that they may invoke this model in this region.';

const chunk = z.object({ bytes: z.string() });

/**
 * A frame of AWS's event stream is its own length, its headers' length and a checksum, of four bytes each; the headers;
 * the payload; and another checksum. The CLI checks the sums.
 */
function splitStream(onEvent: (json: string) => void) {
  let rest = Buffer.alloc(0);
  return (more: Uint8Array) => {
    rest = Buffer.concat([rest, more]);
    while (rest.length >= 16 && rest.length >= rest.readUInt32BE(0)) {
      const [length, headersLength] = [rest.readUInt32BE(0), rest.readUInt32BE(4)];
      if (length < 16) throw new Error('its answer is not an event stream');
      const payload = chunk.safeParse(parsedOrNull(rest.toString('utf8', 12 + headersLength, length - 4))).data;
      if (payload) onEvent(Buffer.from(payload.bytes, 'base64').toString());
      rest = rest.subarray(length);
    }
  };
}

/** Signs with whatever the AWS tools would use, which is renewed before it expires. */
function signer(region: string, env: NodeJS.ProcessEnv) {
  const dispatcher = proxyDispatcher(env);
  const requestHandler = new FetchHttpHandler({
    // `fetch` adds the length itself, and the dispatcher refuses it twice.
    requestInit: ({ headers: { 'content-length': _, ...headers } }) => ({ headers, dispatcher }) as object,
  });
  const provider = defaultProvider({ clientConfig: { region, requestHandler } });
  return async (url: URL, body: string) => {
    const credentials = await provider().catch((error) => {
      throw credentialFailure('AWS', error, remedy);
    });
    const request = { ...credentials, service: 'bedrock', region, method: 'POST', url: url.href, body };
    return Object.fromEntries((await new AwsV4Signer(request).sign()).headers);
  };
}

export function bedrock({ model: name, ...settings }: ClaudeSettings, env: NodeJS.ProcessEnv): Provider {
  // There is no default, since the id decides in which countries the code is read.
  if (!name || name.startsWith('claude-'))
    throw new UsageError(
      `On Bedrock, set agent.model to an inference profile, like us.anthropic.${name ?? defaultModel}.`,
    );
  const region = requireName(env, ['AWS_REGION', 'AWS_DEFAULT_REGION'], 'us-east-1');
  const model = pinModel({ ...settings, model: name }, claudeModels, /\bglobal\./.test(name) ? 1 : regionalSurcharge);
  const [key, headers] = [env.AWS_BEARER_TOKEN_BEDROCK?.trim(), customHeaders(env)];
  const forGateway = gatewayCredential(env, 'BEDROCK');
  const fixed = key ? { authorization: `Bearer ${key}`, ...forGateway } : forGateway;
  const sign = fixed ? async () => fixed : signer(region, env);

  return {
    model,
    remedy: forGateway ? gatewayRemedy : remedy,
    variables: (gatewayUrl) => ({
      CLAUDE_CODE_USE_BEDROCK: '1',
      CLAUDE_CODE_SKIP_BEDROCK_AUTH: '1',
      ANTHROPIC_BEDROCK_BASE_URL: gatewayUrl,
      AWS_REGION: region,
    }),
    service: {
      ...messagesApi,
      url: serviceUrl(env, 'ANTHROPIC_BEDROCK_BASE_URL', `https://bedrock-runtime.${region}.amazonaws.com`),
      authorize: async (url, body) => ({ ...headers, ...(await sign(url, body)) }),
      splitStream,
      admit(path, request) {
        const [, asked, action] = path.match(/^\/model\/(.+)\/(invoke|invoke-with-response-stream)$/) ?? [];
        if (!asked) throw new Error(`${path} is not offered.`);
        model.require(decodeURIComponent(asked));
        const id = encodeURIComponent(withoutContextSuffix(name));
        return { ...admitMessage(request), path: `/model/${id}/${action}`, streamed: action !== 'invoke' };
      },
    },
  };
}
