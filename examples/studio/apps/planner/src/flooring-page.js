import { field, h } from '@alder/shared/dom';
import { formatMoney, formatNumber, parseNumber } from '@alder/shared/numbers';
import { estimate, offcutPercent, pack } from './flooring.js';

export async function showFlooring(main) {
  const sides = [0, 1].map(() => h('input', { inputmode: 'decimal', oninput: update }));
  const result = h('p', { role: 'status', class: 'estimate' });

  function update() {
    const [length, width] = sides.map(({ value }) => parseNumber(value));
    if (!(length > 0 && width > 0)) {
      result.textContent = 'Enter the length and the width.';
      return;
    }
    const { area, packs, price } = estimate(length, width);
    result.textContent = `${formatNumber(area)} m²: ${packs} ${packs === 1 ? 'pack' : 'packs'}, ${formatMoney(price)}`;
  }

  main.append(
    h('h1', {}, 'Flooring'),
    h('p', {}, `Oak boards, ${formatMoney(pack.price)} for a pack of ${pack.area} m².`),
    field('Length (m)', sides[0]),
    field('Width (m)', sides[1]),
    result,
    h(
      'details',
      {},
      h('summary', {}, 'Terms'),
      `Estimates allow ${offcutPercent}% for offcuts, and do not include fitting. Unopened packs can be returned.`,
    ),
  );
  update();
}
