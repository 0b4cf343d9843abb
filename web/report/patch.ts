const kinds: Record<string, string> = { '+': 'added', '-': 'removed', '@': 'hunk' };

function fileOf(part: string) {
  const start = part.search(/^(@@ |GIT binary patch$)/m);
  const [head, body] = start < 0 ? [part, ''] : [part.slice(0, start), part.slice(start)];
  const [first = '', ...details] = head.split('\n');
  const isBinary = body.startsWith('GIT');
  const lines = isBinary || !body ? [] : body.replace(/\n$/, '').split('\n');
  const tally = (sign: string) => lines.filter((line) => line.startsWith(sign)).length;
  const notes = [...details.filter((line) => /^(new|old|deleted|rename) /.test(line)), ...(isBinary ? ['binary'] : [])];
  return {
    path: first.replace(/^.* "?b\/|"$/g, ''),
    notes: notes.join(', '),
    size: `+${tally('+')} −${tally('-')}`,
    lines: lines.map((text) => ({ text, kind: kinds[text.charAt(0)] })),
  };
}

/** A patch as git writes it, by file. Its lines are only sorted into kinds, so one that was cut short still shows. */
export const filesOfPatch = (patch: string) => patch.split(/(?<=^|\n)(?=diff --git )/).map(fileOf);
