const pageSize = 5;

/** Pages count from 1. */
export const pageOf = (items, page) => ({
  items: items.slice((page - 1) * pageSize, page * pageSize),
  pages: Math.max(1, Math.ceil(items.length / pageSize)),
});
