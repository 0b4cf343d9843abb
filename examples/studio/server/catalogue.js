import { setTimeout as sleep } from 'node:timers/promises';

const products = [
  ['Arc floor lamp', 18900, 4],
  ['Ash dining table', 94000, 2],
  ['Brass wall light', 7600, 12],
  ['Cable tray', 2400, 30],
  ['Club armchair', 72000, 0],
  ['Coffee table', 31000, 6],
  ['Flax curtains', 12800, 9],
  ['Glass side table', 16500, 3],
  ['Lacquered sideboard', 118000, 1],
  ['Ladder shelf', 21000, 7],
  ['Linen sofa', 164000, 2],
  ['Maple stool', 8900, 15],
  ['Oak desk', 56000, 5],
  ['Paper table lamp', 5900, 21],
  ['Slatted bench', 27500, 0],
  ['Velvet pillow', 3200, 40],
  ['Walnut bed', 139000, 3],
  ['Wool rug', 42000, 8],
].map(([name, price, stock]) => ({ name, price, stock }));

/** Stands in for the warehouse's system. */
async function stockOf(product) {
  await sleep(60);
  return product.stock;
}

export async function searchCatalogue(text) {
  const wanted = text.trim().toLowerCase();
  const found = [];
  for (const product of products.filter(({ name }) => name.toLowerCase().includes(wanted))) {
    found.push({ name: product.name, price: product.price, stock: await stockOf(product) });
  }
  return found;
}
