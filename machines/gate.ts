import type { HoldKey } from '../events/resources.ts';
import type { BreakerContext } from './breaker.ts';
import { isModelPhase, isPhase, phaseNames } from './phases.ts';

/** Where a ticket stands, as far as the gate cares. */
export interface Position {
  state: string;
  app: string | null;
  environment: string | null;
}

export interface Blocker {
  key: HoldKey | 'breaker' | 'pause';
  reason: string;
  /** Null where only a person can lift it. */
  until: number | null;
}

export const appHold = ({ app, environment }: Omit<Position, 'state'>): HoldKey =>
  environment ? `app:${app}/${environment}` : `app:${app}`;

export const isAppHold = (key: string) => key.startsWith('app:');

const needsApp = (state: string) =>
  isPhase(state) &&
  phaseNames.indexOf(state) >= phaseNames.indexOf('prepare') &&
  phaseNames.indexOf(state) <= phaseNames.indexOf('commit');

/** The holds that keep a step from starting. A new ticket needs everything, so that it is not begun only to wait. */
export function holdsOn(position: Position): HoldKey[] {
  const { state } = position;
  const keys: HoldKey[] = ['store', 'tracker', 'forge'];
  if (state === 'collect' || isModelPhase(state)) keys.push('agent', 'budget');
  if (state === 'collect') keys.push('disk');
  if (state === 'collect' || state === 'commit' || state === 'publish') keys.push('reviews');
  if (needsApp(state)) keys.push(appHold(position));
  return keys;
}

/** What stops every step of every ticket, or null. */
export function haltOf({ reason, paused, owed }: BreakerContext): Blocker | null {
  if (reason !== null) return { key: 'breaker', reason: `The breaker is open. ${reason}`, until: null };
  if (paused) return { key: 'pause', reason: 'Work is paused.', until: null };
  if (Object.keys(owed).length > 0) return { key: 'breaker', reason: 'The breaker is being reset.', until: 0 };
  return null;
}

/** Why this step may not start now, or null. */
export function blockerOf(breaker: BreakerContext, position: Position, now: number): Blocker | null {
  const halt = haltOf(breaker);
  if (halt) return halt;
  for (const key of holdsOn(position)) {
    const hold = breaker.holds[key];
    if (hold && hold.until > now) return { key, reason: hold.reason, until: hold.until };
  }
  return null;
}
