import { clip } from '../../../actors/runtime/failures.ts';
import { reasonFor } from '../../../actors/ticket/status.ts';
import type { BreakerContext } from '../../../machines/breaker.ts';
import { dollars } from '../../../machines/ledger.ts';
import type { Board, Row } from '../../../projections/board.ts';
import { html, sentences } from '../../report/markup.ts';
import { grouped, groupOf, newestFirst } from '../groups.ts';
import { dashboardLimits } from '../limits.ts';
import { links } from '../links.ts';
import type { Page } from './layout.ts';
import { badge, choice, empty, number, time } from './parts.ts';

const line = (row: Row, breaker: BreakerContext) => html`<li id="row-${row.id}"><a href="${links.ticket(row.id)}">
<span class="what"><span class="key">${row.key}</span> <b>${row.title}</b></span>${badge(groupOf(row))}
<span class="why">${sentences(clip(reasonFor(row, breaker)))}</span><span class="when">${dollars(row.costUsd)} · ${time(row.updatedAt, 'ago')}</span></a></li>`;

export const ticketList = (rows: Row[], breaker: BreakerContext) =>
  html`<ul class="rows">${rows.map((row) => line(row, breaker))}</ul>`;

/** Without case and accents. */
const fold = (text: string) =>
  text
    .normalize('NFD')
    .replace(/\p{Diacritic}/gu, '')
    .normalize('NFC')
    .toLowerCase();

export function ticketsPage(board: Board, { state = '', q = '', page = '1' }: Record<string, string>): Page {
  const words = fold(q).split(/\s+/).filter(Boolean);
  const found = [...board.rows.values()].filter(({ key, title }) =>
    words.every((word) => fold(`${key} ${title}`).includes(word)),
  );
  const isNamed = ({ key }: Row) => Number(words.includes(fold(key)));
  const rows = found
    .filter((row) => !state || groupOf(row) === state)
    .sort((one, other) => isNamed(other) - isNamed(one) || newestFirst(one, other));
  const size = dashboardLimits.rowsMax;
  const last = Math.max(Math.ceil(rows.length / size), 1);
  const present = Math.min(Math.max(Number.parseInt(page, 10) || 1, 1), last);
  const shown = rows.slice((present - 1) * size, present * size);

  const filters = Object.entries({ '': found, ...grouped(found) }).map(([group, { length }]) =>
    choice(links.list({ state: group, q }), html`${group || 'all'} <small>${number(length)}</small>`, group === state),
  );
  const turn = (to: number, label: string) =>
    to >= 1 && to <= last && html`<a href="${links.list({ state, q, page: String(to) })}">${label}</a>`;
  return {
    title: 'Tickets',
    place: 'Tickets',
    content: html`<header class="heading"><h1>Tickets</h1>
<form role="search" action="tickets"><input type="hidden" name="state" value="${state}"><input id="search" type="search" name="q" autocomplete="off" value="${q}" placeholder="Key or title" aria-label="Key or title"><button>Search</button></form></header>
<nav class="choices" aria-label="State">${filters}</nav>
${shown.length > 0 ? ticketList(shown, board.overview.breaker) : empty('No ticket matches.')}
${last > 1 && html`<nav class="pager" aria-label="More tickets">${turn(present - 1, '← Newer')}<span>Page ${present} of ${number(last)}</span>${turn(present + 1, 'Older →')}</nav>`}`,
  };
}
