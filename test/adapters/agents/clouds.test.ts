import { writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { agentVariables } from '../../../adapters/agents/configured.ts';
import { UsageError } from '../../../lib/errors.ts';
import { awsKeys, bedrockKey } from '../../fakes/bedrock.ts';
import { bash, turnUsd } from '../../fakes/model.ts';
import { accessToken } from '../../fakes/vertex.ts';
import { isolateCloudLibraries, members, serve } from './members.ts';
import { listen, useAgents, withoutWaiting } from './support.ts';

const { run, shared } = useAgents();
withoutWaiting();
const { 'Claude Code on Bedrock': bedrock, 'Claude Code on Vertex': vertex } = members;
const answered = () => [bash(`echo '{"verdict":"BUG"}' > "$ISSUE_FIXER_OUTPUT/result.json"`)];

test("Bedrock takes its own kind of key, and a regional profile's price", async () => {
  const model = await serve(bedrock, answered);
  const settings = { kind: 'claude', model: 'eu.anthropic.claude-haiku-4-5-20251001-v1:0' } as const;
  const outcome = await run(settings, { ...model.env, AWS_BEARER_TOKEN_BEDROCK: bedrockKey });
  expect(outcome).toMatchObject({ result: { verdict: 'BUG' }, costUsd: expect.closeTo(2 * 0.002 * 1.1, 8) });
  expect(model.requests[0]).toMatchObject({ credential: `Bearer ${bedrockKey}`, model: settings.model });
});

test("a role is assumed once, and signs for an application's own profile", async () => {
  const model = await serve(bedrock, answered);
  let assumed = 0;
  const sts = createServer((_, response) => {
    assumed++;
    response.end(`<AssumeRoleWithWebIdentityResponse><AssumeRoleWithWebIdentityResult><Credentials>
      <AccessKeyId>${awsKeys.AWS_ACCESS_KEY_ID}</AccessKeyId><SecretAccessKey>${awsKeys.AWS_SECRET_ACCESS_KEY}</SecretAccessKey>
      <SessionToken>${awsKeys.AWS_SESSION_TOKEN}</SessionToken><Expiration>2099-01-01T00:00:00Z</Expiration>
      </Credentials></AssumeRoleWithWebIdentityResult></AssumeRoleWithWebIdentityResponse>`);
  });
  const identity = join(shared.folder, 'identity');
  await writeFile(identity, 'identity-made-up-for-tests');
  isolateCloudLibraries({
    AWS_WEB_IDENTITY_TOKEN_FILE: identity,
    AWS_ROLE_ARN: 'arn:aws:iam::111122223333:role/tests',
    AWS_ENDPOINT_URL: await listen(sts),
  });

  const profile = 'arn:aws:bedrock:eu-west-1:111122223333:application-inference-profile/a1b2c3';
  const outcome = await run({ kind: 'claude', model: profile, answersAs: 'claude-sonnet-5-5' }, model.env);
  expect(outcome).toMatchObject({ result: { verdict: 'BUG' }, costUsd: expect.closeTo(2 * turnUsd * 1.1, 8) });
  expect([assumed, model.requests[0].model]).toEqual([1, profile]);
});

test.each([
  ['BEDROCK', bedrock, bedrockKey],
  ['VERTEX', vertex, accessToken],
])('a gateway that signs in to %s by itself gets its own token', async (cloud, member, token) => {
  const model = await serve(member, answered);
  isolateCloudLibraries();
  const outcome = await run(member.settings, {
    ...model.env,
    GOOGLE_APPLICATION_CREDENTIALS: undefined,
    [`CLAUDE_CODE_SKIP_${cloud}_AUTH`]: '1',
    ANTHROPIC_AUTH_TOKEN: token,
  });
  expect(outcome).toMatchObject({ result: { verdict: 'BUG' }, costUsd: expect.closeTo(2 * turnUsd, 8) });
  expect(model.requests[0].credential).toBe(`Bearer ${token}`);
});

test('having no AWS credential is fatal', async () => {
  const model = await serve(bedrock, answered);
  isolateCloudLibraries();
  const { failure } = await run(bedrock.settings, model.env);
  expect(failure).toMatchObject({
    detail: { kind: 'fatal' },
    message: expect.stringContaining('AWS gives no credential'),
  });
});

test.each([
  [400, 'fatal'],
  [503, 'outage'],
])("Google's token service answering %i is %s", async (status, kind) => {
  const model = await serve(vertex, answered);
  model.tokens.status = status;
  const { failure } = await run(vertex.settings, model.env);
  expect([failure.detail.kind, model.requests]).toEqual([kind, []]);
});

test.each([
  [bedrock, { model: undefined }, {}, 'like us.anthropic.claude-'],
  [bedrock, {}, { AWS_REGION: '' }, 'AWS_REGION is not set'],
  [vertex, {}, { CLAUDE_CODE_SKIP_VERTEX_AUTH: '1', ANTHROPIC_VERTEX_BASE_URL: '' }, 'is for a gateway'],
  [vertex, {}, { CLOUD_ML_REGION: 'elsewhere.test/' }, 'CLOUD_ML_REGION is "elsewhere.test/"'],
  [vertex, {}, { ANTHROPIC_VERTEX_PROJECT_ID: undefined }, 'ANTHROPIC_VERTEX_PROJECT_ID is not set'],
])('wrong usage %# is explained', async (member, settings, env, message) => {
  const model = await serve(member, answered);
  const error = await run({ ...member.settings, ...settings }, { ...model.env, ...env }).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(UsageError);
  expect(error.message).toContain(message);
});

test("a service is given its provider's variables, and no other's", () => {
  const env = { ANTHROPIC_API_KEY: 'a', AWS_PROFILE: 'b', CLOUD_ML_REGION: 'c' };
  const variablesWith = (more) => agentVariables({ agent: { kind: 'claude' } }, { ...env, ...more });
  expect(variablesWith({ CLAUDE_CODE_USE_BEDROCK: '0' })).toEqual(['ANTHROPIC_API_KEY']);
  expect(variablesWith({ CLAUDE_CODE_USE_BEDROCK: '1' })).toEqual(['AWS_PROFILE', 'CLAUDE_CODE_USE_BEDROCK']);
  expect(variablesWith({ CLAUDE_CODE_USE_VERTEX: 'true' })).toEqual(['CLOUD_ML_REGION', 'CLAUDE_CODE_USE_VERTEX']);
});
