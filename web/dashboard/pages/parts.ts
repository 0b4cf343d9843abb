import { toneOf } from '../../../actors/ticket/tone.ts';
import { amountText } from '../../../projections/kpi/figure.ts';
import { html, type Markup, sentences } from '../../report/markup.ts';
import { dashboardLimits } from '../limits.ts';

export const number = (value: number) => value.toLocaleString('en-US');
export const duration = (ms: number) => amountText(ms / 60_000, 'minutes');

/** The browser rewrites it: `ago` as a distance from now, and `full` in the reader's time zone. */
export function time(at: string | number, style: 'ago' | 'full' = 'full') {
  const iso = new Date(at).toISOString();
  return html`<time datetime="${iso}" data-style="${style}">${iso.slice(0, 16).replace('T', ' ')} UTC</time>`;
}

/** An outcome, a verdict or a kind of failure. */
export const badge = (word: string, tone = toneOf(word)) =>
  html`<span class="badge ${tone}">${word.replaceAll('_', ' ').toLowerCase()}</span>`;

/** A link to a tracker or a forge. Anything but a web address stays text. */
export const outside = (url: string, label: string) =>
  /^https?:\/\//i.test(url) ? html`<a href="${url}" rel="noreferrer">${label}</a>` : html`${label}`;

export const command = (action: string, label: string, options: { confirm?: string; main?: boolean } = {}) =>
  html`<form method="post" action="${action}" data-confirm="${options.confirm}"><button class="${options.main && 'main'}">${label}</button></form>`;

export const empty = (text: string) => html`<p class="empty">${sentences(text)}</p>`;

export const section = (id: string, title: string, content: Markup | Markup[], aside?: Markup | string | false) =>
  html`<section id="${id}" aria-labelledby="${id}-title"><header><h2 id="${id}-title">${title}</h2>${aside && html`<span>${aside}</span>`}</header>${content}</section>`;

export const folded = (id: string, title: string, content: Markup) =>
  html`<details id="${id}"><summary>${title}</summary>${content}</details>`;

/** It can be scrolled by keyboard. */
export const code = (content: Markup | Markup[] | string, style = '') =>
  html`<pre class="${style}" tabindex="0"><code>${content}</code></pre>`;

/** As much of a file as a page shows, and a note if that is not all. */
export function excerpt(content: Buffer) {
  const text = content.toString();
  const most = dashboardLimits.textCharsMax;
  return {
    text: text.slice(0, most),
    note:
      text.length > most && html`<p class="note">These are the first ${number(most)} characters. The file has all.</p>`,
  };
}

export const facts = (pairs: Record<string, Markup | string | number | false | null | undefined>) =>
  html`<dl class="facts">${Object.entries(pairs).map(([name, value]) => !!value && html`<div><dt>${name}</dt><dd>${value}</dd></div>`)}</dl>`;

export const table = (head: string[], rows: (Markup | string)[][], style = '') =>
  html`<table class="${style}"><thead><tr>${head.map((title) => html`<th scope="col">${title}</th>`)}</tr></thead>
<tbody>${rows.map((row) => html`<tr>${row.map((cell) => html`<td>${cell}</td>`)}</tr>`)}</tbody></table>`;

export const choice = (href: string, label: Markup | string, isChosen: boolean) =>
  html`<a href="${href}" aria-current="${String(isChosen)}">${label}</a>`;
