import { readFile } from 'node:fs/promises';
import { packagePath } from '../../adapters/package.ts';
import type { Files } from '../../events/files.ts';
import { resultSchemas } from '../../events/results.ts';

/** The prompts that ship with the product, as an agent's input, so that it proposes nothing that is already there. */
export async function builtInPrompts(): Promise<Files> {
  const reading = Object.keys(resultSchemas).map(async (phase) => [
    `built-in/${phase}.md`,
    await readFile(packagePath('prompts', `${phase}.md`)),
  ]);
  return Object.fromEntries(await Promise.all(reading));
}
