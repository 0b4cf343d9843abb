export const products = [
  { name: 'Rubber plant', detail: '60 cm, likes bright shade', image: '/plant.svg', price: 3400 },
  { name: 'Terracotta pot', detail: '14 cm, with saucer', image: '/pot.svg', price: 1200 },
  { name: 'Bunny-ear cactus', detail: '12 cm, hard to kill', image: '/cactus.svg', price: 1000 },
];

const coupons = [{ code: 'SPRING20', percent: 20 }];

export const findCoupon = (text) => coupons.find(({ code }) => code === text.trim().toUpperCase()) ?? null;
