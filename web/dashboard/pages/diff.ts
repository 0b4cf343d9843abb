import { html } from '../../report/markup.ts';
import { filesOfPatch } from '../../report/patch.ts';
import { code, excerpt } from './parts.ts';

export function diff(patch: Buffer) {
  const { text, note } = excerpt(patch);
  const files = filesOfPatch(text).map(
    ({ path, notes, size, lines }) =>
      html`<div class="diff"><p class="apart"><span><code>${path}</code> ${notes}</span><span>${size}</span></p>
${lines.length > 0 && code(lines.map((line) => html`<span class="${line.kind}">${line.text}\n</span>`))}</div>`,
  );
  return html`${files}${note}`;
}
