import { isPhase, type PhaseName, phaseNames } from '../../../machines/phases.ts';
import { html } from '../../report/markup.ts';

const starts: [title: string, first: PhaseName][] = [
  ['Understand', 'collect'],
  ['Reproduce', 'prepare'],
  ['Fix', 'analyze'],
  ['Prove', 'check'],
  ['Publish', 'commit'],
];

/** The phases in a few runs, since no screen has room for a column each. */
export const stages = starts.map(([title, first], index) => {
  const next = starts[index + 1]?.[1];
  return { title, phases: phaseNames.slice(phaseNames.indexOf(first), next && phaseNames.indexOf(next)) };
});

/** Bookkeeping shows with the phase that it leads to. */
export const placeOf = (state: string): PhaseName =>
  isPhase(state) ? state : state === 'reopen' ? 'analyze' : 'collect';

export const pips = (phases: PhaseName[], markOf: (phase: PhaseName) => string) =>
  html`<span class="pips" aria-hidden="true">${phases.map((phase) => html`<i class="${markOf(phase)}" title="${phase}"></i>`)}</span>`;
