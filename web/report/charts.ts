import {
  amountText,
  type Figure,
  figureText,
  intervalText,
  sampleText,
  valueText,
} from '../../projections/kpi/figure.ts';
import { html } from './markup.ts';

// Positions are percentages and there is no viewBox, so a chart fits any width while its text keeps its size.

export type Tone = 'good' | 'bad' | 'warn' | 'plain';

export interface Bar {
  label: string;
  figure: Figure;
  tone?: Tone;
  /** The value that fills the bar. A rate's is 1. */
  full?: number;
  /** In place of the count and interval. */
  detail?: string;
}

export interface Point {
  label: string;
  figure: Figure;
  /** It may still change. */
  provisional: boolean;
}

const percent = (share: number) => `${(Math.min(Math.max(share, 0), 1) * 100).toFixed(2)}%`;

export const detailOf = (figure: Figure) => [sampleText(figure), intervalText(figure)].filter(Boolean).join(' · ');

function bar({ label, figure, tone, full = 1, detail = detailOf(figure) }: Bar) {
  const [low, high] = [figure.interval?.low ?? 0, figure.interval?.high ?? 0].map((end) => percent(end / full));
  return html`<div class="bar">
<span>${label}</span><b>${valueText(figure)}</b>
<svg height="14" role="img" aria-label="${label}: ${figureText(figure)}"><rect class="track" width="100%" height="14" rx="3"/><rect class="fill ${tone}" width="${percent((figure.value ?? 0) / full)}" height="14" rx="3"/>${figure.interval && html`<line class="whisker" x1="${low}" x2="${high}" y1="7" y2="7"/>`}</svg>
<small>${detail} <code>${figure.formula}</code></small></div>`;
}

/** One bar for each figure, with its interval as a line. */
export const barChart = (title: string, bars: Bar[]) =>
  html`<figure class="bars">${title && html`<figcaption>${title}</figcaption>`}${bars.map(bar)}</figure>`;

/** The least of 1, 2, 4, 6, 8 and 10 times a power of ten that is at least `value`. */
function roundUp(value: number) {
  const power = 10 ** Math.floor(Math.log10(value));
  return ([1, 2, 4, 6, 8].find((step) => step * power >= value) ?? 10) * power;
}

/** A figure over time, from zero. A period with no data is a gap, and a provisional one is hollow. */
export function trendChart(title: string, points: Point[]) {
  const [
    {
      figure: { unit, formula },
    } = { figure: { unit: 'rate', formula: '' } as const },
  ] = points;
  const tops = points.map(({ figure }) => figure.interval?.high ?? figure.value ?? 0);
  const top = unit === 'rate' ? 1 : roundUp(Math.max(...tops) || 1);
  const x = (index: number) => percent((index + 0.5) / points.length);
  const y = (value: number) => percent(1 - value / top);

  const levels = [0, top / 2, top].map(
    (level) =>
      html`<line class="grid" x2="100%" y1="${y(level)}" y2="${y(level)}"/><text x="-8" y="${y(level)}" dy="4" text-anchor="end">${amountText(level, unit).replace('.0%', '%')}</text>`,
  );
  const lines = points.map(({ figure: { value, interval }, provisional }, index) => {
    const before = points[index - 1]?.figure.value ?? null;
    return [
      interval &&
        html`<line class="spread" x1="${x(index)}" x2="${x(index)}" y1="${y(interval.low)}" y2="${y(interval.high)}"/>`,
      value !== null &&
        before !== null &&
        html`<line class="path ${provisional && 'provisional'}" x1="${x(index - 1)}" x2="${x(index)}" y1="${y(before)}" y2="${y(value)}"/>`,
    ];
  });
  const dots = points.map(
    ({ label, figure, provisional }, index) =>
      figure.value !== null &&
      html`<circle class="${provisional && 'provisional'}" cx="${x(index)}" cy="${y(figure.value)}" r="4"><title>${label}: ${figureText(figure)}</title></circle>`,
  );
  const every = Math.ceil(points.length / 4);
  const dates = points.map(
    ({ label }, index) =>
      (points.length - 1 - index) % every === 0 &&
      html`<text x="${x(index)}" y="100%" dy="20" text-anchor="middle">${label}</text>`,
  );
  const summary = points.map(({ label, figure }) => `${label}: ${valueText(figure)}`).join(', ');
  return html`<figure class="trend"><figcaption>${title} <code>${formula}</code></figcaption>
<div><svg height="130" role="img" aria-label="${title}. ${summary}">${levels}${lines}${dots}${dates}</svg></div></figure>`;
}

/** It uses the colours `--ink`, `--muted`, `--line`, `--paper`, `--accent`, `--good`, `--bad` and `--warn`. */
export const chartStyle = `
figure { margin: 28px 0; container-type: inline-size; break-inside: avoid }
figcaption { font-weight: 600; margin-bottom: 8px }
figure svg { display: block; width: 100%; overflow: visible }
figure text { fill: var(--muted); font-size: 12px }
.bar { display: grid; grid-template-columns: 1fr auto; gap: 2px 14px; align-items: center; padding: 6px 0; font-size: 14px }
.bar b { text-align: right; white-space: nowrap }
.bar svg, .bar small { grid-column: 1 / -1 }
.bar small { display: flex; justify-content: space-between; align-items: baseline; gap: 8px }
@container (min-width: 780px) {
  .bar { grid-template-columns: 240px 66px 1fr 290px; padding: 4px 0 }
  .bar svg, .bar small { grid-column: auto }
}
.track { fill: var(--line); opacity: .55 }
.fill { fill: var(--accent); opacity: .8 }
.fill.good { fill: var(--good) } .fill.bad { fill: var(--bad) } .fill.warn { fill: var(--warn) } .fill.plain { fill: var(--muted); opacity: .5 }
.whisker { stroke: var(--ink); stroke-width: 2 }
.trend > div { padding: 8px 12px 26px 54px }
.grid { stroke: var(--line) }
.spread { stroke: var(--accent); stroke-width: 8; opacity: .2 }
.path { stroke: var(--accent); stroke-width: 2 }
.path.provisional { stroke-dasharray: 3 4 }
.trend circle { fill: var(--accent); stroke: var(--accent); stroke-width: 2 }
.trend circle.provisional { fill: var(--paper) }
`;
