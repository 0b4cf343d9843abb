import { once } from 'node:events';
import type { IncomingHttpHeaders, ServerResponse } from 'node:http';
import { createParser } from 'eventsource-parser';
import { type Dispatcher, fetch } from 'undici';
import { scrubberOf } from '../../../lib/secrets.ts';
import { parsedOrNull } from '../program.ts';
import type { Refusal } from './refusals.ts';
import type { Call, ModelService, Reading } from './service.ts';

/** One call on its way to the service. */
export interface Exchange {
  service: ModelService;
  dispatcher: Dispatcher;
  call: Call;
  headers: IncomingHttpHeaders;
  signal: AbortSignal;
}

/** `fetch` has undone the encoding, and a cookie may be a credential. */
const withheldHeaders = /^(connection|keep-alive|transfer-encoding|content-(length|encoding)|set-cookie|location)$/;

/** Some services quote the credential that they were sent. */
function hiderFor({ credentials }: Sent) {
  const bare = Object.entries(credentials).map(([name, value]) => [name, value.replace(/^Bearer /, '')]);
  return scrubberOf(Object.fromEntries(bare));
}

function passedBack(sent: Sent) {
  const hide = hiderFor(sent);
  const passed = [...sent.answer.headers].filter(([name]) => !withheldHeaders.test(name));
  return Object.fromEntries(passed.map(([name, value]) => [name, hide(value)]));
}

/** Sends a call with the real credential. Redirects are not followed, since they would take it elsewhere. */
export async function send({ service, dispatcher, call, headers, signal }: Exchange) {
  const url = new URL(service.url.origin + service.url.pathname.replace(/\/$/, '') + call.path);
  const body = JSON.stringify(call.body);
  const credentials = await Promise.race([service.authorize(url, body), once(signal, 'abort').then(() => ({}))]);
  const passed = Object.entries(headers).filter(([name]) => service.passedHeaders.test(name));
  const answer = await fetch(url, {
    method: 'POST',
    headers: {
      ...Object.fromEntries(passed.map(([name, value]) => [name, String(value)])),
      'content-type': 'application/json',
      'accept-encoding': 'identity',
      ...credentials,
    },
    body,
    redirect: 'manual',
    dispatcher,
    signal,
  });
  return { answer, credentials };
}

export type Sent = Awaited<ReturnType<typeof send>>;

/** A company's firewall forbids a request for what a ticket quotes, such as a script tag. An empty one then passes. */
async function isForbiddenForItsContent(exchange: Exchange) {
  const { answer } = await send({ ...exchange, call: { ...exchange.call, body: {} } });
  await answer.body?.cancel();
  return answer.status !== 403;
}

/** Reads an error, without the credentials that it may quote. */
export async function readRefusal(exchange: Exchange, sent: Sent) {
  const refusal: Refusal = { status: sent.answer.status, text: hiderFor(sent)(await sent.answer.text()) };
  if (refusal.status === 403 && parsedOrNull(refusal.text) === null && (await isForbiddenForItsContent(exchange)))
    return { ...ownRefusal(400, 'A firewall on the way to the model forbids something in this request.'), headers: {} };
  return { ...refusal, headers: passedBack(sent) };
}

/** An error of the gateway's own, in a shape that each maker's client can show. */
export const ownRefusal = (status: number, message: string): Refusal => ({
  status,
  text: JSON.stringify({
    type: 'error',
    error: { type: status < 500 ? 'invalid_request_error' : 'api_error', message },
  }),
});

function serverSentEvents(onEvent: (json: string) => void) {
  const [parser, decoder] = [createParser({ onEvent: ({ data }) => onEvent(data) }), new TextDecoder()];
  return (chunk: Uint8Array) => parser.feed(decoder.decode(chunk, { stream: true }));
}

/** Hands an answer to the caller, each part after it is counted. A caller who stops reading does not stop the count. */
export async function relay(
  { service, call }: Exchange,
  sent: Sent,
  response: ServerResponse,
  onReading: (reading: Reading) => void,
) {
  const { answer } = sent;
  const onEvent = (json: string) => onReading(service.read(parsedOrNull(json), answer.headers));
  response.writeHead(answer.status, passedBack(sent));
  if (!call.streamed || answer.headers.get('content-type')?.includes('json')) {
    const text = await answer.text();
    onEvent(text);
    return void response.end(text);
  }
  const feed = (service.splitStream ?? serverSentEvents)(onEvent);
  for await (const chunk of answer.body ?? []) {
    feed(chunk);
    response.write(chunk);
  }
  response.end();
}
