import { amountText, type Figure, figureText, valueText } from '../kpi/figure.ts';
import type { Kpis } from '../kpi/kpis.ts';
import { rangeText } from '../kpi/worth.ts';
import type { Findings } from './findings.ts';
import { verdictText } from './proposal.ts';

/** What code puts in place of `[[name]]`. */
export type References = Record<string, { means: string; text: string }>;

/** A figure that flatters on its own is never cited without the one that sets it straight. */
function citing(figure: Figure, { figures }: Kpis) {
  const [companion, words] =
    figure.formula === figures.mergeRateReviewed.formula
      ? [figures.mergeRateAll, 'of all opened']
      : [figure.formula === figures.rootCauseAccuracy.formula && figures.indeterminateShare, 'indeterminate'];
  const text = figureText(figure);
  return companion && figure.value !== null ? `${text.slice(0, -1)}; ${valueText(companion)} ${words})` : text;
}

export function referencesOf(findings: Findings): References {
  const { all, recent, lookBack, reviews, limitations } = findings;
  const references: References = {};
  const add = (name: string, means: string, text: string) => {
    references[name] = { means, text };
  };

  for (const [window, kpis, words] of [
    ['all', all, 'all time'],
    ['recent', recent, 'last cycle'],
  ] as const) {
    for (const [name, figure] of Object.entries({ ...kpis.figures, ...kpis.grades })) {
      add(`${window}.${name}`, `${figure.title}, ${words}`, citing(figure, kpis));
    }
    for (const [name, figure] of Object.entries(kpis.rejections.causes)) {
      add(
        `${window}.${name}`,
        `Share of rejections: ${figure.title}, ${words}`,
        `${figureText(figure)}, model-labelled`,
      );
    }
    for (const name of ['hoursSaved', 'netValue'] as const) {
      add(`${window}.${name}`, `${kpis[name].title}, on assumptions, ${words}`, rangeText(kpis[name]));
    }
  }
  for (const { phase, budgetMinutes, median, p90, timeouts } of lookBack.phases) {
    add(`${phase}.budget`, `${phase}, time budget`, amountText(budgetMinutes, 'minutes'));
    for (const [name, figure] of Object.entries({ median, p90, timeouts })) {
      add(`${phase}.${name}`, figure.title, figureText(figure));
    }
  }
  for (const { id, title, figure, severity, status } of limitations) {
    add(`${id}.figure`, `${title}: ${figure.title}`, citing(figure, lookBack));
    add(`${id}.status`, `${title}: its standing`, severity ? `${status}, of ${severity} severity` : status);
  }
  for (const review of reviews) {
    const { id, title } = review.proposal;
    add(id, `The id of the proposal "${title}"`, id);
    add(`${id}.verdict`, `What came of ${id}`, verdictText(review));
    for (const side of ['before', 'after'] as const) {
      const figure = review.evidence?.[side];
      if (figure) add(`${id}.${side}`, `${figure.title}, ${side} ${id}`, figureText(figure));
    }
  }
  return references;
}
