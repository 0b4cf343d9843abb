import type { Context } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { getMimeType } from 'hono/utils/mime';
import { limits } from '../../events/limits.ts';
import { artifactPolicy } from './access.ts';

export const isPicture = (path: string) => /\.(png|jpe?g|webp|gif)$/i.test(path);
export const isPlayable = (path: string) => /\.(webm|mp4)$/i.test(path);
export const isText = (path: string) => /\.(md|txt|log|jsonl?|patch|[jt]s|html?|svg|csv|har)$/i.test(path);

export const expiredText = `That file is gone. Video and transcripts are kept for ${limits.bulkyArtifactTtlMs / 86_400_000} days.`;

export const notFound = (message: string) => new HTTPException(404, { message });

/** Only pictures and video are given their own type. A page or a script is shown as its source. */
function typeOf(path: string) {
  if (isText(path)) return 'text/plain; charset=utf-8';
  return ((isPicture(path) || isPlayable(path)) && getMimeType(path.toLowerCase())) || 'application/octet-stream';
}

export function sendArtifact(context: Context, path: string, content: Buffer, type = typeOf(path)) {
  const name = encodeURIComponent(path.slice(path.lastIndexOf('/') + 1)).replaceAll("'", '%27');
  const headers = {
    'content-type': type,
    // A video in a tab of its own could not play, since the policy lets it load nothing. Pages play it all the same.
    'content-disposition': `${isPlayable(path) ? 'attachment' : 'inline'}; filename*=UTF-8''${name}`,
    'content-security-policy': artifactPolicy,
    'accept-ranges': 'bytes',
  };
  const bytes = content as Buffer<ArrayBuffer>;
  // A player seeks with this one form of range. Any other may be answered with the whole.
  const [, from, to] = /^bytes=(\d+)-(\d*)$/.exec(context.req.header('range') ?? '') ?? [];
  const [start, end] = [Number(from), Math.min(Number(to || Infinity), bytes.length - 1)];
  if (!(start <= end)) return context.body(bytes, 200, headers);
  const range = `bytes ${start}-${end}/${bytes.length}`;
  return context.body(bytes.subarray(start, end + 1), 206, { ...headers, 'content-range': range });
}
