import fc from 'fast-check';
import { expect, test } from 'vitest';
import { BadExport, entriesOf } from '../../events/export.ts';

async function parse(lines: string[]) {
  const entries = [];
  for await (const entry of entriesOf(lines)) entries.push(entry);
  return entries;
}

const text = fc.string({ unit: 'binary' });
const object = fc.dictionary(
  fc.stringMatching(/^[a-z]{1,8}$/),
  fc.oneof(text, fc.integer(), fc.jsonValue({ maxDepth: 1 })),
);
const draft = fc.record({
  at: fc.nat(2e9).map((seconds) => new Date(seconds * 1000).toISOString()),
  ...{ v: fc.constant(1), actor: text, id: text, type: text, data: object, state: text, context: object },
});
const logs = fc
  .array(draft, { minLength: 2, maxLength: 5 })
  .map((drafts) => drafts.map((one, index) => JSON.stringify({ seq: 3 * index + 1, ...one })));
const seeded = { seed: 1, numRuns: 100 };

test('any log comes back as it was, also with a BOM, CRLF and blank lines', () =>
  fc.assert(
    fc.asyncProperty(logs, async (lines) => {
      const saved = lines.flatMap((line, index) => [`${index === 0 ? '\uFEFF' : ''}${line}\r`, '']);
      expect(await parse(saved)).toEqual(lines.map((line) => JSON.parse(line)));
    }),
    seeded,
  ));

test('a line that is cut, repeated, short of a field or no event at all is refused by its number', () =>
  fc.assert(
    fc.asyncProperty(logs, fc.nat(), fc.json(), async ([first = '', second = '', ...rest], pick, other) => {
      const fields = Object.entries(JSON.parse(second));
      const short = JSON.stringify(Object.fromEntries(fields.toSpliced(pick % fields.length, 1)));
      for (const line of [second.slice(0, 1 + (pick % (second.length - 1))), first, short, other]) {
        const error = await parse([first, line, ...rest]).catch((thrown) => thrown);
        expect([error instanceof BadExport, error.message.slice(0, 7)]).toEqual([true, 'line 2 ']);
      }
    }),
    seeded,
  ));

test('a log saved as UTF-16 is told apart', async () => {
  await expect(parse([Buffer.from('{"seq":1}', 'utf16le').toString()])).rejects.toThrow('save it as UTF-8');
});
