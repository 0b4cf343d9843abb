import type { LiveStep } from '../../../events/live.ts';
import { dollars } from '../../../machines/ledger.ts';
import { html } from '../../report/markup.ts';
import { dashboardLimits } from '../limits.ts';
import { links } from '../links.ts';
import { startOf, type TicketView } from '../ticket-view.ts';
import { textOf } from './files.ts';
import { section } from './parts.ts';
import { runsTable } from './runs.ts';
import { latestTurns, transcript } from './transcript.ts';

/** On a ticket's page: the newest of what its running phase has done. */
export function runningNow(view: TicketView, { costUsd, transcript: printed, runs = [] }: LiveStep) {
  const { id, state, step } = view.row;
  const more = html`${costUsd ? html`<span>${dollars(costUsd)} so far</span>` : null}<a href="${links.step(id, startOf(view, step))}">Watch all of it</a>`;
  const content = html`${printed && latestTurns(printed)}${runsTable(runs.slice(-dashboardLimits.latestRunsMax))}`;
  return section('live', `Running now: ${state}`, content, more);
}

/** On a run's own page: all that it has shown, but for what it has also left as a file. */
export function liveSections({ prompt, transcript: printed, isCut, runs }: LiveStep, files: string[], isOver: boolean) {
  const cut = isCut && html`<p class="note">This is only its end. A run that finishes keeps all of it.</p>`;
  return [
    runs &&
      !files.includes('result.json') &&
      section('live-runs', 'Runs', runsTable(runs, { withoutResult: isOver ? 'unfinished' : 'running' })),
    prompt &&
      !files.includes('prompt.md') &&
      section('live-prompt', 'Prompt', textOf('prompt.md', Buffer.from(prompt))),
    prompt &&
      !files.includes('transcript.jsonl') &&
      section('live-transcript', 'Transcript', html`${cut}${transcript(printed ?? '')}`),
  ].filter(Boolean);
}
