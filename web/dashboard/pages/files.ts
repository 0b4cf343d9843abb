import { html } from '../../report/markup.ts';
import { expiredText, isPicture, isText, isVideo } from '../files.ts';
import type { Scene } from '../scene.ts';
import { diff } from './diff.ts';
import { code, empty, excerpt } from './parts.ts';
import { transcript } from './transcript.ts';

export function textOf(path: string, content: Buffer) {
  if (path.endsWith('.patch')) return diff(content);
  if (path.endsWith('/transcript.jsonl')) return transcript(content);
  const { text, note } = excerpt(content);
  return html`${code(text, path.endsWith('.ts') ? '' : 'wrapped')}${note}`;
}

export const fileList = ({ fileLink }: Scene, paths: string[]) =>
  html`<ul class="files">${paths.map((path) => html`<li><a href="${fileLink(path)}">${path}</a></li>`)}</ul>`;

/** A file in the way that suits it. */
export async function preview({ dossier, fileLink }: Scene, path: string) {
  if (isPicture(path)) return html`<img src="${fileLink(path)}" alt="${path}" loading="lazy">`;
  if (isVideo(path))
    return html`<video src="${fileLink(path)}" aria-label="${path}" controls muted playsinline></video>`;
  if (!isText(path)) return empty('This kind of file can only be downloaded.');
  const content = await dossier.read(path);
  return content ? textOf(path, content) : empty(expiredText);
}
