// A Playwright trace is a zip file of events, a line of JSON each, and of the files that the page loaded.
import { isUtf8 } from 'node:buffer';
import { unzipSync, zipSync } from 'fflate';
import { insidePath } from './browser/inside-program.ts';
import { credentialHeader } from './browser/protocol.ts';
import { createHider, secretsOf } from './browser/secrets.ts';
import { proofLimits } from './limits.ts';

type Entries = Record<string, Buffer>;
type Hider = (text: string) => string;
type Pair = { name: string; value: string };
type Body = { _file?: string; text?: string };
type Message = { headers: Pair[]; cookies: Pair[]; postData?: Body; content?: Body & { mimeType: string } };
type Exchange = { request: Message; response: Message };

function unpack(trace: Buffer): Entries {
  let bytes = 0;
  const entries = unzipSync(trace, {
    filter({ originalSize }) {
      bytes += originalSize;
      if (bytes > proofLimits.traceUnpackedBytesMax) throw new Error('The trace is too large to be read.');
      return true;
    },
  });
  return Object.fromEntries(Object.entries(entries).map(([name, content]) => [name, Buffer.from(content)]));
}

const pack = (entries: Entries) => Buffer.from(zipSync(entries, { level: 1 }));

const holdsEvents = (name: string) => /\.(trace|network|stacks)$/.test(name);
const linesOf = (content?: Buffer) => (content ? String(content).split('\n').filter(Boolean) : []);
const joinEvents = (events: unknown[]) => Buffer.from(events.map((event) => `${JSON.stringify(event)}\n`).join(''));

/** Only strings are changed, so that the line stays JSON. */
const hideInLine = (line: string, hider: Hider) =>
  hider(line) === line
    ? line
    : JSON.stringify(JSON.parse(line, (_key, value) => (typeof value === 'string' ? hider(value) : value)));

function hideInEntries(entries: Entries, hider: Hider): Entries {
  const hideInText = (name: string, content: Buffer) =>
    holdsEvents(name)
      ? linesOf(content)
          .map((line) => `${hideInLine(line, hider)}\n`)
          .join('')
      : hider(String(content));
  return Object.fromEntries(
    Object.entries(entries).map(([name, content]) => [
      name,
      isUtf8(content) ? Buffer.from(hideInText(name, content)) : content,
    ]),
  );
}

/** The trace, with `hider` applied to all text in it. */
export const hideInTrace = (trace: Buffer, hider: Hider) => pack(hideInEntries(unpack(trace), hider));

/** Hides the cookies and credentials of an exchange, however short they are, and returns them. */
function takeCredentials({ request, response }: Exchange) {
  const pairs = [request, response].flatMap(({ headers, cookies }) => [
    ...cookies,
    ...headers.filter(({ name }) => credentialHeader.test(name)),
  ]);
  // What follows a new cookie's value is its attributes.
  const values = pairs.map(({ name, value }) => (/^set-cookie$/i.test(name) ? value.replace(/;.*/s, '') : value));
  for (const pair of pairs) pair.value = '[hidden]';
  return values;
}

/** A body may hold a token that was never stored or sent, so that we cannot know it. Pages need only these to be drawn. */
const isForDrawing = /^(text\/css|image\/|font\/|application\/(x-)?font)/;

function dropBodies({ request, response }: Exchange, entries: Entries) {
  const bodies = [request.postData, !isForDrawing.test(response.content?.mimeType ?? '') && response.content];
  for (const body of bodies.filter((each) => !!each)) {
    delete entries[body._file ?? ''];
    Object.assign(body, { _file: undefined, text: undefined, params: undefined });
  }
}

type Stacks = { files: string[]; stacks: [call: string, frames: [file: number, ...unknown[]][]][] };

/** The calls with which we take pictures and read values. They would bury the spec's own among them. */
function listOurCalls(entries: Entries) {
  const { files, stacks }: Stacks = JSON.parse(String(entries['trace.stacks'] ?? '{"files":[],"stacks":[]}'));
  const ours = files.indexOf(insidePath('fixtures.cjs'));
  return new Set(stacks.filter(([, frames]) => frames[0]?.[0] === ours).map(([call]) => call));
}

/**
 * A run's trace without our own calls, and without any cookie or credential that it sent or received. With the
 * `secrets` of a sign-in, it also loses those, the stored session, and the bodies of calls and documents. Undefined
 * if it cannot be read.
 */
export function cleanTrace(trace: Buffer, secrets?: string[]) {
  try {
    const entries = unpack(trace);
    const network = linesOf(entries['trace.network']).map((line) => JSON.parse(line));
    const exchanges: Exchange[] = network.map(({ snapshot }) => snapshot);
    const credentials = [...new Set(exchanges.flatMap(takeCredentials))];
    if (secrets) for (const exchange of exchanges) dropBodies(exchange, entries);
    const ourCalls = listOurCalls(entries);
    // Their snapshots stay, since later ones refer to them.
    const events = linesOf(entries['trace.trace'])
      .map((line) => JSON.parse(line))
      .filter(({ callId }) => !ourCalls.has(callId));
    for (const { type, options } of events) if (type === 'context-options') delete options?.storageState;
    const cleaned = { ...entries, 'trace.network': joinEvents(network), 'trace.trace': joinEvents(events) };
    return pack(hideInEntries(cleaned, createHider([...(secrets ?? []), ...secretsOf({ credentials })])));
  } catch {
    return undefined;
  }
}
