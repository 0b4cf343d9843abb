import { assumptionsText } from '../projections/kpi/assumptions.ts';
import { type FigureName, figureGroups } from '../projections/kpi/definitions.ts';
import { amountText, type Figure, intervalText, sampleText, valueText } from '../projections/kpi/figure.ts';
import type { Kpis } from '../projections/kpi/kpis.ts';
import { type Range, spanText } from '../projections/kpi/worth.ts';
import { painter, printable } from './terminal.ts';

const paint = painter(process.stdout);

type Group = [heading: string, rows: string[][]];

/** Groups of rows in shared columns, the last of which is a formula's hash. */
function tabulate(groups: Group[], head: string[]) {
  const all = [
    head,
    ...groups.flatMap(([heading, rows]) => [[heading], ...rows.map(([first, ...rest]) => [`  ${first}`, ...rest])]),
  ];
  const widths = head.map((_, column) => Math.max(...all.map((row) => row[column]?.length ?? 0)));
  const pad = (row: string[]) => row.map((cell, column) => cell.padEnd(widths[column] ?? 0));
  return groups.map(([heading, rows], index) => {
    const lines = rows.map(([first, ...rest]) => {
      const cells = pad([`  ${first}`, ...rest]);
      return `${cells.slice(0, -1).join('  ')}  ${paint('dim', cells.at(-1) ?? '')}`;
    });
    return [
      paint(
        'bold',
        pad([heading, ...(index === 0 ? head.slice(1) : [])])
          .join('  ')
          .trimEnd(),
      ),
      ...lines,
    ].join('\n');
  });
}

const rowOf = (figure: Figure) => [
  figure.title,
  valueText(figure),
  sampleText(figure),
  intervalText(figure),
  figure.formula,
];

const rangeRow = (range: Range) => [
  `${range.title}, assumed`,
  amountText(range.scenarios?.mid ?? null, range.unit),
  '',
  range.scenarios ? `${spanText(range)} *` : '',
  range.formula,
];

export function describeKpis({ selection, figures, grades, rejections, phases, ...worth }: Kpis) {
  const { from, to, app } = selection;
  const bounds = [app && `for ${printable(app)}`, from && `from ${from}`, to && `before ${to}`].filter(Boolean);
  const groups: Group[] = [
    ...Object.entries(figureGroups).map(
      ([heading, group]): Group => [heading, Object.keys(group).map((name) => rowOf(figures[name as FigureName]))],
    ),
    ['Value', [rangeRow(worth.hoursSaved), rangeRow(worth.netValue)]],
    ['Root-cause grades', Object.values(grades).map(rowOf)],
    ['Rejections, model-labelled', Object.values(rejections.causes).map(rowOf)],
  ];
  const phaseRows = phases.map(({ phase, budgetMinutes, median, p90, timeouts }) => [
    ...[phase, valueText(median), valueText(p90), `${budgetMinutes} min`],
    ...[`${valueText(timeouts)}, ${sampleText(timeouts)}`, intervalText(timeouts), p90.formula],
  ]);
  const phaseHead = ['', 'median', 'p90', 'budget', 'timed out', '95% interval', 'formula'];
  return [
    bounds.length > 0 ? `Tickets taken in ${bounds.join(', ')}` : 'All tickets',
    ...tabulate(groups, ['', 'value', 'sample', '95% interval', 'formula']),
    ...(phases.length > 0 ? tabulate([['Phases', phaseRows]], phaseHead) : []),
    `* A range of scenarios. ${assumptionsText(worth.assumptions)}`,
  ].join('\n\n');
}
