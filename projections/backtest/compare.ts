import { count } from '../../lib/text.ts';
import { dollars } from '../../machines/ledger.ts';
import { bootstrap } from '../stats/index.ts';
import { tail } from '../stats/intervals.ts';
import { mcNemarExact } from '../stats/paired.ts';
import { type Backtest, countedIn, type FixedTicket, type GradedTicket } from './record.ts';
import { type RateName, rateNames, rates } from './summary.ts';

type Pair = [before: GradedTicket, after: GradedTicket];

export const isSameTicket = (one: FixedTicket, other: FixedTicket) =>
  one.ticket.key === other.ticket.key && one.base === other.base && one.fix === other.fix;

function compareRate(name: RateName, all: Pair[]) {
  const { title, of } = rates[name];
  const pairs = all.filter((pair) => pair.every((ticket) => of(ticket) !== null));
  const keysWhere = (was: boolean, is: boolean) =>
    pairs.filter(([before, after]) => of(before) === was && of(after) === is).map(([{ ticket }]) => ticket.key);
  const [both, gained, lost] = [keysWhere(true, true).length, keysWhere(false, true), keysWhere(true, false)];
  const [before, after] = [both + lost.length, both + gained.length];
  return { title, of: pairs.length, before, after, gained, lost, p: mcNemarExact(gained.length, lost.length) };
}

function compareMeans(pairs: Pair[], amountOf: (ticket: GradedTicket) => number) {
  const mean = (some: Pair[], side: 0 | 1) => some.reduce((sum, pair) => sum + amountOf(pair[side]), 0) / some.length;
  const difference = pairs.length > 1 ? bootstrap(pairs, (some) => mean(some, 1) - mean(some, 0)) : null;
  return { before: mean(pairs, 0), after: mean(pairs, 1), difference };
}

/** Ticket by ticket, over those that both have counted. Null if there are none. */
export function compare(before: Backtest, after: Backtest) {
  const earlier = countedIn(before);
  const pairs = countedIn(after).flatMap((ticket): Pair[] => {
    const twin = earlier.find((other) => isSameTicket(other, ticket));
    return twin ? [[twin, ticket]] : [];
  });
  if (pairs.length === 0) return null;
  const compared = rateNames.map((name) => [name, compareRate(name, pairs)]);
  return {
    before: before.id,
    after: after.id,
    pairs: pairs.length,
    changed: Object.keys({ ...before.setup, ...after.setup })
      .map((name) => ({ name, before: before.setup[name] ?? null, after: after.setup[name] ?? null }))
      .filter((setting) => setting.before !== setting.after),
    rates: Object.fromEntries(compared) as Record<RateName, ReturnType<typeof compareRate>>,
    costUsd: compareMeans(pairs, ({ costUsd }) => costUsd),
    minutes: compareMeans(pairs, ({ grades }) => grades.minutes),
  };
}

export type Comparison = NonNullable<ReturnType<typeof compare>>;

export const pText = (p: number) => (p < 0.001 ? 'p < 0.001' : `p = ${Number(p.toPrecision(2))}`);

export function describeComparison({ before, after, pairs, changed, rates: { proven }, costUsd }: Comparison) {
  const { gained, lost, p } = proven;
  const verdict = p >= 2 * tail ? 'could be chance' : gained.length > lost.length ? 'is better' : 'is worse';
  return [
    `On the same ${count(pairs, 'ticket')}, backtest ${after} proved ${proven.after} and backtest ${before} proved ${proven.before}.`,
    gained.length + lost.length > 0 &&
      `With ${gained.length} gained and ${lost.length} lost, that ${verdict} (${pText(p)}).`,
    `The mean cost of a ticket went from ${dollars(costUsd.before)} to ${dollars(costUsd.after)}.`,
    changed.length > 0
      ? `They differ in: ${changed.map(({ name }) => name).join(', ')}.`
      : 'They have the same release, agents and prompts.',
  ]
    .filter(Boolean)
    .join(' ');
}
