import type { Interval } from '../stats/index.ts';

export type Unit = 'count' | 'rate' | 'minutes' | 'usd' | 'hours';

export interface Figure {
  title: string;
  unit: Unit;
  /** Null means no data, which is not zero. A rate is from 0 to 1. */
  value: number | null;
  /** A rate's numerator. */
  count: number | null;
  /** How many observations it rests on: a rate's denominator. */
  of: number;
  /** 95%. Null for a total, and where the sample is too small to give one. */
  interval: Interval | null;
  /** Figures with different hashes were not computed alike. */
  formula: string;
}

export const noData = 'no data';

const digits = (value: number, most: number, least = 0) =>
  value.toLocaleString('en-US', { maximumFractionDigits: most, minimumFractionDigits: least, signDisplay: 'negative' });

function durationText(minutes: number) {
  if (minutes < 1) return `${digits(minutes * 60, minutes < 1 / 60 ? 2 : 1)} s`;
  return minutes < 120 ? `${digits(minutes, 1)} min` : `${digits(minutes / 60, 1)} h`;
}

const formats: Record<Unit, (value: number) => string> = {
  count: (value) => digits(value, 1),
  rate: (value) => `${digits(value * 100, 1, 1)}%`,
  minutes: durationText,
  usd: (value) => (Math.abs(value) < 1000 ? `$${digits(value, 2, 2)}` : `$${digits(value, 0)}`).replace('$-', '-$'),
  hours: (value) => `${digits(value, 1)} h`,
};

export const amountText = (value: number | null, unit: Unit) => (value === null ? noData : formats[unit](value));

export const valueText = ({ value, unit }: Figure) => amountText(value, unit);

export function sampleText({ value, count, of, unit }: Figure) {
  if (value === null || unit === 'count') return '';
  return count === null ? `n = ${digits(of, 0)}` : `${digits(count, 1)} of ${digits(of, 0)}`;
}

export const intervalText = ({ interval, unit }: Figure) =>
  interval ? `${amountText(interval.low, unit)} to ${amountText(interval.high, unit)}` : '';

/** Such as `25.0% (1 of 4; 95% interval 4.6% to 69.9%)`. */
export function figureText(figure: Figure) {
  const details = [sampleText(figure), figure.interval && `95% interval ${intervalText(figure)}`].filter(Boolean);
  return details.length > 0 ? `${valueText(figure)} (${details.join('; ')})` : valueText(figure);
}

export const dateText = (at: number) => new Date(at).toISOString().slice(0, 10);
