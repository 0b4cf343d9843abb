import { api } from '@alder/shared/api';
import { formatDate } from '@alder/shared/dates';
import { h } from '@alder/shared/dom';
import { formatMoney } from '@alder/shared/numbers';
import { depositSection } from './deposit.js';

export async function showOrder(main, id) {
  const order = await api(`orders/${id}`);
  const facts = {
    Item: order.item,
    Status: order.status,
    Placed: formatDate(order.placed),
    Delivery: formatDate(order.delivery),
    Total: formatMoney(order.total),
  };
  main.append(
    h('h1', {}, `Order #${order.id}`),
    h('dl', {}, ...Object.entries(facts).flatMap(([name, value]) => [h('dt', {}, name), h('dd', {}, value)])),
  );
  if (order.status === 'Open') main.append(depositSection(order));
}
