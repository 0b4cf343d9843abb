import '@alder/shared/base.css';
import './style.css';
import { startApp } from '@alder/shared/shell';
import { showOrder } from './order-page.js';
import { showOrders } from './orders-page.js';

startApp('Alder Portal', [
  { path: 'orders', label: 'Orders', show: (main, id) => (id ? showOrder(main, id) : showOrders(main)) },
]);
