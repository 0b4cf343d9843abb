import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { messagesDialect } from './anthropic.ts';
import { type Dialect, PATH, type Script, sendJson, startModel } from './model.ts';

export const accessToken = 'ya29.made-up-for-tests';

const vertexDialect: Dialect = {
  ...messagesDialect,
  modelIn(path, body) {
    const call =
      /^\/v1\/projects\/acme-web\/locations\/global\/publishers\/anthropic\/models\/(.+):(streamR|r)awPredict$/;
    return body.anthropic_version === 'vertex-2023-10-16' && !('model' in body) ? path.match(call)?.[1] : undefined;
  },
  accepts: ({ credential }) => credential === `Bearer ${accessToken}`,

  /** Google's own errors have its shape, and the model's have Anthropic's. */
  refuse(response, fault) {
    const [code, status, message] =
      {
        revoked: [401, 'UNAUTHENTICATED', 'Request had invalid authentication credentials.'],
        'no-credit': [403, 'PERMISSION_DENIED', 'This API method requires billing to be enabled.'],
        overloaded: [429, 'RESOURCE_EXHAUSTED', 'Quota exceeded for online prediction requests.'],
        'unknown-model': [
          404,
          'NOT_FOUND',
          'Publisher Model was not found or your project does not have access to it.',
        ],
      }[fault.kind] ?? [];
    if (code) sendJson(response, code, [{ error: { code, status, message } }]);
    else messagesDialect.refuse(response, fault);
  },
};

/** Vertex AI on loopback, with a token service. Only a federated identity's file can name a token service of its own. */
export async function startVertex(script: Script) {
  const model = await startModel(vertexDialect, script);
  const tokens = { status: 200, issued: 0 };
  const issuer = createServer((request, response) => {
    request.resume();
    if (tokens.status !== 200) return sendJson(response, tokens.status, { error: 'invalid_grant' });
    tokens.issued++;
    sendJson(response, 200, { access_token: accessToken, token_type: 'Bearer', expires_in: 3600 });
  });
  await once(issuer.listen(0, '127.0.0.1'), 'listening');

  const folder = await mkdtemp(join(tmpdir(), 'vertex-'));
  const [identity, file] = [join(folder, 'identity'), join(folder, 'credentials.json')];
  const credentials = {
    type: 'external_account',
    audience: '//iam.googleapis.com/projects/1/locations/global/workloadIdentityPools/tests/providers/tests',
    subject_token_type: 'urn:ietf:params:oauth:token-type:jwt',
    token_url: `http://127.0.0.1:${issuer.address().port}/v1/token`,
    credential_source: { file: identity },
  };
  await Promise.all([writeFile(identity, 'identity-made-up-for-tests'), writeFile(file, JSON.stringify(credentials))]);

  return {
    ...model,
    tokens,
    env: {
      PATH,
      CLAUDE_CODE_USE_VERTEX: '1',
      CLOUD_ML_REGION: 'global',
      ANTHROPIC_VERTEX_PROJECT_ID: 'acme-web',
      ANTHROPIC_VERTEX_BASE_URL: `${model.url}/v1`,
      GOOGLE_APPLICATION_CREDENTIALS: file,
    },
    async close() {
      issuer.close().closeAllConnections();
      await Promise.all([model.close(), rm(folder, { recursive: true })]);
    },
  };
}
