import type { Phase } from './kit.ts';

export const keyframes: Phase = async () => {
  throw new Error('Recordings cannot be read yet.');
};
