import { api } from '@alder/shared/api';
import { field, h, row } from '@alder/shared/dom';
import { formatMoney } from '@alder/shared/numbers';

export async function showCatalogue(main) {
  const status = h('p', { role: 'status' });
  const results = h('tbody');

  async function search(text) {
    status.textContent = 'Searching…';
    const products = await api(`catalogue?q=${encodeURIComponent(text)}`);
    status.textContent = products.length === 1 ? '1 product' : `${products.length} products`;
    results.replaceChildren(
      ...products.map(({ name, price, stock }) => row([name, formatMoney(price), stock || 'Sold out'])),
    );
  }

  main.append(
    h('h1', {}, 'Catalogue'),
    field('Search', h('input', { type: 'search', oninput: (event) => search(event.target.value) })),
    status,
    h('table', {}, h('thead', {}, row(['Product', 'Price', 'In stock'], 'th')), results),
  );
  await search('');
}
