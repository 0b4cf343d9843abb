import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { LRUCache } from 'lru-cache';
import { AppStartError } from '../../apps/workspace/slot.ts';
import { packagePath } from '../../lib/package.ts';
import { shellWord } from '../../lib/text.ts';
import { findPlaywright } from '../browser/inside-program.ts';
import { proofLimits } from '../limits.ts';
import type { RunContext } from '../prover.ts';
import { answerFile, type SuiteAnswer, type SuiteRequest, type SuiteSettings } from './protocol.ts';

const answers = new LRUCache<string, SuiteAnswer>({ max: proofLimits.suitesKeptMax, ttl: proofLimits.suiteKeptMs });

function findTools() {
  const require = createRequire(import.meta.url);
  const rolldown = dirname(require.resolve('rolldown/package.json'));
  const { folders } = findPlaywright();
  return {
    tools: { rolldown: require.resolve('rolldown'), playwright: folders[0] ?? '' },
    folders: [...folders, rolldown, join(dirname(rolldown), '@rolldown')],
  };
}

async function ask({ slot, base, app, signal }: RunContext, request: Omit<SuiteRequest, 'tools'>) {
  const { tools, folders } = findTools();
  const program = packagePath('dist', 'proof', 'suite', 'inside', 'read-suite.js');
  const mounts = [program, packagePath('package.json'), ...folders].map((hostPath) => ({ hostPath }));
  const checkout = await slot.checkout(base, { installed: true, signal });
  try {
    const { exitCode, output } = await slot.run(
      { ...checkout, launch: { ...checkout.launch, mounts: [...checkout.launch.mounts, ...mounts] } },
      [process.execPath, program, JSON.stringify({ ...request, tools })].map(shellWord).join(' '),
      // It gets the app's variables, and none of its hosts.
      { timeoutMs: proofLimits.suiteReadMs, signal, app: { name: app.name, serve: app.serve, env: app.env } },
    );
    const answer = exitCode === 0 && (await checkout.read(answerFile, signal))[answerFile];
    if (answer) return JSON.parse(String(answer)) as SuiteAnswer;
    const what = request.config ?? 'Playwright suite';
    throw new AppStartError(
      `The base's ${what} cannot be loaded. Mend it, or \`playwright\` in the configuration.`,
      output,
    );
  } finally {
    await checkout.dispose();
  }
}

/** The repository's Playwright suite as it is on the base, with what a spec imports of it. Throws `AppStartError`. */
export async function readSuite(context: RunContext, settings: SuiteSettings, specifiers: string[] = []) {
  const request = { ...settings, specPath: context.specPath, specifiers };
  const key = JSON.stringify([context.base, context.app.env, request]);
  const answer = answers.get(key) ?? (await ask(context, request));
  answers.set(key, answer);
  return answer;
}
