import type { Reach } from '../../../proof/reach/reach.ts';
import { html } from '../../report/markup.ts';
import { badge, code, excerpt } from './parts.ts';

type Part = Reach['parts'][number];

const kinds: Record<string, string> = { '+': 'added', '-': 'removed', '@': 'hunk' };

/** The parts of a fix that its proof says nothing about. */
const warnings: Partial<Record<Part['outcome'], { label: string; why: string }>> = {
  unneeded: { label: 'not proven', why: 'The spec also passes without' },
  untried: { label: 'not tried', why: 'The spec was not run without' },
};

/** The line names the path twice, since our patches have no renames. Git quotes an unusual one as C does. */
function pathIn(line: string) {
  const both = line.slice('diff --git '.length);
  const last = both.slice((both.length + 1) / 2);
  if (!last.startsWith('"')) return last.slice('b/'.length);
  const bytes = last
    .slice('"b/'.length, -1)
    .replace(/\\([0-7]{3}|["\\])/g, (_, code) =>
      code.length === 3 ? String.fromCharCode(Number.parseInt(code, 8)) : code,
    );
  return Buffer.from(bytes, 'latin1').toString();
}

function covers({ lines }: Part, number: number) {
  const [first = 0, last = first] = lines?.split('-').map(Number) ?? [0, Infinity];
  return first <= number && number <= last;
}

/** Each line with its number in the new file. A removed one counts as the line that follows. */
function numbered(lines: string[], unproven: Part[]) {
  let next = 0;
  return lines.map((line) => {
    const sign = line.charAt(0);
    if (sign === '@') next = Number(/\+(\d+)/.exec(line)?.[1]);
    const isMarked = (sign === '+' || sign === '-') && unproven.some((part) => covers(part, next));
    const number = (sign === '+' || sign === ' ') && next++;
    return html`<span class="${kinds[sign]} ${isMarked && 'unproven'}" data-line="${number}">${line}\n</span>`;
  });
}

function warningOn({ outcome, lines }: Part) {
  const warning = warnings[outcome];
  const what =
    lines === null ? 'the change to this file' : `the change at ${lines.includes('-') ? 'lines' : 'line'} ${lines}`;
  return warning && html`<p>${badge(warning.label, 'warn')} ${warning.why} ${what}.</p>`;
}

function fileOf(section: string, parts: Part[]) {
  const start = section.search(/^(@@ |GIT binary patch$)/m);
  const [head, body] = start < 0 ? [section, ''] : [section.slice(0, start), section.slice(start)];
  const [first = '', ...details] = head.split('\n');
  const path = pathIn(first);
  const isBinary = body.startsWith('GIT');
  const lines = isBinary || !body ? [] : body.replace(/\n$/, '').split('\n');
  const tally = (sign: string) => lines.filter((line) => line.startsWith(sign)).length;
  const notes = [...details.filter((line) => /^(new|old|deleted) /.test(line)), ...(isBinary ? ['binary'] : [])];
  const unproven = parts.filter((part) => part.path === path && part.outcome in warnings);
  return html`<div class="diff"><p class="apart"><span><code>${path}</code> ${notes.join(', ')}</span><span>+${tally('+')} −${tally('-')}</span></p>
${unproven.map(warningOn)}${lines.length > 0 && code(numbered(lines, unproven))}</div>`;
}

/** A patch as git writes it, with the parts marked that the proof does not reach. One that was cut short still shows. */
export function diff(patch: Buffer, parts: Part[] = []) {
  const { text, note } = excerpt(patch);
  return html`${text.split(/(?<=^|\n)(?=diff --git )/).map((section) => fileOf(section, parts))}${note}`;
}
