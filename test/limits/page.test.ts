import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { packagePath } from '../../adapters/package.ts';
import { limits } from '../../events/limits.ts';

const units = { KiB: 2 ** 10, MiB: 2 ** 20, seconds: 1000, minutes: 60_000, days: 86_400_000 };

test('each limit on the page is the one in force', () => {
  const page = readFileSync(packagePath('docs', 'limits.md'), 'utf8');
  const rows = /^\| What .*\n.*\n((?:\|.*\n)+)/m.exec(page)[1].trim().split('\n');
  const stated = rows.map((row) => {
    const [, , limit, , name] = row.split('|').map((cell) => cell.trim());
    const [amount, unit] = limit.replaceAll(',', '').split(' ');
    return [name.replaceAll('`', ''), Number(amount) * (units[unit] ?? 1)];
  });

  expect(stated.length).toBeGreaterThan(15);
  expect(stated).toEqual(stated.map(([name]) => [name, limits[name]]));
});

test('whatever may be taken in or printed fits in an artifact', () => {
  const { attachmentBytesMax, agentPrintedBytesMax, checkoutPatchMaxBytes, specOutputBytesMax } = limits;
  expect(Math.max(attachmentBytesMax, agentPrintedBytesMax, checkoutPatchMaxBytes, specOutputBytesMax)).toBeLessThan(
    limits.artifactBytesMax,
  );
});
