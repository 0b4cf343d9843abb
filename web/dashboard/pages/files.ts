import { videoNames } from '../../../proof/browser/video.ts';
import { html } from '../../report/markup.ts';
import { expiredText, isPicture, isPlayable, isText } from '../files.ts';
import type { TicketView } from '../ticket-view.ts';
import { diff } from './diff.ts';
import { code, empty, excerpt } from './parts.ts';
import { transcript } from './transcript.ts';

export function textOf(path: string, content: Buffer) {
  if (path.endsWith('.patch')) return diff(content);
  if (path.endsWith('/transcript.jsonl')) return transcript(content.toString());
  const { text, note } = excerpt(content);
  return html`${code(text, path.endsWith('.ts') ? '' : 'wrapped')}${note}`;
}

export const fileList = ({ fileLink }: TicketView, paths: string[]) =>
  html`<ul class="files">${paths.map((path) => html`<li><a href="${fileLink(path)}">${path}</a></li>`)}</ul>`;

/** A picture, or a video. A run's last picture outlives its video, and stands in until that plays. */
export function media({ artifacts, fileLink }: TicketView, path: string, label = path) {
  if (isPicture(path))
    return html`<a href="${fileLink(path)}"><img src="${fileLink(path)}" alt="${label}" loading="lazy"></a>`;
  const still = path.replace(/\w+$/, 'png');
  const poster = artifacts.hashOf(still) && html`poster="${fileLink(still)}"`;
  const formats = [...new Set([...videoNames(path.replace(/\.\w+$/, '')), path])].filter((one) =>
    artifacts.hashOf(one),
  );
  const sources = formats.map((one) => html`<source src="${fileLink(one)}">`);
  return html`<video id="${path}@${artifacts.hashOf(path)}" ${poster} aria-label="${label}" preload="none" controls muted playsinline>${sources}</video>`;
}

/** A file in the way that suits it. */
export async function preview(view: TicketView, path: string) {
  if (!(await view.artifacts.isStored(path))) return empty(`That file is gone. ${expiredText}`);
  if (isPicture(path) || isPlayable(path)) return media(view, path);
  if (!isText(path)) return empty('This kind of file can only be downloaded.');
  return textOf(path, await view.artifacts.require(path));
}
