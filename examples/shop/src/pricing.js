const flatShipping = 500;

export const subtotalOf = (cart) => cart.lines.reduce((sum, line) => sum + line.price * line.quantity, 0);

export const discountOf = (cart) => Math.round((subtotalOf(cart) * (cart.coupon?.percent ?? 0)) / 100);

export const shippingOf = (cart) => (subtotalOf(cart) > 0 ? flatShipping : 0);

export function totalOf(cart) {
  return subtotalOf(cart) + shippingOf(cart);
}

export const formatPrice = (cents) => (cents / 100).toLocaleString('en-US', { style: 'currency', currency: 'USD' });
