import { readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect } from 'vitest';

/**
 * Each incident keeps the log of one run, for `issue-fixer replay`. It must still replay to the same end as today's
 * run reached. `UPDATE_INCIDENTS=1` records it anew.
 */
export async function expectExportedLog(project, name: string, essentials: (status) => unknown) {
  const path = fileURLToPath(new URL(`${name}.jsonl`, import.meta.url));
  if (process.env.UPDATE_INCIDENTS)
    writeFileSync(path, (await project.run('events')).stdout.replaceAll(project.beside(''), '/srv'));
  expect(readFileSync(path, 'utf8')).not.toBe('');
  const { code, stdout, stderr } = await project.run('replay', path, '--json');
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  expect(essentials(JSON.parse(stdout))).toEqual(essentials(await project.json('status')));
}

export const sum = (tickets: object[], name: string) => tickets.reduce((total, ticket) => total + ticket[name], 0);
