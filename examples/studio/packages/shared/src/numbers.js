const decimal = new Intl.NumberFormat('en', { maximumFractionDigits: 2 });
const euros = new Intl.NumberFormat('en', { style: 'currency', currency: 'EUR' });

export const formatNumber = (value) => decimal.format(value);

export const formatMoney = (cents) => euros.format(cents / 100);

/** The number that someone typed, or null. */
export function parseNumber(text) {
  const digits = text.replace(/[^\d.-]/g, '');
  return digits && Number.isFinite(Number(digits)) ? Number(digits) : null;
}
