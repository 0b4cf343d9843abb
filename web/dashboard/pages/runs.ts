import { describeCounting } from '../../../actors/ticket/writing/proof-parts.ts';
import type { LiveRun } from '../../../events/live.ts';
import { count } from '../../../lib/text.ts';
import { withoutCallLog } from '../../../proof/in-words.ts';
import type { ProofRecord, RunRow, Side } from '../../../proof/runs.ts';
import { html } from '../../report/markup.ts';
import { banner } from './layout.ts';
import { badge, code, duration, facts, folded, table } from './parts.ts';

const sides: Record<Side, string> = { base: 'On the base', candidate: 'With the fix', reverted: 'Fix taken away' };

/** Without the fix, failing is what a proof needs. A bug that comes and goes may pass there too. */
function toneOfRun(side: Side, outcome: string, intermittent: boolean) {
  if (side === 'candidate') return outcome === 'passed' ? 'good' : 'bad';
  return outcome === 'failed' || (intermittent && outcome === 'passed') ? 'plain' : 'bad';
}

export function runsTable(
  runs: Pick<LiveRun, 'side' | 'commit' | 'result'>[],
  { withoutResult = 'running', intermittent = false } = {},
) {
  const rows = runs.map(({ side, commit, result }) => [
    html`${sides[side]} <code>${commit.slice(0, 7)}</code>`,
    result ? badge(result.outcome, toneOfRun(side, result.outcome, intermittent)) : badge(withoutResult),
    result ? duration(result.durationMs) : '',
    result?.detail ?? '',
  ]);
  return html`${rows.length > 0 && table(['Run', 'Spec', 'Time', 'Detail'], rows, 'runs')}`;
}

const rowsOf = (runs: RunRow[]) => runs.map(({ side, commit, ...result }) => ({ side, commit, result }));

/** What makes a proof weaker than it looks. */
function cautions(record: ProofRecord) {
  const { runs, intermittent, inventsAnswers, invented } = record;
  const isCounted = intermittent && runs.some(({ side }) => side === 'reverted');
  const counting = isCounted ? describeCounting(record) : 'So a run may pass without the fix.';
  return [
    intermittent && banner('counted', 'warn', 'This bug comes and goes', counting),
    inventsAnswers &&
      banner('invented', 'warn', "The spec makes up its backend's answers, so it proves less", invented.join(', ')),
  ];
}

export function proofRecord(record: ProofRecord) {
  const { runs, discarded, intermittent, assertion, removedErrors, refused, browser, specSha256 } = record;
  const quoted = (texts: string[]) => texts.length > 0 && code(texts.join('\n\n'), 'wrapped');
  return html`${cautions(record)}${facts({
    'Without the fix': assertion && quoted([withoutCallLog(assertion.message)]),
    'Errors that the fix removes': quoted(removedErrors),
    'Kept from the page': quoted(refused),
  })}${runsTable(rowsOf(runs), { intermittent })}
<p class="note">${[browser, `spec ${specSha256.slice(0, 12)}`].filter(Boolean).join(' · ')}</p>
${discarded.length > 0 && folded('discarded', `${count(discarded.length, 'run')} thrown away, and not counted`, runsTable(rowsOf(discarded)))}`;
}
