export const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1];

export async function timed<T>(work: () => T | Promise<T>) {
  const start = performance.now();
  return { value: await work(), seconds: (performance.now() - start) / 1000 };
}

export const secondsOf = async (work: () => unknown) => (await timed(work)).seconds;
