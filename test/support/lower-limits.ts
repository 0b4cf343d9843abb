import { onTestFinished } from 'vitest';
import { limits } from '../../events/limits.ts';

/** Changes limits until the end of the test. */
export function lowerLimits(lowered: Partial<typeof limits>) {
  const usual = { ...limits };
  Object.assign(limits, lowered);
  onTestFinished(() => void Object.assign(limits, usual));
}
