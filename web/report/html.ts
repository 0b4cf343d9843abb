import type { Block, Card, Page, Tile } from './blocks.ts';
import { barChart, trendChart } from './charts.ts';
import { toDocument } from './document.ts';
import { html, sentences } from './markup.ts';

const card = ({ title, badge, tone, text, bars, facts }: Card) => html`<article class="card">
<header><h3>${title}</h3><span class="badge ${tone}">${badge}</span></header>
${text && html`<p class="prose">${sentences(text)}</p>`}${bars && barChart('', bars)}<ul>${facts.map((fact) => html`<li>${fact}</li>`)}</ul></article>`;

const tile = ({ label, value, detail, formula }: Tile) =>
  html`<div class="tile">${label}<b>${value}</b><small><span>${detail}</span><code>${formula}</code></small></div>`;

const cell = ([first, ...details]: string[]) =>
  html`<td>${first}${details.map((line) => html`<small>${line}</small>`)}</td>`;

/** Counts and intervals stay beside their figures, without breaking up the sentence. */
const withQuietDetails = (text: string) =>
  text.split(/(\((?:n = )?\d[^()]*\))/).map((part, index) => (index % 2 === 1 ? html`<small>${part}</small>` : part));

function render(block: Block) {
  switch (block.kind) {
    case 'cards':
      return block.cards.map(card);
    case 'tiles':
      return html`<div class="tiles">${block.tiles.map(tile)}</div>`;
    case 'bars':
      return barChart(block.title, block.bars);
    case 'trends':
      return html`<div class="trends">${block.trends.map(({ title, points }) => trendChart(title, points))}</div>`;
    case 'table':
      return html`<table><thead><tr>${block.head.map((title) => html`<th scope="col">${title}</th>`)}</tr></thead>
${block.rows.map((row) => html`<tr>${row.map(cell)}</tr>\n`)}</table>`;
    case 'prose':
      return html`<p class="prose">${withQuietDetails(block.text)}</p>\n`;
    default:
      return html`<p class="${block.kind}">${sentences(block.text)}</p>\n`;
  }
}

export const toHtml = ({ title, subtitle, warning, answers, sections }: Page) =>
  toDocument(
    title,
    html`<header><h1>${title}</h1><p class="note">${subtitle}</p>${warning && html`<p class="warning">${warning}</p>`}
<nav>${answers.map(({ section, question, answer }) => html`<p><a href="#${section}">${question}</a><b>${answer}</b></p>`)}</nav></header>
<main>${sections.map(({ id, title, blocks }) => html`<section id="${id}"><h2>${title}</h2>\n${blocks.map(render)}</section>\n`)}</main>`,
  );
