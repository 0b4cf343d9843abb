import type { Context } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { getMimeType } from 'hono/utils/mime';
import type { ArtifactStore } from '../../events/artifacts.ts';
import { limits } from '../../events/limits.ts';
import { html } from '../report/markup.ts';
import { artifactPolicy } from './access.ts';

export const isPicture = (path: string) => /\.(png|jpe?g|webp|gif)$/i.test(path);
export const isPlayable = (path: string) => /\.(webm|mp4)$/i.test(path);
export const isText = (path: string) => /\.(md|txt|log|jsonl?|patch|[jt]s|html?|svg|csv|har)$/i.test(path);

export const expiredText = `Video, traces and transcripts are kept for ${limits.bulkyArtifactTtlMs / 86_400_000} days.`;

export const notFound = (message: string) => new HTTPException(404, { message });

export async function readArtifact(artifactStore: ArtifactStore, id: string, hash: string) {
  const content = (await artifactStore.get(id, { hash })) ?? (await artifactStore.get(id, { hash, expires: true }));
  if (!content) throw notFound(`That file is gone. ${expiredText}`);
  return content;
}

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
  // Safari plays nothing without ranges. A request for several at once may be answered with the whole.
  const [, from, to] = /^bytes=(\d*)-(\d*)$/.exec(context.req.header('range') ?? '') ?? [];
  if (!from && !to) return context.body(bytes, 200, headers);
  const last = bytes.length - 1;
  const [start, end] = from
    ? [Number(from), Math.min(Number(to || last), last)]
    : [Math.max(bytes.length - Number(to), 0), last];
  if (start > end) return context.body(null, 416, { 'content-range': `bytes */${bytes.length}` });
  const range = `bytes ${start}-${end}/${bytes.length}`;
  return context.body(bytes.subarray(start, end + 1), 206, { ...headers, 'content-range': range });
}

/** A report is a whole page, and not a frame, so that all of it prints. It gets a way back, unless it is downloaded. */
export function sendReport(context: Context, name: string, report: string, listPath: string) {
  const back = html`<style>@media print { .back { display: none } }</style><p class="back"><a href="${listPath}">← Back to the dashboard</a></p>`;
  const page = context.req.query('download') === undefined ? report.replace('<body>', `<body>${back.text}`) : report;
  return sendArtifact(context, name, Buffer.from(page), 'text/html; charset=utf-8');
}
