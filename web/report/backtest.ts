import { count } from '../../lib/text.ts';
import { type Comparison, describeComparison, pText } from '../../projections/backtest/compare.ts';
import {
  type Answer,
  type Backtest,
  type BacktestTicket,
  type Grades,
  isProven,
} from '../../projections/backtest/record.ts';
import { headline, rateNames, rates, summarize } from '../../projections/backtest/summary.ts';
import { amountText, dateText, type Figure, intervalText, type Unit, valueText } from '../../projections/kpi/figure.ts';
import { barChart } from './charts.ts';
import { toDocument } from './document.ts';
import { html, type Markup, sentences } from './markup.ts';
import { filesOfPatch } from './patch.ts';

type Summary = ReturnType<typeof summarize>;

const style = `
body { max-width: 1200px }
.lead { margin: 18px 0; font-size: 20px; font-weight: 600 }
.wide { overflow-x: auto }
.wide table { table-layout: auto }
.wide td:not(.text), .wide th { overflow-wrap: normal }
@media screen { .wide:has(th:nth-child(5)) table { min-width: 760px } }
.wide .badge { white-space: nowrap }
.yes { color: var(--good) } .no { color: var(--bad) } .none { color: var(--muted) }
.reason { max-height: 12em; overflow: auto; white-space: pre-line }
dl { display: grid; grid-template-columns: minmax(130px, 260px) 1fr; gap: 4px 16px; margin: 10px 0; font-size: 14px }
dt { color: var(--muted) } dd { margin: 0 }
.sides { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(420px, 100%), 1fr)); gap: 0 16px }
.sides > div { min-width: 0 }
h4 { margin: 10px 0 6px; font-size: 14px }
.diff { margin-bottom: 10px; border: 1px solid var(--line); border-radius: 6px; overflow: hidden; font-size: 13px }
.diff > div { display: flex; justify-content: space-between; gap: 12px; padding: 4px 10px; background: var(--raised) }
.diff > div small { flex: none }
.diff pre { max-height: 34em; margin: 0; overflow: auto; font: 12px/1.5 ui-monospace, monospace; white-space: pre-wrap; tab-size: 2 }
.diff pre span { display: block; padding: 0 10px 0 22px; text-indent: -12px }
.added { background: color-mix(in srgb, var(--good) 16%, transparent) }
.removed { background: color-mix(in srgb, var(--bad) 14%, transparent) }
.hunk { color: var(--muted) }
@media print { .diff pre, .reason { max-height: none } .card { break-inside: auto } }
`;

const section = (title: string, content: Markup) => html`<section><h2>${title}</h2>\n${content}</section>\n`;

const table = (head: string[], rows: Markup[]) =>
  html`<div class="wide"><table><thead><tr>${head.map((title) => html`<th scope="col">${title}</th>`)}</tr></thead>\n${rows}</table></div>`;

const mark = (value: boolean | null | undefined) =>
  typeof value === 'boolean'
    ? html`<b class="${value ? 'yes' : 'no'}">${value ? 'Yes' : 'No'}</b>`
    : html`<span class="none">–</span>`;

function linkTo({ tickets }: Backtest, key: string) {
  const index = tickets.findIndex(({ ticket }) => ticket.key === key);
  return html`<a href="#ticket-${index + 1}">${key}</a>`;
}

const linksTo = (backtest: Backtest, keys: string[]) =>
  keys.map((key, index) => html`${index > 0 && ', '}${linkTo(backtest, key)}`);

function badge({ grades }: BacktestTicket) {
  if (!grades) return html`<span class="badge warn">Not finished</span>`;
  if (grades.outcome === 'unrunnable') return html`<span class="badge">Counted apart</span>`;
  return grades.lostAt
    ? html`<span class="badge bad">Lost at ${grades.lostAt}</span>`
    : html`<span class="badge good">Proven</span>`;
}

const tile = (figure: Figure, detail: string) =>
  html`<div class="tile">${figure.title}<b>${valueText(figure)}</b><small>${[detail, intervalText(figure)].filter(Boolean).join(' · ')}</small></div>`;

const figures = ({ rates: figured, proven, counted, costPerProvenFix, medianMinutes }: Summary) =>
  html`<div class="tiles">${tile(figured.proven, `${proven} of ${counted}`)}${tile(costPerProvenFix, 'Lost tickets included')}${tile(medianMinutes, count(counted, 'ticket'))}</div>
${barChart(
  '',
  rateNames.map((name) => ({ label: rates[name].title, figure: figured[name] })),
)}
<p class="note">Each rate is of the tickets to which it applies: the second needs a frozen spec, and the last two a proven fix. A line on a bar, and each range, is a 95% interval.</p>`;

function losses(backtest: Backtest, { losses: lost, counted }: Summary) {
  if (lost.length === 0) return html`<p>None was lost.</p>`;
  const rows = lost.map(
    ({ phase, keys }) =>
      html`<tr><td>${phase}</td><td>${keys.length} of ${counted}</td><td class="text">${linksTo(backtest, keys)}</td></tr>\n`,
  );
  return table(['Last phase', 'Lost there', 'Tickets'], rows);
}

function compared(backtest: Backtest, comparison: Comparison) {
  const { before, after, changed, pairs } = comparison;
  const rateRows = Object.values(comparison.rates)
    .filter(({ of }) => of > 0)
    .map(
      (rate) =>
        html`<tr><td>${rate.title}</td><td>${rate.before} of ${rate.of}</td><td>${rate.after} of ${rate.of}</td><td class="text">${pText(rate.p)}${rate.gained.length > 0 && html`<small>Gained: ${linksTo(backtest, rate.gained)}</small>`}${rate.lost.length > 0 && html`<small>Lost: ${linksTo(backtest, rate.lost)}</small>`}</td></tr>\n`,
    );
  const meanRow = (title: string, unit: Unit, { difference, ...means }: Comparison['costUsd']) => {
    const signed = (value: number) => `${value < 0 ? '−' : '+'}${amountText(Math.abs(value), unit)}`;
    return html`<tr><td>${title}</td><td>${amountText(means.before, unit)}</td><td>${amountText(means.after, unit)}</td><td class="text">${signed(means.after - means.before)}${difference && html`<small>${signed(difference.low)} to ${signed(difference.high)}</small>`}</td></tr>\n`;
  };
  const rows = [
    ...rateRows,
    meanRow('Mean cost of a ticket', 'usd', comparison.costUsd),
    meanRow('Mean time for a ticket', 'minutes', comparison.minutes),
    ...changed.map(
      (setting) =>
        html`<tr><td>${setting.name}</td><td>${setting.before ?? 'default'}</td><td>${setting.after ?? 'default'}</td><td></td></tr>\n`,
    ),
  ];
  return html`<p>${describeComparison(comparison)}</p>${table([`On the same ${count(pairs, 'ticket')}`, `Backtest ${before}`, `Backtest ${after}`, 'Difference'], rows)}
<p class="note">Each p is from McNemar's exact test of the tickets that came out differently. It takes six of them, all one way, to get below 0.05.</p>`;
}

function overview(backtest: Backtest) {
  const rows = backtest.tickets.map((one) => {
    const { ticket, grades, costUsd } = one;
    const counted = grades && grades.outcome !== 'unrunnable' ? grades : null;
    const marks = [
      counted?.reproduced,
      grades?.specPassesOnRealFix.value,
      grades?.realTestsPass.value,
      grades?.sameFiles.value,
    ];
    return html`<tr><td class="text">${linkTo(backtest, ticket.key)}<small>${ticket.title}</small></td><td>${badge(one)}</td>${marks.map((value) => html`<td>${mark(value)}</td>`)}<td>${counted ? amountText(counted.minutes, 'minutes') : mark(null)}</td><td>${amountText(costUsd, 'usd')}</td></tr>\n`;
  });
  return table(
    [
      'Ticket',
      'Result',
      'Reproduced',
      'Spec passes on real fix',
      'Its tests pass on ours',
      'Same files',
      'Time',
      'Cost',
    ],
    rows,
  );
}

function side(title: string, change: Grades['ours']) {
  const files = change?.patch ? filesOfPatch(change.patch) : [];
  const cut = change && (files.length < change.files.length || change.patch.endsWith('…'));
  return html`<div><h4>${title}</h4>${files.map(
    ({ path, notes, size, lines }) =>
      html`<div class="diff"><div><span>${path} <small>${notes}</small></span><small>${size}</small></div><pre>${lines.map(({ text, kind }) => html`<span class="${kind}">${text}</span>`)}</pre></div>`,
  )}${!change && html`<p class="note">No fix was written.</p>`}${cut && html`<p class="note">The diff is cut short. It changes ${count(change.files.length, 'file')}.</p>`}</div>`;
}

function details(one: BacktestTicket, index: number) {
  const { ticket, base, fix, fixedAt, grades } = one;
  const answer = (title: string, { value, reason }: Answer) =>
    html`<dt>${title}</dt><dd class="reason">${value !== null && html`${mark(value)}. `}${sentences(reason)}</dd>`;
  const answers = grades?.reproduced && [
    answer(rates.specPassesOnRealFix.title, grades.specPassesOnRealFix),
    isProven(one) && answer(rates.realTestsPass.title, grades.realTestsPass),
    isProven(one) && answer(rates.sameFiles.title, grades.sameFiles),
  ];
  return html`<article class="card" id="ticket-${index + 1}"><header><h3>${ticket.key}: ${ticket.title}</h3>${badge(one)}</header>
<p class="note">Run on ${base.slice(0, 7)}. People fixed it in ${fix.slice(0, 7)}, on ${dateText(fixedAt)}.</p>
${grades && !isProven(one) && html`<p class="reason">${sentences(grades.reason)}</p>`}${answers && html`<dl>${answers}</dl>`}
${grades?.real && html`<div class="sides">${side(isProven(one) || !grades.ours ? 'Our fix' : 'Our last fix, which was not proven', grades.ours)}${side('The real fix', grades.real)}</div>`}</article>\n`;
}

const facts = (pairs: [string, string][]) =>
  html`<dl>${pairs.map(([name, value]) => html`<dt>${name}</dt><dd>${sentences(value)}</dd>`)}</dl>`;

/** A backtest's report, as one file. */
export function renderBacktest(backtest: Backtest, comparison: Comparison | null) {
  const { id, startedAt, finishedAt, setup, warnings, tickets, skipped } = backtest;
  const summary = summarize(backtest);
  const title = `Issue-Fixer backtest ${id}`;
  const unfinished =
    finishedAt === null ? ['It is not finished. If it has stopped, the same command goes on from there.'] : [];
  const sections = [
    comparison && section(`Compared with backtest ${comparison.before}`, compared(backtest, comparison)),
    summary.counted > 0 && section('Where tickets were lost', losses(backtest, summary)),
    section('Every ticket', overview(backtest)),
    section('Our fixes beside the real ones', html`${tickets.map(details)}`),
    skipped.length > 0 && section('Found, and left out', facts(skipped.map(({ key, reason }) => [key, reason]))),
    section(
      'What was measured',
      html`${facts(Object.entries(setup))}<p class="note">A short code changes whenever that agent's settings or that prompt does. A model may have been trained on the fixes of a public repository.</p>`,
    ),
  ];
  const body = html`<header><h1>${title}</h1><p class="note">${dateText(startedAt)}. Each ticket ran on the parent of its real fix, as it read when it was filed. Code gave every grade.</p>
${[...unfinished, ...warnings].map((text) => html`<p class="warning">${sentences(text)}</p>`)}<p class="lead">${headline(backtest)}</p>${summary.counted > 0 && figures(summary)}</header>
<main>${sections}</main>`;
  return toDocument(title, body, style);
}
