export const pack = { area: 2, price: 6400 };

/** Boards are cut to fit along the walls, and the fitters cannot use the ends. */
export const offcutPercent = 10;

export function estimate(length, width) {
  const area = Math.round(length * width * 100) / 100;
  const packs = Math.ceil((area * (100 + offcutPercent)) / 100 / pack.area);
  return { area, packs, price: packs * pack.price };
}
