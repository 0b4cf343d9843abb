const kinds: Record<string, string> = { '+': 'added', '-': 'removed', '@': 'hunk' };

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

/** Each line with its place in the new file. A removed one counts as the line that follows, and shows no number. */
function numbered(lines: string[]) {
  let next = 0;
  return lines.map((text) => {
    const sign = text.charAt(0);
    if (sign === '@') next = Number(/\+(\d+)/.exec(text)?.[1]);
    return { text, kind: kinds[sign], place: next, number: (sign === '+' || sign === ' ') && next++ };
  });
}

function fileOf(section: string) {
  const start = section.search(/^(@@ |GIT binary patch$)/m);
  const [head, body] = start < 0 ? [section, ''] : [section.slice(0, start), section.slice(start)];
  const [first = '', ...details] = head.split('\n');
  const isBinary = body.startsWith('GIT');
  const lines = isBinary || !body ? [] : body.replace(/\n$/, '').split('\n');
  const tally = (sign: string) => lines.filter((line) => line.startsWith(sign)).length;
  const notes = [...details.filter((line) => /^(new|old|deleted) /.test(line)), ...(isBinary ? ['binary'] : [])];
  return {
    path: pathIn(first),
    notes: notes.join(', '),
    size: `+${tally('+')} −${tally('-')}`,
    lines: numbered(lines),
  };
}

export type PatchedFile = ReturnType<typeof fileOf>;

/** A patch as git writes it, by file. Its lines are only sorted into kinds, so one that was cut short still shows. */
export const filesOfPatch = (patch: string) => patch.split(/(?<=^|\n)(?=diff --git )/).map(fileOf);
