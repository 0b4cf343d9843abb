// `browser`, as an agent's sandbox has it. The files that a command names are the agent's, so they are handled here.
import { readFileSync, writeFileSync } from 'node:fs';
import type { CommandAnswer } from '../protocol.ts';
import { ask, readPatch } from './harness-client.ts';

const args = process.argv.slice(2).flatMap((each) => /^(--filename)=(.*)/s.exec(each)?.slice(1) ?? each);

function take(option: string, values: number) {
  return args.includes(option) ? args.splice(args.indexOf(option), 1 + values) : [];
}

try {
  const [hasFilename, filename] = take('--filename', 1);
  if (hasFilename && !filename) throw new Error('Give a path after --filename.');
  const onBase = take('--base', 0).length > 0;
  const formats = [...take('--raw', 0), ...take('--json', 0)];
  const files = args[0] === 'upload' && !args.includes('--help') ? args.splice(1) : [];
  const uploads = files.map((file) => [file, readFileSync(file, 'base64')]);
  const call = { args: [...args, ...formats], uploads, onBase };
  let answer = await ask<CommandAnswer>('/browser', call);
  // Most commands keep the page, and need not wait for git.
  if (answer.needsPatch) answer = await ask<CommandAnswer>('/browser', { ...call, patch: readPatch() });
  const saves = filename && answer.ok;
  if (saves) writeFileSync(filename, answer.picture ? readFileSync(answer.picture) : answer.text);
  process.stdout.write(saves ? `Saved as ${filename}\n` : answer.text);
  process.exitCode = answer.ok ? 0 : 1;
} catch (error) {
  console.error(`browser: ${(error as Error).message}`);
  process.exitCode = 2;
}
