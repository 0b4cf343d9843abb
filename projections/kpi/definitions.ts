import type { Unit } from './figure.ts';

export interface Definition {
  title: string;
  unit: Unit;
  method: 'count' | 'sum' | 'wilson' | 'median' | 'p90' | 'ratio';
  /** Its formula in `formulas.sql`, if that has another name. */
  source?: string;
}

const rate = (title: string): Definition => ({ title, unit: 'rate', method: 'wilson' });

/** Every figure, under the heading that it is shown with. */
export const figureGroups = {
  Tickets: {
    intake: { title: 'Tickets taken in', unit: 'count', method: 'count' },
    pullRequestRate: rate('Proven pull request'),
    personConfirmedRate: rate('Draft that a person confirmed'),
    filteredRate: rate('Filtered out'),
    unfixedRate: rate('Left unfixed'),
    failedRate: rate('Failed'),
    cancelledRate: rate('Cancelled'),
    unfinishedRate: rate('Running or waiting'),
    timeToPullRequestMedian: {
      title: 'Time to pull request, median',
      unit: 'minutes',
      method: 'median',
      source: 'minutesToPullRequest',
    },
    timeToPullRequestP90: {
      title: 'Time to pull request, p90',
      unit: 'minutes',
      method: 'p90',
      source: 'minutesToPullRequest',
    },
    timeoutRate: rate('Tickets with a timeout'),
  },
  'Pull requests': {
    mergeRateReviewed: rate('Merged, of those reviewed'),
    mergeRateAll: rate('Merged, of all opened'),
    cleanMergeRate: rate('Merged without edits'),
    revertRate: rate('Reverted after merging'),
    reopenRate: rate('Ticket reopened after merging'),
    rootCauseAccuracy: rate('Root-cause accuracy, where graded'),
    indeterminateShare: rate('Root cause indeterminate'),
  },
  'Short and long way': {
    shortWayRate: rate('Took the short way'),
    shortWayFirstRoundRate: rate('Short way: first fix published'),
    longWayFirstRoundRate: rate('Long way: first fix published'),
    shortWayMergeRate: rate('Short way: merged, of reviewed'),
    longWayMergeRate: rate('Long way: merged, of reviewed'),
    shortWayCost: { title: 'Short way: cost per ticket', unit: 'usd', method: 'ratio' },
    longWayCost: { title: 'Long way: cost per ticket', unit: 'usd', method: 'ratio' },
  },
  Cost: {
    ticketCost: { title: 'Model cost of tickets', unit: 'usd', method: 'sum', source: 'costPerTicket' },
    auditCost: { title: 'Model cost of audits', unit: 'usd', method: 'sum' },
    costPerTicket: { title: 'Cost per ticket', unit: 'usd', method: 'ratio' },
    costPerMergedFix: { title: 'Cost per merged fix', unit: 'usd', method: 'ratio' },
  },
} satisfies Record<string, Record<string, Definition>>;

type NamesIn<Group> = Group extends unknown ? keyof Group : never;
export type FigureName = NamesIn<(typeof figureGroups)[keyof typeof figureGroups]>;

export const definitions: Record<FigureName, Definition> = Object.assign({}, ...Object.values(figureGroups));
export const figureNames = Object.keys(definitions) as FigureName[];
