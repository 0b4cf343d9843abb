/** How a run's `pageFault` begins, where its kind matters. */
export const pageFaults = { uncompiled: 'the dev server could not compile it' };
