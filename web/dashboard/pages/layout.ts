import type { BreakerContext } from '../../../machines/breaker.ts';
import { html, type Markup, sentences } from '../../report/markup.ts';
import { dashboardLimits } from '../limits.ts';
import { choice, command } from './parts.ts';

const places = { Board: './', Tickets: 'tickets', Figures: 'figures', Audits: 'audits', Backtests: 'backtests' };

export interface Page {
  title: string;
  place: keyof typeof places;
  content: Markup;
}

export interface Frame {
  scope: string;
  repository: string;
  shadow: boolean;
  /** Why the configuration's file is not in force. */
  problem: string | null;
  breaker: BreakerContext;
  /** Changes whenever the page would. */
  version: string;
}

const documentOf = (title: string, head: Markup | false, body: Markup) =>
  html`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title} · Issue-Fixer</title><link rel="icon" href="/assets/icon.svg"><link rel="stylesheet" href="/assets/style.css">${head}</head>
<body>${body}</body></html>`.text;

export const banner = (id: string, tone: string, title: Markup | string, text: string, action?: Markup) =>
  html`<div id="${id}" class="banner ${tone}"><div><strong>${title}</strong><p class="said">${sentences(text)}</p></div>${action}</div>`;

/** What stops all work shows on every page. */
function halts({ reason, paused }: BreakerContext) {
  const reset = command('breaker/reset', 'Reset the breaker', {
    confirm: 'Has the cause been removed? Work starts again at once.',
    main: true,
  });
  // It does not take the place of Pause, where the second click of a double click would land.
  const resume = command('resume', 'Resume', { main: true });
  return [
    reason !== null && banner('breaker', 'bad', 'The breaker is open, so no work starts', reason, reset),
    paused && banner('paused', 'warn', 'Work is paused', 'Running phases will end, and no more will start.', resume),
  ];
}

export function layout({ title, place, content }: Page, frame: Frame) {
  const { scope, repository, shadow, problem, breaker, version } = frame;
  const state = breaker.reason !== null ? 'Breaker open · ' : breaker.paused ? 'Paused · ' : '';
  return documentOf(
    state + title,
    html`<base href="${scope}"><script type="module" src="/assets/client.js"></script>`,
    html`<div id="page" data-version="${version}" data-poll-ms="${dashboardLimits.pollMs}">
<header class="top"><div class="brand"><img src="/assets/icon.svg" alt="" width="22" height="22"><b>Issue-Fixer</b><span>${repository}</span>${shadow && html`<span class="badge plain">shadow mode</span>`}</div>
<nav aria-label="Pages">${Object.entries(places).map(([name, href]) => choice(href, name, name === place))}</nav>
${breaker.paused ? html`<form><button disabled>Paused</button></form>` : command('pause', 'Pause')}</header>
<main><div id="halts" aria-live="polite">${halts(breaker)}${problem !== null && banner('configuration', 'bad', 'The configuration is wrong', problem)}</div>${content}</main></div>
<div class="toasts" role="status"><p id="offline" hidden></p><p id="reply" hidden></p></div>`,
  );
}

/** It names the board only to someone who already knows where that is. */
export const errorPage = (message: string, scope: string | false) =>
  documentOf(
    message,
    false,
    html`<main class="lost"><img src="/assets/icon.svg" alt="" width="40" height="40"><h1>Issue-Fixer</h1><p>${message}</p>${scope && html`<a href="${scope}">Go to the board</a>`}</main>`,
  );
