import { reasonFor } from '../../../actors/ticket/status.ts';
import { nextStepOf } from '../../../actors/ticket/writing/next-step.ts';
import { hashOf } from '../../../events/artifacts.ts';
import { limits, ticketBounds } from '../../../events/limits.ts';
import type { LiveStep } from '../../../events/live.ts';
import type { TicketEvent } from '../../../events/ticket.ts';
import { count } from '../../../lib/text.ts';
import type { BreakerContext } from '../../../machines/breaker.ts';
import { dollars } from '../../../machines/ledger.ts';
import { nextState } from '../../../machines/state.ts';
import { ticketMachine } from '../../../machines/ticket/machine.ts';
import { emptyOverview, type Row } from '../../../projections/board.ts';
import { statusOf } from '../../../projections/ticket-status.ts';
import { html, sentences } from '../../report/markup.ts';
import { groupOf } from '../groups.ts';
import { links } from '../links.ts';
import type { TicketEntry, TicketView } from '../ticket-view.ts';
import { evidence } from './evidence.ts';
import { banner, type Page } from './layout.ts';
import { runningNow } from './live.ts';
import { badge, command, facts, outside, section } from './parts.ts';
import { replay } from './replay.ts';
import { timeline } from './timeline.ts';

/** A command is offered exactly when the ticket's machine would take it. */
const takes = (entry: TicketEntry, event: TicketEvent) =>
  nextState(ticketMachine, entry, { ...event, at: Date.parse(entry.at) }) !== null;

/** The browser keeps a draft under the box's id, so the id changes with the question. */
function answerForm({ entry: { context }, row }: TicketView) {
  const box = `answer-${hashOf(JSON.stringify([row.id, context.generation, context.questions, row.reason]))}`;
  return html`<form class="answer" method="post" action="${links.ticket(row.id)}/answer"><label for="${box}">Your answer</label>
<textarea id="${box}" name="text" rows="3" required maxlength="${limits.answerCharsMax}"></textarea><button class="main">Send the answer</button></form>`;
}

function retryQuestion({ key, branch, pullRequest, awaits }: Row) {
  if (awaits === 'delivery') return `Try again to deliver ${key}? Its work so far is kept.`;
  const published = `Its fix is already published ${pullRequest ? `in ${pullRequest}` : `on ${branch}`}. That stays as it is, and a new fix is paid for. `;
  return `${branch ? published : ''}Start ${key} over, with its caps reset?`;
}

function controls(view: TicketView) {
  const { entry, row } = view;
  const action = (name: string) => `${links.ticket(row.id)}/${name}`;
  return html`${takes(entry, { type: 'answered', text: '' }) && answerForm(view)}<div class="buttons">${[
    takes(entry, { type: 'retried', bounds: ticketBounds }) &&
      command(action('retry'), 'Retry', { confirm: retryQuestion(row) }),
    takes(entry, { type: 'cancelled', reason: '' }) &&
      command(action('cancel'), 'Cancel', { confirm: `Cancel ${row.key}? Its work so far is given up.` }),
  ]}</div>`;
}

/** The page has buttons for these commands. */
const buttons = { retry: 'press Retry', answer: 'answer below' };

/** The fixes that earlier generations published. A retry takes none of them back. */
function publishedEarlier({ entries, entry, row }: TicketView) {
  const earlier = entries.filter(({ context }) => context.generation < entry.context.generation && context.publication);
  const lastOfEach = new Map(earlier.map((one) => [one.context.generation, one]));
  const lines = [...lastOfEach.values()].map((one) => {
    const { branch, pullRequest } = statusOf(one);
    return html`<p>${pullRequest ? outside(pullRequest, pullRequest) : branch} · <a href="${links.ticket(row.id)}?event=${entries.indexOf(one) + 1}">its proof and diff</a></p>`;
  });
  return lines.length > 0 && html`${lines}`;
}

function status(view: TicketView, breaker: BreakerContext) {
  const { row, entry, isNow } = view;
  const isLive = isNow && entry.seq === row.seq;
  const work = [count(row.attempts, 'attempt'), count(row.rounds, 'round'), count(row.agentRuns, 'agent run')];
  // Today's breaker explains nothing about the past.
  const reason = reasonFor(row, isNow ? breaker : emptyOverview().breaker);
  return html`<div id="ticket-status" class="panel"><p>${badge(groupOf(row))}</p><p class="said">${sentences(reason)}</p>
${isLive && row.outcome && html`<p class="note">${nextStepOf(entry.context, buttons)}</p>`}
${facts({
  Cost: html`${dollars(row.costUsd)} <small>${work.join(', ')}</small>`,
  App: [row.app, row.environment].filter(Boolean).join(', '),
  Worker: row.worker,
  Branch: row.branch,
  'Pull request': row.pullRequest && outside(row.pullRequest, row.pullRequest),
  'Published before a retry': publishedEarlier(view),
})}${isLive && controls(view)}</div>`;
}

/** A ticket that has started over shows what it had, as it then stood, until it has a base to work on again. */
async function newestEvidence(view: TicketView) {
  const last = view.entries.slice(0, view.number).findLast(({ context }) => context.base !== null);
  if (!last || last === view.entry) return evidence(view);
  const text = 'The ticket has started over since, and has nothing newer to show.';
  return html`<section>${banner('earlier', 'plain', 'What follows is its earlier work', text)}</section>${await evidence(await view.at(last))}`;
}

export async function ticketPage(view: TicketView, breaker: BreakerContext, live: LiveStep | null): Promise<Page> {
  const { key, title, location } = view.row;
  return {
    title: `${key}: ${title}`,
    place: 'Tickets',
    content: html`<header class="heading"><div><p class="key">${outside(location, key)}</p><h1>${title}</h1></div></header>
${view.loss && banner('loss', 'bad', 'Its files cannot be shown', view.loss)}${replay(view)}<div class="sides"><div>${status(view, breaker)}${live && runningNow(view, live)}${await newestEvidence(view)}</div>
${section('timeline', 'Timeline', timeline(view))}</div>`,
  };
}

/** For a ticket whose every event was written by a later release. */
export const unreadableTicketPage = ({ key, title, reason }: Row): Page => ({
  title: `${key}: ${title}`,
  place: 'Tickets',
  content: html`<header class="heading"><div><p class="key">${key}</p><h1>${title}</h1></div></header>
${banner('unreadable', 'warn', 'This ticket cannot be shown', reason ?? '')}`,
});
