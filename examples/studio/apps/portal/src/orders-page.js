import { api } from '@alder/shared/api';
import { h, row } from '@alder/shared/dom';
import { formatMoney } from '@alder/shared/numbers';
import { pageOf } from './paging.js';

const statuses = ['All', 'Open', 'Shipped', 'Delivered'];

const orderRow = ({ id, item, status, total }) =>
  row([h('a', { href: `/orders/${id}` }, `#${id}`), item, status, formatMoney(total)]);

export async function showOrders(main) {
  const orders = await api('orders');
  const state = { status: 'All', page: 1 };
  const filters = statuses.map((status) => h('button', { onclick: () => update({ status }) }, status));
  const previous = h('button', { onclick: () => update({ page: state.page - 1 }) }, 'Previous');
  const next = h('button', { onclick: () => update({ page: state.page + 1 }) }, 'Next');
  const position = h('span', { role: 'status' });
  const rows = h('tbody');

  function update(changes) {
    const { status, page } = Object.assign(state, changes);
    const matching = orders.filter((order) => status === 'All' || order.status === status);
    const { items, pages } = pageOf(matching, page);
    for (const filter of filters) filter.setAttribute('aria-pressed', filter.textContent === status);
    rows.replaceChildren(...(items.length > 0 ? items.map(orderRow) : [row(['No orders.'])]));
    position.textContent = `Page ${page}`;
    previous.disabled = page <= 1;
    next.disabled = page >= pages;
  }

  main.append(
    h('h1', {}, 'Your orders'),
    h('div', { class: 'buttons' }, ...filters),
    h('table', {}, h('thead', {}, row(['Order', 'Item', 'Status', 'Total'], 'th')), rows),
    h('div', { class: 'buttons' }, previous, position, next),
  );
  update();
}
