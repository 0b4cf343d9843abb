import {
  type Block,
  type Dialect,
  openEventStream,
  PATH,
  type Script,
  type Session,
  sendJson,
  startModel,
  type Turn,
  usage,
} from './model.ts';

export { bash, say, turnUsd } from './model.ts';

export const tool = (name: string, input: object): Block => ({ type: 'tool_use', name, input });
export const read = (path: string) => tool('Read', { file_path: path });
export const write = (path: string, content: string) => tool('Write', { file_path: path, content });
export const writeResult = ({ output }: Session, result: object) =>
  write(`${output}/result.json`, JSON.stringify(result));

const textOf = (content): string =>
  typeof content === 'string' ? content : (content ?? []).map((block) => block.text ?? `[${block.type}]`).join('\n');

function messageFor(id: number, model: string, turn: Exclude<Turn, 'hang'> | 'flagged') {
  const blocks = turn === 'flagged' ? [] : [turn].flat();
  const content = blocks.map((block, at) => (block.type === 'text' ? block : { ...block, id: `toolu_${id}_${at}` }));
  const stop =
    turn === 'flagged'
      ? { stop_reason: 'refusal', stop_details: { type: 'refusal', category: 'cyber' } }
      : { stop_reason: blocks.some((block) => block.type === 'tool_use') ? 'tool_use' : 'end_turn' };
  return { head: { id: `msg_${id}`, type: 'message', role: 'assistant', model }, content, stop };
}

/** Sends an answer as the events of a stream. Says whether it has ended. */
export function sendEvents(send: (type: string, data?: object) => void, { id, model, turn }) {
  const { head, content, stop } = messageFor(id, model, turn === 'hang' ? [] : turn);
  send('message_start', {
    message: { ...head, content: [], stop_reason: null, usage: { ...usage, output_tokens: 1 } },
  });
  if (turn === 'hang') return false;

  for (const [index, block] of content.entries()) {
    const [empty, delta] =
      block.type === 'text'
        ? [{ text: '' }, { type: 'text_delta', text: block.text }]
        : [{ input: {} }, { type: 'input_json_delta', partial_json: JSON.stringify(block.input) }];
    send('content_block_start', { index, content_block: { ...block, ...empty } });
    send('content_block_delta', { index, delta });
    send('content_block_stop', { index });
  }
  send('message_delta', { delta: stop, usage: { output_tokens: usage.output_tokens } });
  send('message_stop');
  return true;
}

export const messagesDialect: Dialect = {
  modelIn: (path, body) => (/\/v1\/messages(\?|$)/.test(path) ? body.model : undefined),

  conversationIn: ({ messages }) => ({
    prompt: textOf(messages[0].content),
    answered: messages.filter(({ role }) => role === 'assistant').length,
    toolResults: messages
      .flatMap((message) => message.content)
      .filter((block) => block.type === 'tool_result')
      .map((block) => textOf(block.content)),
  }),

  refuse(response, fault) {
    const [status, type, message] = {
      revoked: [401, 'authentication_error', 'invalid x-api-key'],
      'no-credit': [400, 'invalid_request_error', 'Your credit balance is too low to access the API.'],
      overloaded: [529, 'overloaded_error', 'Overloaded'],
      'unknown-model': [404, 'not_found_error', 'model: unknown'],
      'too-long': [400, 'invalid_request_error', 'prompt is too long: 1250000 tokens > 1000000 maximum'],
      'usage-limit': [429, 'rate_limit_error', 'Limit reached'],
    }[fault.kind];
    const limit = fault.kind === 'usage-limit' && {
      'anthropic-ratelimit-unified-status': 'rejected',
      'anthropic-ratelimit-unified-reset': String(Math.ceil(fault.until / 1000)),
      'anthropic-ratelimit-unified-representative-claim': 'five_hour',
    };
    sendJson(response, status, { type: 'error', error: { type, message } }, { 'x-should-retry': 'false', ...limit });
  },

  answer(response, reply) {
    if (JSON.parse(reply.request.body).stream) {
      if (sendEvents(openEventStream(response), reply)) response.end();
    } else if (reply.turn !== 'hang') {
      const { head, content, stop } = messageFor(reply.id, reply.model, reply.turn);
      sendJson(response, 200, { ...head, content, ...stop, usage });
    }
  },
};

/** The Messages API on loopback. `env` is all that the `claude` kind needs to use it. */
export async function startAnthropic(script: Script) {
  const model = await startModel(messagesDialect, script);
  return {
    ...model,
    env: { PATH, ANTHROPIC_BASE_URL: model.url, ANTHROPIC_API_KEY: 'sk-ant-api03-made-up-for-tests' },
  };
}

/** A company's gateway in front of it, which wants a token and a header, and has its own name for the model. */
export async function startGateway(script: Script) {
  const token = 'token-made-up-for-tests';
  const dialect: Dialect = {
    ...messagesDialect,
    accepts: ({ credential, headers }) => credential === `Bearer ${token}` && headers['x-team'] === 'web',
    answer: (response, reply) =>
      messagesDialect.answer(response, {
        ...reply,
        model: reply.model.replace('team-large', 'us.anthropic.claude-sonnet-5-5'),
      }),
  };
  const model = await startModel(dialect, script);
  const env = { ANTHROPIC_BASE_URL: model.url, ANTHROPIC_AUTH_TOKEN: token, ANTHROPIC_CUSTOM_HEADERS: 'X-Team: web' };
  return { ...model, env: { PATH, ...env } };
}
