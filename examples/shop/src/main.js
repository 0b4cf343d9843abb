import { findCoupon, products } from './catalog.js';
import { discountOf, formatPrice, shippingOf, subtotalOf, totalOf } from './pricing.js';

const quantities = [1, 2, 1];
const cart = { lines: products.map((product, index) => ({ ...product, quantity: quantities[index] })), coupon: null };

const byId = (id) => document.getElementById(id);

function showSummary() {
  byId('subtotal').value = formatPrice(subtotalOf(cart));
  byId('discount').value = formatPrice(-discountOf(cart));
  byId('discount-row').hidden = !cart.coupon;
  byId('shipping').value = formatPrice(shippingOf(cart));
  byId('total').value = formatPrice(totalOf(cart));
}

function lineItem(line) {
  const item = byId('line').content.firstElementChild.cloneNode(true);
  item.querySelector('img').src = line.image;
  item.querySelector('strong').textContent = line.name;
  item.querySelector('small').textContent = line.detail;
  const showPrice = () => {
    item.querySelector('.price').textContent = formatPrice(line.price * line.quantity);
  };

  const quantity = item.querySelector('input');
  quantity.ariaLabel = `Quantity of ${line.name}`;
  quantity.value = line.quantity;
  quantity.addEventListener('input', () => {
    if (!quantity.validity.valid) return;
    line.quantity = Number(quantity.value);
    showPrice();
    showSummary();
  });
  showPrice();
  return item;
}

byId('coupon-form').addEventListener('submit', (event) => {
  event.preventDefault();
  cart.coupon = findCoupon(byId('coupon').value);
  byId('coupon-note').textContent = cart.coupon
    ? `${cart.coupon.code} applied: ${cart.coupon.percent}% off`
    : 'We do not know that code.';
  showSummary();
});

byId('lines').append(...cart.lines.map(lineItem));
showSummary();
