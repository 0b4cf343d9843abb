import type { Reach } from '../../../proof/reach/reach.ts';
import { html } from '../../report/markup.ts';
import { filesOfPatch, type PatchedFile } from '../../report/patch.ts';
import { badge, code, excerpt } from './parts.ts';

type Part = Reach['parts'][number];

/** The parts of a fix that its proof says nothing about. */
const warnings: Partial<Record<Part['outcome'], { label: string; why: string }>> = {
  unneeded: { label: 'not proven', why: 'The spec also passes without' },
  untried: { label: 'not tried', why: 'The spec was not run without' },
};

function covers({ lines }: Part, number: number) {
  const [first = 0, last = first] = lines?.split('-').map(Number) ?? [0, Infinity];
  return first <= number && number <= last;
}

function warningOn({ outcome, lines }: Part) {
  const warning = warnings[outcome];
  const what =
    lines === null ? 'the change to this file' : `the change at ${lines.includes('-') ? 'lines' : 'line'} ${lines}`;
  return warning && html`<p>${badge(warning.label, 'warn')} ${warning.why} ${what}.</p>`;
}

function showFile({ path, notes, size, lines }: PatchedFile, parts: Part[]) {
  const unproven = parts.filter((part) => part.path === path && part.outcome in warnings);
  const shown = lines.map(({ text, kind, place, number }) => {
    const isMarked = (kind === 'added' || kind === 'removed') && unproven.some((part) => covers(part, place));
    return html`<span class="${kind} ${isMarked && 'unproven'}" data-line="${number}">${text}\n</span>`;
  });
  return html`<div class="diff"><p class="apart"><span><code>${path}</code> ${notes}</span><span>${size}</span></p>
${unproven.map(warningOn)}${shown.length > 0 && code(shown)}</div>`;
}

/** A patch as git writes it, with the parts marked that the proof does not reach. One that was cut short still shows. */
export function diff(patch: Buffer, parts: Part[] = []) {
  const { text, note } = excerpt(patch);
  return html`${filesOfPatch(text).map((file) => showFile(file, parts))}${note}`;
}
