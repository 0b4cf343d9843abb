import { count } from '../../lib/text.ts';
import { dollars, exactly } from '../../machines/ledger.ts';
import { phaseNames } from '../../machines/ticket/phases.ts';
import type { Figure } from '../kpi/figure.ts';
import { bootstrap, quantile, wilson } from '../stats/index.ts';
import { type Backtest, type BacktestTicket, countedIn, type GradedTicket, isProven } from './record.ts';

/** Each grade that is a yes or a no. Null leaves the ticket out of that rate. */
export const rates = {
  reproduced: { title: 'Reproduced', of: ({ grades }) => grades.reproduced },
  specPassesOnRealFix: {
    title: 'Our spec passes on the real fix',
    of: ({ grades }) => grades.specPassesOnRealFix.value,
  },
  proven: { title: 'Our fix was proven', of: isProven },
  realTestsPass: { title: "The real fix's tests pass on ours", of: ({ grades }) => grades.realTestsPass.value },
  sameFiles: { title: 'Both fixes change the same files', of: ({ grades }) => grades.sameFiles.value },
} satisfies Record<string, { title: string; of(ticket: GradedTicket): boolean | null }>;
export type RateName = keyof typeof rates;
export const rateNames = Object.keys(rates) as RateName[];

export const costOf = (tickets: BacktestTicket[]) => exactly(tickets.reduce((sum, { costUsd }) => sum + costUsd, 0));

function rate(name: RateName, tickets: GradedTicket[]): Figure {
  const answers = tickets.flatMap((ticket) => rates[name].of(ticket) ?? []);
  const [yes, of] = [answers.filter(Boolean).length, answers.length];
  const known = of > 0 ? { value: yes / of, interval: wilson(yes, of) } : { value: null, interval: null };
  return { title: rates[name].title, unit: 'rate', count: yes, of, ...known, formula: '' };
}

/** What was spent on the tickets that were lost counts too. */
function costPerProvenFix(tickets: GradedTicket[]): Figure {
  const perFix = (some: GradedTicket[]) => costOf(some) / some.filter(isProven).length;
  const value = tickets.some(isProven) ? perFix(tickets) : null;
  const interval = value !== null && tickets.length > 1 ? bootstrap(tickets, perFix) : null;
  return { title: 'Cost per proven fix', unit: 'usd', value, count: null, of: tickets.length, interval, formula: '' };
}

function medianMinutes(tickets: GradedTicket[]): Figure {
  const sorted = tickets.map(({ grades }) => grades.minutes).sort((a, b) => a - b);
  const title = 'Median time for a ticket';
  return { title, unit: 'minutes', ...quantile(sorted, 0.5), count: null, of: tickets.length, formula: '' };
}

/** The keys of the tickets with no proven fix, by their last phase. */
const lossesOf = (tickets: GradedTicket[]) =>
  phaseNames
    .map((phase) => ({
      phase,
      keys: tickets.filter(({ grades }) => grades.lostAt === phase).map(({ ticket }) => ticket.key),
    }))
    .filter(({ keys }) => keys.length > 0);

export function summarize(backtest: Backtest) {
  const { tickets } = backtest;
  const counted = countedIn(backtest);
  return {
    tickets: tickets.length,
    counted: counted.length,
    unrunnable: tickets.filter(({ grades }) => grades?.outcome === 'unrunnable').length,
    unfinished: tickets.filter(({ grades }) => !grades).length,
    reproduced: counted.filter(rates.reproduced.of).length,
    proven: counted.filter(isProven).length,
    costUsd: costOf(tickets),
    rates: Object.fromEntries(rateNames.map((name) => [name, rate(name, counted)])) as Record<RateName, Figure>,
    costPerProvenFix: costPerProvenFix(counted),
    medianMinutes: medianMinutes(counted),
    losses: lossesOf(counted),
  };
}

/** The answer to "how many, and at what cost?". */
export function headline(backtest: Backtest) {
  const { proven, counted, costUsd, unrunnable, unfinished } = summarize(backtest);
  return [
    `${proven} of ${count(counted, 'ticket')} got a proven fix, for ${dollars(costUsd)} in all.`,
    unrunnable > 0 && `${unrunnable} more could not run on the old commit.`,
    unfinished > 0 && `${unfinished} more ${unfinished === 1 ? 'is' : 'are'} not finished.`,
  ]
    .filter(Boolean)
    .join(' ');
}
