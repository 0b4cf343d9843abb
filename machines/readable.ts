import { type Draft, formatVersion } from '../events/entry.ts';
import { type Machines, machines } from './machines.ts';

/** Why this release cannot go on from an entry, or null. The shapes of earlier formats would be upcast here. */
export function whyUnreadable({ v, actor, state }: Draft) {
  const remedy = 'Upgrade issue-fixer to go on with it.';
  if (v > formatVersion)
    return `Its last event has format ${v}, and this release reads up to ${formatVersion}. ${remedy}`;
  const known = Object.hasOwn(machines, actor) && Object.hasOwn(machines[actor as keyof Machines].states, state);
  return known ? null : `Its last event left it in the state "${state}", which this release does not have. ${remedy}`;
}
