import { field, h } from '@alder/shared/dom';
import { formatMoney, formatNumber, parseNumber } from '@alder/shared/numbers';

export function depositSection({ total }) {
  const amount = h('input', { inputmode: 'decimal', value: formatNumber(total / 2 / 100), oninput: update });
  const balance = h('p', { role: 'status' });

  function update() {
    const cents = Math.round((parseNumber(amount.value) ?? 0) * 100);
    balance.textContent =
      cents > 0 && cents <= total
        ? `Left to pay on delivery: ${formatMoney(total - cents)}`
        : `Enter an amount of up to ${formatMoney(total)}.`;
  }

  update();
  return h('section', {}, h('h2', {}, 'Plan your payments'), field('Deposit (€)', amount), balance);
}
