import { createRequire } from 'node:module';
import { createInterface } from 'node:readline';
import { collectOutput } from '../../apps/sandbox/output.ts';
import type { Launch, Sandbox } from '../../apps/sandbox/sandbox.ts';
import { AppStartError } from '../../apps/workspace/slot.ts';
import { proofLimits } from '../limits.ts';
import { emptyRun } from '../runs.ts';
import type { milestones, Progress, RunReport } from './protocol.ts';
import { withRefusals } from './refusals.ts';

const unfinished = (error: string): RunReport => ({
  run: { ...emptyRun(), status: 'timedOut', tests: 1, errors: [error] },
  saved: [],
  credentials: [],
});

function parse(line: string): Partial<Progress> {
  try {
    return JSON.parse(line);
  } catch {
    return {}; // Cut short, or not the reporter's.
  }
}

/** Starts `playwright test` on the project in `folder`, and follows what our reporter prints. */
export async function startPlaywright(sandbox: Sandbox, folder: string, launch: Omit<Launch, 'command'>) {
  const cli = createRequire(import.meta.url).resolve('@playwright/test/cli');
  const command = [process.execPath, cli, 'test', '--config', folder, '--output', 'test-results'];
  const program = await sandbox.start({ ...launch, command });
  const complaints = collectOutput(program, [program.stderr]);
  const waiting = new Map<string, () => void>();
  const reached = new Set<string>();
  let report: RunReport | undefined;
  let stoppedFor: string | undefined;
  let step = '';
  let size = 0;

  const stop = (why: string) => {
    stoppedFor ??= why;
    void program.stop();
  };
  program.stdout.on('data', (chunk: Buffer) => {
    size += chunk.length;
    if (size > proofLimits.specOutputBytesMax) stop('The run reported too many steps or pictures.');
  });

  async function follow() {
    for await (const line of createInterface({ input: program.stdout })) {
      const progress = parse(line);
      if ('step' in progress) step = ` It stood in the step "${progress.step}".`;
      if ('report' in progress) report = progress.report;
      if ('reached' in progress && progress.reached) {
        reached.add(progress.reached);
        waiting.get(progress.reached)?.();
      }
    }
    return complaints.result();
  }
  const ended = follow();

  async function limit<T>(work: Promise<T>, ms: number) {
    const timer = setTimeout(() => stop(`The run was stopped after ${ms / 1000} seconds.${step}`), ms);
    return work.finally(() => clearTimeout(timer));
  }

  return {
    stop: program.stop,
    memoryShare: program.memoryShare,
    hasReached: (milestone: keyof typeof milestones) => reached.has(milestone),

    /** Also resolves if the program ends first. */
    async reach(milestone: keyof typeof milestones, timeoutMs: number) {
      if (reached.has(milestone)) return;
      await limit(Promise.race([ended, new Promise<void>((resolve) => waiting.set(milestone, resolve))]), timeoutMs);
    },

    async finish(timeoutMs: number): Promise<RunReport> {
      const { exitCode, output, exceeded } = await limit(ended, timeoutMs);
      launch.signal?.throwIfAborted();
      if (exceeded) throw new AppStartError(`The spec and its browser did not finish. ${exceeded}${step}`, '');
      if (stoppedFor) return unfinished(stoppedFor);
      if (!report) throw new AppStartError(`Playwright ended with status ${exitCode}, and reported nothing.`, output);
      return { ...report, run: withRefusals(report.run, program) };
    },
  };
}
