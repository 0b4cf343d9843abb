// `run-spec`, as an agent's sandbox has it.
import { readFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import type { CommandAnswer } from '../protocol.ts';
import { ask, readPatch } from './harness-client.ts';

try {
  const options = {
    base: { type: 'boolean', default: false },
    functions: { type: 'boolean', default: false },
  } as const;
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  if (positionals.length === 0) throw new Error('Give at least one spec file.');
  const specs = positionals.map((file) => [file, readFileSync(file, 'base64')]);
  const call = { specs, patch: values.base ? '' : readPatch(), onBase: values.base, listsFunctions: values.functions };
  const { ok, text } = await ask<CommandAnswer>('/run-spec', call);
  process.stdout.write(text);
  process.exitCode = ok ? 0 : 1;
} catch (error) {
  console.error(`run-spec: ${(error as Error).message}\nUsage: run-spec [--base] [--functions] FILE...`);
  process.exitCode = 2;
}
