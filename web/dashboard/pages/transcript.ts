import { clip } from '../../../actors/runtime/failures.ts';
import type { Turn } from '../../../adapters/agents/kind.ts';
import { turnsIn } from '../../../adapters/agents/kinds.ts';
import { html } from '../../report/markup.ts';
import { dashboardLimits } from '../limits.ts';
import { code, empty, number } from './parts.ts';

function turnsOf(text: string) {
  const turns: Turn[] = [];
  for (const line of text.split('\n')) {
    const [known, last] = [turnsIn(line), turns.at(-1)];
    if (known) turns.push(...known);
    else if (last?.who === 'Printed') last.text += `\n${line}`;
    else turns.push({ who: 'Printed', kind: 'output', text: line });
  }
  return turns.filter((turn) => turn.text.trim());
}

const turnList = (turns: Turn[], charsMax: number) =>
  html`<ol class="turns">${turns.map(({ who, kind, text }) => {
    const short = clip(text.trimEnd(), charsMax);
    return html`<li class="${kind}"><b>${who}</b>${kind === 'said' ? html`<p>${short}</p>` : code(short, 'wrapped')}</li>`;
  })}</ol>`;

export function transcript(printed: string) {
  const turns = turnsOf(printed);
  if (turns.length === 0) return empty('The agent has printed nothing.');
  // The end says why a run stopped.
  const shown = turns.slice(-dashboardLimits.turnsMax);
  const hidden = turns.length - shown.length;
  return html`${hidden > 0 && html`<p class="note">There are ${number(hidden)} earlier turns.</p>`}
${turnList(shown, turns.length > 1 ? dashboardLimits.turnCharsMax : dashboardLimits.textCharsMax)}`;
}

export const latestTurns = (printed: string) =>
  turnList(turnsOf(printed).slice(-dashboardLimits.latestTurnsMax), dashboardLimits.latestTurnCharsMax);
