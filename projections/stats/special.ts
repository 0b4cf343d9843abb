import { createRequire } from 'node:module';

interface Cephes {
  incbi(a: number, b: number, p: number): number;
  ndtri(p: number): number;
}

// Its CommonJS build is ready at once, where the module has to be awaited.
export const { incbi: betaQuantile, ndtri: normalQuantile }: Cephes = createRequire(import.meta.url)('cephes');
