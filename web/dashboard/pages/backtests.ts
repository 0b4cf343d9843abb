import type { Backtest } from '../../../projections/backtest/record.ts';
import { headline } from '../../../projections/backtest/summary.ts';
import { html } from '../../report/markup.ts';
import type { Page } from './layout.ts';
import { reportList } from './reports.ts';

export function backtestsPage(backtests: Backtest[]): Page {
  const reports = backtests.map((backtest) => ({
    href: `backtests/${backtest.id}`,
    title: `Backtest ${backtest.id}`,
    status: backtest.finishedAt === null ? 'unfinished' : 'finished',
    remark: headline(backtest),
    at: backtest.startedAt,
  }));
  const none = 'There is no backtest yet. `issue-fixer backtest` tries it on bugs that your team has already fixed.';
  return {
    title: 'Backtests',
    place: 'Backtests',
    content: html`<div class="narrow"><header class="heading"><h1>Backtests</h1></header>${reportList(reports, none)}</div>`,
  };
}
