import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import { json } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { anthropic } from '../../../adapters/agents/claude/anthropic.ts';
import { claudeModels } from '../../../adapters/agents/claude/models.ts';
import { gatewayLimits } from '../../../adapters/agents/gateway/limits.ts';
import { pinModel } from '../../../adapters/agents/gateway/model.ts';
import { classifyRefusal } from '../../../adapters/agents/gateway/refusals.ts';
import { Gateway } from '../../../adapters/agents/gateway/server.ts';
import { openEventStream, sendJson, turnUsd, usage } from '../../fakes/model.ts';
import { listen, useLimits } from './support.ts';

const model = 'claude-sonnet-5-5';
const key = 'sk-ant-api03-made-up-for-tests';
const hello = { model, max_tokens: 500, messages: [{ role: 'user', content: 'Hello' }] };
const answerWith = (counts: object) => (_, response) => sendJson(response, 200, { model, usage: counts });

/** A gateway in front of a service that answers as `respond` does. */
async function openBefore(respond: RequestListener = answerWith(usage), budgetUsd = 5) {
  const received = [];
  const url = await listen(
    createServer(async (request, response) => {
      received.push({ headers: request.headers, body: await json(request) });
      respond(request, response);
    }),
  );
  const provider = anthropic({ kind: 'claude' }, { ANTHROPIC_API_KEY: key, ANTHROPIC_BASE_URL: url });
  const gateway = await Gateway.open(provider.service, provider.model, {}, { budgetUsd });
  onTestFinished(() => gateway.close());
  const address = gateway.url;
  const post = (body = {}, { path = '/v1/messages', headers = {}, signal = undefined } = {}) =>
    fetch(address + path, {
      method: 'POST',
      headers: { 'x-api-key': gateway.standIn, ...headers },
      body: JSON.stringify({ ...hello, ...body }),
      signal,
    });
  return { gateway, received, post };
}

test("only plain calls to the pinned model, with this run's stand-in, reach the service", async () => {
  const { gateway, received, post } = await openBefore();
  const picture = { type: 'image', source: { type: 'url', url: 'https://elsewhere.test/?code' } };
  const refused = await Promise.all([
    post({}, { headers: { 'x-api-key': 'another-key' } }),
    post({}, { path: '/v1/messages/batches' }),
    post({ model: 'claude-opus-5' }),
    post({ model: undefined }),
    post({ tools: [{ type: 'web_search_20250305', name: 'web_search' }] }),
    post({ messages: [{ role: 'user', content: [{ type: 'tool_result', content: [picture] }] }] }),
  ]);
  expect(refused.map(({ status }) => status)).toEqual([401, 400, 400, 400, 400, 400]);

  const dearer = { model: `priority/${model}`, speed: 'fast', fallbacks: [{ model: 'claude-opus-5' }] };
  expect((await post(dearer, { headers: { 'x-route': 'priority', 'anthropic-beta': 'a' } })).status).toBe(200);
  expect(received).toEqual([
    { body: hello, headers: expect.objectContaining({ 'x-api-key': key, 'anthropic-beta': 'a' }) },
  ]);
  expect(received[0].headers).not.toHaveProperty('x-route');
  expect(gateway.failure).toBeNull();
});

test('what a tool is given, or takes, is data and is not refused', async () => {
  const { post } = await openBefore();
  const tools = [
    { name: 'Open', input_schema: { properties: { type: { const: 'url' } }, examples: [{ type: 'url' }] } },
  ];
  const messages = [{ role: 'assistant', content: [{ type: 'tool_use', input: { type: 'file' } }] }];
  expect((await post({ tools, messages })).status).toBe(200);
});

test('of many calls at once, none is sent after the budget is spent', async () => {
  const { gateway, received, post } = await openBefore(undefined, 2.5 * turnUsd);
  const answers = await Promise.all(Array.from({ length: 30 }, () => post()));
  expect([answers.filter(({ ok }) => ok).length, received.length]).toEqual([3, 3]);
  expect(gateway).toMatchObject({ costUsd: expect.closeTo(3 * turnUsd, 8), failure: { overBudget: true } });
});

test.each([
  [{ input_tokens: 1e6, output_tokens: 1e6 }, 12],
  [{ cache_read_input_tokens: 1e6 }, 0.1],
  [{ cache_creation_input_tokens: 1e6 }, 2.5],
  [{ cache_creation_input_tokens: 2e6, cache_creation: { ephemeral_1h_input_tokens: 1e6 } }, 6.5],
  [{ input_tokens: 1e6, iterations: [{ input_tokens: 2e6 }, { input_tokens: 1e6 }] }, 6],
  [{ input_tokens: -5, output_tokens: 1e6, cache_read_input_tokens: null }, 10],
])('the usage %j costs $%d', async (counts, usd) => {
  const { gateway, post } = await openBefore(answerWith(counts));
  await (await post()).text();
  expect(gateway.costUsd).toBeCloseTo(usd, 8);
});

test('a compressed answer is counted, and counting tokens is free', async () => {
  const { gateway, post } = await openBefore((request, response) => {
    const body = request.url.includes('count_tokens') ? { input_tokens: 1000 } : { model, usage };
    response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync(JSON.stringify(body)));
  });
  expect(await (await post({}, { path: '/v1/messages/count_tokens' })).json()).toEqual({ input_tokens: 1000 });
  expect(await (await post()).json()).toEqual({ model, usage });
  expect(gateway.costUsd).toBeCloseTo(turnUsd, 8);
});

function beginAnswer(response) {
  const send = openEventStream(response);
  send('message_start', { message: { model, usage: { input_tokens: 1000, output_tokens: 1 } } });
  send('content_block_delta', { delta: { type: 'text_delta', text: 'word '.repeat(2000) } });
  return send;
}

test('an answer whose caller hangs up is still read to its end', async () => {
  useLimits(gatewayLimits, { abandonedCallMs: 600_000 });
  const hangUp = new AbortController();
  const { gateway, post } = await openBefore(async (_, response) => {
    const send = beginAnswer(response);
    await once(hangUp.signal, 'abort');
    setImmediate(() => {
      send('message_delta', { usage: { output_tokens: 9000 } });
      response.end();
    });
  });
  await post({ stream: true }, { signal: hangUp.signal });
  hangUp.abort();
  await gateway.close();
  expect(gateway.costUsd).toBeCloseTo(0.002 + 0.09, 8);
});

test.each([
  ['never ends', (_, response) => beginAnswer(response)],
  ['breaks off', (_, response) => beginAnswer(response) && response.write('\n', () => response.destroy())],
])('an answer that %s costs at least its prompt and the words that were sent', async (_, respond) => {
  useLimits(gatewayLimits, { abandonedCallMs: 0 });
  const { gateway, post } = await openBefore(respond);
  let seen = '';
  for await (const chunk of (await post({ stream: true })).body) {
    seen += Buffer.from(chunk);
    if (seen.includes('word "}}\n\n')) break;
  }
  await gateway.close();
  expect(gateway.costUsd).toSatisfy((usd) => usd >= 0.002 + 0.02 && usd < 0.05);
});

test.each([false, true])(
  "a call that is given up before its answer costs its prompt, not a picture's bytes (streamed: %s)",
  async (stream) => {
    useLimits(gatewayLimits, { abandonedCallMs: 0 });
    const hangUp = new AbortController();
    const { gateway, post } = await openBefore(() => hangUp.abort());
    const content = [
      { type: 'text', text: 'word '.repeat(10_000) },
      { type: 'image', source: { type: 'base64', data: 'A'.repeat(3e6) } },
    ];
    await expect(post({ stream, messages: [{ role: 'user', content }] }, { signal: hangUp.signal })).rejects.toThrow();
    await gateway.close();
    expect(gateway.costUsd).toSatisfy((usd) => usd >= 0.02 && usd < 0.06);
  },
);

test.each([undefined, { input_tokens: 0, output_tokens: 0 }])(
  'an answer with the usage %j is not free',
  async (counts) => {
    const { gateway, post } = await openBefore(answerWith(counts));
    await (await post({ system: 'word '.repeat(10_000) })).text();
    expect(gateway.costUsd).toBeGreaterThan(0.02);
  },
);

test("another model's answer is counted at its own price, and is the run's last", async () => {
  const { gateway, received, post } = await openBefore((_, response) =>
    sendJson(response, 200, { model: 'claude-opus-5', usage }),
  );
  await (await post()).text();
  expect([(await post()).status, received.length]).toEqual([400, 1]);
  expect(gateway).toMatchObject({
    costUsd: expect.closeTo(0.01, 8),
    failure: { failure: { detail: { kind: 'fatal' } } },
  });
});

test('an error is free, and does not carry the credential that it quotes into the sandbox', async () => {
  const { gateway, post } = await openBefore(({ headers }, response) =>
    sendJson(response, 401, { error: `No key ${headers['x-api-key']}` }, { 'x-rejected': headers['x-api-key'] }),
  );
  const answer = await post();
  expect([answer.status, answer.headers.get('x-rejected')]).toEqual([401, '[x-api-key]']);
  expect([await answer.json(), gateway.costUsd]).toEqual([{ error: 'No key [x-api-key]' }, 0]);
});

test("an answer's headers do not carry the credential into the sandbox", async () => {
  const { post } = await openBefore(({ headers }, response) =>
    sendJson(response, 200, { model, usage }, { 'x-billed-to': headers['x-api-key'] }),
  );
  expect((await post()).headers.get('x-billed-to')).toBe('[x-api-key]');
});

test('a redirect does not take the credential elsewhere', async () => {
  const { received, post } = await openBefore((_, response) => response.writeHead(307, { location: '/other' }).end());
  expect([(await post()).status, received.length]).toEqual([307, 1]);
});

test.each([
  ['only what a ticket quotes', 'retryable', /<script>/],
  ['everything', 'fatal', /./],
])('a firewall that forbids %s is %s', async (_, kind, forbidden) => {
  const { gateway, received, post } = await openBefore((_, response) =>
    response.writeHead(forbidden.test(JSON.stringify(received.at(-1).body)) ? 403 : 400).end('<h1>No</h1>'),
  );
  await post({ system: 'The page shows <script>' });
  expect(classifyRefusal(gateway.refusal).kind).toBe(kind);
});

test.each([
  ['claude-sonnet-4-6', 'claude-sonnet-4-6-20260217', true],
  ['claude-sonnet-4-6[1m]', 'claude-sonnet-4-6', true],
  ['us.anthropic.claude-sonnet-4-6', 'claude-sonnet-4-6', true],
  ['claude-sonnet-4-6', 'anthropic/claude-sonnet-4.6', true],
  ['claude-haiku-4-5@20251001', 'bedrock/eu.anthropic.claude-haiku-4-5-20251001-v1:0', true],
  ['claude-sonnet-4-6', 'anthropic/claude-4.6-sonnet-20260217', true],
  ['claude-sonnet-4-6', 'vertex_ai/claude-sonnet-4-6@default', true],
  ['claude-sonnet-5-5', 'anthropic/claude-5.5-opus', false],
  ['claude-sonnet-4', 'claude-sonnet-4-6', false],
  ['claude-sonnet-5', 'us.anthropic.claude-sonnet-5-5', false],
  ['claude-sonnet-4-6-20260217', 'claude-sonnet-4-6-20260901', false],
  ['team-model', 'claude-sonnet-4-6', false],
])('%s may be answered by %s: %s', (pinned, answered, isSame) => {
  expect(pinModel({ model: pinned }, claudeModels).matches(answered)).toBe(isSame);
});

test('a model is priced by its settings, else by the model behind it, else high', () => {
  const tokens = { input: 1e6, output: 0, cacheRead: 0, cacheWrite: 0, cacheWriteHour: 0 };
  const priced = (settings) => {
    const { cost, warnings } = pinModel({ model: 'team-model', ...settings }, claudeModels);
    return [cost(tokens, 'team-model'), warnings.length];
  };
  expect(priced({ price: { input: 7, output: 9 } })).toEqual([7, 0]);
  expect(priced({ answersAs: 'claude-haiku-4-5' })).toEqual([1, 0]);
  expect(priced({})).toEqual([15, 1]);
});
