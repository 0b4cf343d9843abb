import { html } from '../../report/markup.ts';
import { code, excerpt } from './parts.ts';

const kinds: Record<string, string> = { '+': 'added', '-': 'removed', '@': 'hunk' };

function fileOf(part: string) {
  const start = part.search(/^(@@ |GIT binary patch$)/m);
  const [head, body] = start < 0 ? [part, ''] : [part.slice(0, start), part.slice(start)];
  const [first = '', ...details] = head.split('\n');
  const isBinary = body.startsWith('GIT');
  const lines = isBinary || !body ? [] : body.replace(/\n$/, '').split('\n');
  const tally = (sign: string) => lines.filter((line) => line.startsWith(sign)).length;
  const notes = [...details.filter((line) => /^(new|old|deleted|rename) /.test(line)), ...(isBinary ? ['binary'] : [])];
  return html`<div class="diff"><p class="apart"><span><code>${first.replace(/^.* "?b\/|"$/g, '')}</code> ${notes.join(', ')}</span><span>+${tally('+')} −${tally('-')}</span></p>
${lines.length > 0 && code(lines.map((line) => html`<span class="${kinds[line.charAt(0)]}">${line}\n</span>`))}</div>`;
}

/** A patch as git writes it. It is only coloured, so one that was cut short still shows. */
export function diff(patch: Buffer) {
  const { text, note } = excerpt(patch);
  return html`${text.split(/(?<=^|\n)(?=diff --git )/).map(fileOf)}${note}`;
}
