import type { LiveRun } from '../../../events/live.ts';
import type { ProofRecord, Side } from '../../../proof/runs.ts';
import { html } from '../../report/markup.ts';
import { badge, duration, table } from './parts.ts';

const sides: Record<Side, string> = { base: 'On the base', candidate: 'With the fix', reverted: 'Fix taken away' };

/** Without the fix, failing is what a proof needs. */
const toneOfRun = (side: Side, outcome: string) =>
  outcome === (side === 'candidate' ? 'passed' : 'failed') ? (side === 'candidate' ? 'good' : 'plain') : 'bad';

export function runsTable(runs: Pick<LiveRun, 'side' | 'commit' | 'result'>[], withoutResult = 'running') {
  const rows = runs.map(({ side, commit, result }) => [
    html`${sides[side]} <code>${commit.slice(0, 7)}</code>`,
    result ? badge(result.outcome, toneOfRun(side, result.outcome)) : badge(withoutResult),
    result ? duration(result.durationMs) : '',
    result?.detail ?? '',
  ]);
  return html`${rows.length > 0 && table(['Run', 'Spec', 'Time', 'Detail'], rows, 'runs')}`;
}

export function proofRecord({ runs, browser, specSha256, inventsAnswers, invented }: ProofRecord) {
  return html`${runsTable(runs.map(({ side, commit, ...result }) => ({ side, commit, result })))}
<p class="note">${[browser, `spec ${specSha256.slice(0, 12)}`].filter(Boolean).join(' · ')}</p>
${inventsAnswers && html`<p class="note">The spec makes up its backend's answers, so it proves less: ${invented.join(', ')}</p>`}`;
}
