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

export function transcript(content: Buffer) {
  const turns = turnsOf(content.toString());
  if (turns.length === 0) return empty('The agent printed nothing.');
  // The end says why a run stopped.
  const shown = turns.slice(-dashboardLimits.turnsMax).map(({ who, kind, text }) => {
    const short = clip(text.trimEnd(), turns.length > 1 ? dashboardLimits.turnCharsMax : dashboardLimits.textCharsMax);
    return html`<li class="${kind}"><b>${who}</b>${kind === 'said' ? html`<p>${short}</p>` : code(short, 'wrapped')}</li>`;
  });
  const hidden = turns.length - shown.length;
  return html`${hidden > 0 && html`<p class="note">The file has ${number(hidden)} earlier turns.</p>`}<ol class="turns">${shown}</ol>`;
}
