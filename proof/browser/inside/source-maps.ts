import { createHash } from 'node:crypto';
import { once } from 'node:events';
import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { text } from 'node:stream/consumers';
import {
  FlattenMap,
  isIgnored,
  LEAST_UPPER_BOUND,
  originalPositionFor,
  sourceContentFor,
} from '@jridgewell/trace-mapping';
import type { Page } from '@playwright/test';
import { proofLimits } from '../../limits.ts';
import type { CodePlace } from '../../runs.ts';
import { openDevTools } from './routes.ts';
import { isOwn } from './traffic.ts';

/** Dependencies, and what Vite, Next.js and webpack add to a page. */
const framework =
  /node_modules|\/@(vite|react-refresh|id)\b|\[turbopack\]|%5Bturbopack%5D|webpack\/(runtime|bootstrap)/;

export const isFramework = (url: string) => framework.test(url.replace(/\?.*/, ''));

/** Asks the app's server directly, so that neither the page nor the spec's routes see the request. */
async function download(url: string, origin: string) {
  if (url.startsWith('data:')) return (await fetch(url)).text();
  if (!isOwn(url, origin)) throw new Error(`${url} is not the app's.`);
  const { protocol, host, port, pathname, search } = new URL(url);
  const request = (protocol === 'https:' ? https : http).get({
    host: '127.0.0.1',
    port,
    path: pathname + search,
    headers: { host },
    rejectUnauthorized: false,
    signal: AbortSignal.timeout(proofLimits.sourceMapsMs),
  });
  const [response] = (await once(request, 'response')) as [IncomingMessage];
  return text(response);
}

interface Script {
  mapUrl?: string;
  /** The line of its document on which an inline script begins, from 0. */
  startLine: number;
  readSource(): Promise<string>;
}

/** Git's id for this content, which tells apart two files whose paths end alike. */
const blobIdOf = (content: string) =>
  createHash('sha1')
    .update(`blob ${Buffer.byteLength(content)}\0${content}`)
    .digest('hex');

/** Bundlers put schemes, layers and queries around a file's path. */
function pathOf(source: string) {
  const path = source
    .replace(/\?.*/, '')
    .replace(/^(.*\/)?(https?|file|webpack(-internal)?|turbopack):\/\/[^/]*/, '')
    .replace(/^.*\/(\[project\]|@fs|\.)\//, '');
  return decodeURIComponent(path.replace(/%(?![\dA-F]{2})/gi, '%25')).replace(/^(\.{0,2}\/)+/, '');
}

function memoize<Value>(load: (key: string) => Promise<Value>) {
  const known = new Map<string, Promise<Value | undefined>>();
  return (key: string) => {
    if (!known.has(key))
      known.set(
        key,
        load(key).catch(() => undefined),
      );
    return known.get(key);
  };
}

/** Finds where the page's code came from. It is opened after the run, since the debugger slows a page. */
export async function openSourceMaps(page: Page, origin: string) {
  const scripts = new Map<string, Script>();
  const session = await openDevTools(page);
  session.on('Debugger.scriptParsed', ({ scriptId, url, sourceMapURL, startLine }) => {
    if (!url || isFramework(url)) return;
    const readSource = async () => (await session.send('Debugger.getScriptSource', { scriptId })).scriptSource;
    const script = { mapUrl: sourceMapURL, startLine, readSource };
    scripts.set(url, script).set(`${scriptId} ${url}`, script);
  });
  await session.send('Debugger.enable');

  /** A key is an address, with or without a script's id before it. The page may have left that script behind. */
  const load = memoize(async (key) => {
    const url = key.replace(/^\d+ /, '');
    let script = scripts.get(key);
    if (!script) {
      const source = await download(url, origin);
      const mapUrl = /\/\/# sourceMappingURL=(\S+)\s*$/.exec(source)?.[1];
      // An offset in an inline script says nothing about the document around it.
      script = { mapUrl, startLine: 0, readSource: async () => (/^\s*</.test(source) ? '' : source) };
    }
    const mapUrl = script.mapUrl && URL.parse(script.mapUrl, url)?.href;
    const base = mapUrl?.startsWith('data:') ? url : mapUrl;
    const map = mapUrl
      ? await download(mapUrl, origin)
          .then((json) => new FlattenMap(json, base))
          .catch(() => undefined)
      : undefined;
    return { ...script, url, map };
  });
  const sourceOf = memoize(async (key) => (await load(key))?.readSource());

  /** Lines and columns count from 1. Undefined for what is not the app's own code. */
  async function locate(key: string, line: number, column: number): Promise<Omit<CodePlace, 'name'> | undefined> {
    const script = isFramework(key) ? undefined : await load(key);
    if (!script) return undefined;
    const { map, url } = script;
    if (!map) return isOwn(url, origin) ? { path: pathOf(url) || 'index.html', line, column } : undefined;
    const needle = { line, column: column - 1 };
    const before = originalPositionFor(map, needle);
    const found = before.source === null ? originalPositionFor(map, { ...needle, bias: LEAST_UPPER_BOUND }) : before;
    if (found.source === null || isIgnored(map, found.source) || isFramework(found.source)) return undefined;
    const content = sourceContentFor(map, found.source);
    const blob = content ? blobIdOf(content) : undefined;
    return { path: pathOf(found.source), line: found.line, column: found.column + 1, blob };
  }

  async function locateOffset(scriptId: string, url: string, offset: number) {
    const key = `${scriptId} ${url}`;
    const [script, source] = [await load(key), await sourceOf(key)];
    if (!script || !source) return undefined;
    const lines = source.slice(0, offset).split('\n');
    return locate(key, lines.length + (script.map ? 0 : script.startLine), (lines.at(-1)?.length ?? 0) + 1);
  }

  return { locate, locateOffset, close: () => session.detach() };
}

export type SourceMaps = Awaited<ReturnType<typeof openSourceMaps>>;
