// Runs in a sandbox, in a throwaway checkout of the base, since a Playwright configuration is code.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { messageOf } from '../../../lib/errors.ts';
import { answerFile, type SuiteAnswer, type SuiteRequest } from '../protocol.ts';
import { readConfig } from './config.ts';
import { readImports } from './imports.ts';

try {
  const request: SuiteRequest = JSON.parse(process.argv[2] ?? '');
  const files = execFileSync('git', ['ls-files', '-z'], { encoding: 'utf8', maxBuffer: Infinity }).split('\0');
  const config = readConfig(request, files);
  const imports = request.specifiers.length > 0 ? await readImports(request, config, files) : null;
  writeFileSync(answerFile, JSON.stringify({ config, imports } satisfies SuiteAnswer));
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 1;
}
