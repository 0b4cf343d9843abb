import type { Assumptions } from './assumptions.ts';
import { amountText, type Figure, noData, type Unit } from './figure.ts';
import type { Measuring } from './measure.ts';
import { formula, formulaHash } from './sql.ts';

/** Three scenarios, which differ in their assumptions. They are not a statistical interval. */
export interface Range {
  title: string;
  unit: Unit;
  scenarios: { low: number; mid: number; high: number } | null;
  formula: string;
}

export interface Worth {
  hoursSaved: Range;
  /** The hours at their price, less what the models cost. No data where the cost is unknown. */
  netValue: Range;
  assumptions: Assumptions;
}

const between = ([low, high]: [number, number], share: number) => low + (high - low) * share;

export async function measureWorth(
  { totals }: Measuring,
  assumptions: Assumptions,
  { ticketCost, auditCost }: Record<'ticketCost' | 'auditCost', Figure>,
): Promise<Worth> {
  const cost = (ticketCost.value ?? 0) + (auditCost.value ?? 0);
  async function scenario(hope: number) {
    const { sum, of } = await totals('hoursSaved', {
      fixHours: between(assumptions.fixHours, hope),
      reviewHours: between(assumptions.reviewHours, 1 - hope),
      editedCredit: assumptions.editedCredit,
    });
    // Where hours are lost, the dearer hour is the worse case.
    return { hours: sum, usd: sum * between(assumptions.hourlyUsd, sum < 0 ? 1 - hope : hope) - cost, of };
  }
  const [low, mid, high] = [await scenario(0), await scenario(0.5), await scenario(1)];
  const range = (title: string, unit: 'hours' | 'usd', isKnown: boolean, method: unknown): Range => ({
    title,
    unit,
    scenarios: isKnown ? { low: low[unit], mid: mid[unit], high: high[unit] } : null,
    formula: formulaHash(formula('hoursSaved'), [assumptions, method]),
  });
  const costs = [ticketCost.formula, auditCost.formula];
  return {
    hoursSaved: range('Hours saved', 'hours', mid.of > 0, 'sum'),
    netValue: range('Value after model cost', 'usd', mid.of > 0 && ticketCost.value !== null, costs),
    assumptions,
  };
}

export const spanText = ({ scenarios, unit }: Range) =>
  scenarios ? `${amountText(scenarios.low, unit)} to ${amountText(scenarios.high, unit)}` : noData;

export const rangeText = (range: Range) =>
  range.scenarios ? `${spanText(range)} (middle ${amountText(range.scenarios.mid, range.unit)})` : noData;
