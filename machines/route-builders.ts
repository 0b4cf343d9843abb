import { assign, setup } from 'xstate';
import type { IssueEvent } from '../events/issue.ts';
import type { IssueContext } from './issue-context.ts';
import { type Guard, type Moment, resultOf } from './issue-guards.ts';
import type { Update } from './issue-updates.ts';

export const issueSetup = setup({ types: { context: {} as IssueContext, events: {} as Moment['event'] } });

/** One XState transition, in a form that is easy to share between states and to narrow. The first that fits is taken. */
export interface Route {
  guards?: Guard[];
  to?: string;
  updates?: Update[];
  /** Its label in the generated diagram. */
  label?: string;
}
export type Routes = Partial<Record<IssueEvent['type'], Route[]>>;

export const when = (guard: Guard, ...routes: Route[]): Route[] =>
  routes.map((route) => ({ ...route, guards: [guard, ...(route.guards ?? [])] }));

export const doing = (update: Update, ...routes: Route[]): Route[] =>
  routes.map((route) => ({ ...route, updates: [update, ...(route.updates ?? [])] }));

export const given = (verdicts: string[], ...routes: Route[]): Route[] =>
  when((moment) => verdicts.includes(resultOf(moment).verdict ?? ''), ...routes).map((route) => ({
    ...route,
    label: verdicts.join(', '),
  }));

const applying = (updates: Update[]) =>
  assign<IssueContext, Moment['event'], undefined, Moment['event'], never>(({ context, event }) => {
    const next = { ...context };
    for (const update of updates) Object.assign(next, update({ context: next, event }));
    return next;
  });

// Every route re-enters its target, so that coming back to the same phase is a new step.
const transitionOf = ({ guards = [], to, updates = [], label }: Route) => ({
  guard: (moment: Moment) => guards.every((guard) => guard(moment)),
  target: to,
  reenter: true,
  actions: applying(updates),
  description: label,
});

export const state = (entry: Update[], routes: Routes, skip: Route[] = []) => ({
  entry: applying(entry),
  always: skip.map(transitionOf),
  on: Object.fromEntries(Object.entries(routes).map(([type, list]) => [type, list.map(transitionOf)])),
});
