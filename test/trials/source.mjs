import { runnerImport } from 'vite';
import { here } from './cases.mjs';

/** Node 20 cannot import TypeScript by itself. */
export const source = (await runnerImport(here('product.ts'), { root: here('..', '..') })).module;
