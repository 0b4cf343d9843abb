import { basename, extname } from 'node:path';
import { messageOf } from '../../../lib/errors.ts';
import { proxiedFetch } from '../../../lib/proxy.ts';
import { within } from '../../../lib/signals.ts';
import { list, type Page } from '../../forges/github/client.ts';
import type { Api } from '../../forges/github/context.ts';
import { Attachments } from '../attachments.ts';
import { isWebLink } from '../links.ts';
import { targetsOf } from '../markdown.ts';
import { githubIssuesLimits } from './limits.ts';

const uploadPath =
  /^\/(user-attachments\/(assets\/[\w-]+|files\/\d+\/[^/]+)|[\w.-]+\/[\w.-]+\/(assets\/\d+\/[\w-]+|files\/\d+\/[^/]+))$/;

const isImageHost = ({ protocol, host }: URL) =>
  protocol === 'https:' && /^(private-)?user-images\.githubusercontent\.com$/.test(host);

/** Whether a link leads to a file that was dropped into an issue. No other link is ever followed. */
export function isUpload(link: string, origin: string) {
  const url = new URL(link);
  return (url.origin === origin && uploadPath.test(url.pathname)) || isImageHost(url);
}

const renderedComments = list<{ bodyHTML: string }>('Issue', 'comments', 'first: 100', 'bodyHTML');

/** A private upload does not open to a token. The rendered text has an address for it that works for a few minutes. */
async function fetchSignedLinks({ client }: Api, id: string, origin: string, signal: AbortSignal) {
  const text = `query($id: ID!) { node(id: $id) { ... on Issue { bodyHTML ${renderedComments.first} } } }`;
  const { node } = await client.query<{ node: { bodyHTML: string; comments: Page<{ bodyHTML: string }> } }>(
    text,
    { id },
    signal,
  );
  const html = [node, ...(await renderedComments.all(client, id, signal, node.comments))].map(
    ({ bodyHTML }) => bodyHTML,
  );
  return [...html.join('').matchAll(/<(?:img|video)\s[^<>]*?(?<=\s)src="([^"]+)"/g)]
    .flatMap(([, source = '']) => URL.parse(source.replaceAll('&amp;', '&')) ?? [])
    .filter((url) => url.search && isUpload(url.href, origin));
}

const extensions: Record<string, string> = { 'image/jpeg': '.jpg', 'video/quicktime': '.mov', 'image/svg+xml': '.svg' };

/** Adds the file, or gives the reason why not. */
async function download(link: string, from: string, attachments: Attachments, signal: AbortSignal) {
  const response = await proxiedFetch(from, { signal });
  const type = response.headers.get('content-type')?.split(';')[0] ?? '';
  const refusal =
    !response.ok || type === 'text/html'
      ? `GitHub did not give the file (${response.status})`
      : attachments.refusal(Number(response.headers.get('content-length')));
  if (refusal) return response.body?.cancel().then(() => refusal) ?? refusal;
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of response.body ?? []) {
    bytes += chunk.length;
    if (attachments.refusal(bytes)) return attachments.refusal(bytes);
    chunks.push(chunk);
  }
  const name = basename(new URL(link).pathname);
  const extension = extname(name) ? '' : (extensions[type] ?? `.${type.split('/')[1] ?? 'bin'}`);
  attachments.add(link, name + extension, Buffer.concat(chunks));
  return undefined;
}

/** Newest first, so that the bounds never cost the recording that answers our question. No credential is sent. */
async function downloadUploads(api: Api, id: string, links: string[], origin: string, signal: AbortSignal) {
  const attachments = new Attachments();
  const signed = links.length > 0 ? await fetchSignedLinks(api, id, origin, signal) : [];
  for (const link of links.toReversed()) {
    const from = signed.find(({ pathname }) => pathname.includes(basename(new URL(link).pathname)))?.href ?? link;
    const attempt = () =>
      within(githubIssuesLimits.downloadMs, signal, (limited) => download(link, from, attachments, limited)).catch(
        (error) => {
          signal.throwIfAborted();
          return `it could not be downloaded (${messageOf(error)})`;
        },
      );
    const reason = attachments.refusal(0) ?? ((await attempt()) && (await attempt()));
    if (reason) attachments.skip(link, reason);
  }
  return attachments;
}

/** An issue's text, with the files that were dropped into it and its other links. */
export async function withUploads(
  api: Api,
  id: string,
  read: { text: string; skipped: string[] },
  origin: string,
  signal: AbortSignal,
) {
  const text = read.text.replace(/\r\n?/g, '\n');
  const links = targetsOf(text).filter(isWebLink);
  const uploads = links.filter((link) => isUpload(link, origin));
  const attachments = await downloadUploads(api, id, uploads, origin, signal);
  return {
    text: attachments.explain(text),
    links: links.filter((link) => !uploads.includes(link)),
    attachments: Object.fromEntries(Object.entries(attachments.files).reverse()),
    skipped: [...read.skipped, ...attachments.skipped],
  };
}
