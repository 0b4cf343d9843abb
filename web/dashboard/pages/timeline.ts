import { toneOf } from '../../../actors/ticket/tone.ts';
import { dollars } from '../../../machines/ledger.ts';
import type { TimelineItem } from '../../../projections/timeline.ts';
import { html, sentences } from '../../report/markup.ts';
import { dashboardLimits } from '../limits.ts';
import { links } from '../links.ts';
import { startOf, type TicketView } from '../ticket-view.ts';
import { badge, duration, time } from './parts.ts';

export const expenseOf = ({ durationMs, costUsd }: TimelineItem) =>
  [durationMs !== null && duration(durationMs), costUsd && dollars(costUsd)].filter(Boolean).join(' · ');

/** A long one shows its first lines, and opens on a click. */
function why({ reason, seq, what }: TimelineItem) {
  if (!reason) return null;
  if (reason.length <= dashboardLimits.unfoldedCharsMax && !reason.includes('\n'))
    return html`<p class="why">${sentences(reason)}</p>`;
  return html`<details id="why-${seq}-${what}" class="why"><summary><span>${sentences(reason)}</span></summary></details>`;
}

export function timeline(view: TicketView) {
  const { entries, row, isNow } = view;
  const name = (what: string, step: number | null) =>
    step === null ? html`<b>${what}</b>` : html`<a href="${links.step(row.id, startOf(view, step))}">${what}</a>`;
  const lines = view.timeline.map((item) => {
    const { what, result, step, at } = item;
    return html`<li class="${toneOf(result ?? '')}"><div class="apart"><span>${name(what, step)} ${result && badge(result)}</span>
<span class="when">${expenseOf(item) || time(at)}</span></div>${why(item)}</li>`;
  });
  const start = row.running && entries[startOf(view, row.step) - 1];
  const running =
    start &&
    html`<li class="busy"><div class="apart"><span>${name(start.state, row.step)} ${badge('running')}</span><span class="when">${time(start.at, isNow ? 'ago' : 'full')}</span></div></li>`;
  return html`<ol class="timeline">${lines}${running}</ol>`;
}
