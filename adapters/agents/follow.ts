import { createInterface } from 'node:readline';
import type { SandboxedProgram } from '../../apps/sandbox/sandbox.ts';
import { limits } from '../../events/limits.ts';
import type { AgentTask } from './agent.ts';
import { agentLimits } from './limits.ts';
import type { Reader } from './program.ts';

/** Reads a running agent until it and all that it started are gone, and ends them when their time has come. */
export async function follow(
  agent: SandboxedProgram,
  reader: Reader,
  { timeoutMs, onCost, onPrinted }: Pick<AgentTask, 'timeoutMs' | 'onCost' | 'onPrinted'>,
  outputFolder: string,
) {
  const printed = { stdout: [] as string[], stderr: [] as string[] };
  const untold: string[] = [];
  let stoppedFor: 'time' | 'output' | 'grace' | 'failure' | undefined;
  let grace: NodeJS.Timeout | undefined;
  let [bytes, lineCount] = [0, 0];

  const stop = (reason: typeof stoppedFor) => {
    if (!stoppedFor) void agent.stop();
    stoppedFor ??= reason;
  };

  function heed(news: () => void) {
    const costBefore = reader.costUsd;
    news();
    if (reader.costUsd !== costBefore) onCost?.(reader.costUsd ?? 0);

    if (reader.failure) stop('failure');
    else if (reader.isOver) grace ??= setTimeout(stop, limits.agentGraceMs, 'grace');
    else {
      clearTimeout(grace);
      grace = undefined;
    }
  }

  function tellPrinted() {
    const lines = untold.splice(0);
    if (lines.length > 0) onPrinted?.(lines.join('\n'));
  }

  async function readLines(input: SandboxedProgram['stdout'], take: (line: string) => void) {
    const lines = createInterface({ input, crlfDelay: Number.POSITIVE_INFINITY }).on('line', take);
    lines.on('line', (line) => {
      lineCount++;
      untold.push(line);
    });
    // Counted in chunks, since a line may never end.
    input.on('data', (chunk: Buffer) => {
      bytes += chunk.length;
      if (bytes <= agentLimits.printedBytesMax && lineCount <= agentLimits.printedLinesMax) return;
      stop('output');
      input.destroy();
    });
    await new Promise((resolve) => input.once('close', resolve));
    lines.close();
  }

  const deadline = setTimeout(stop, timeoutMs, 'time');
  const peeking = setInterval(heed, agentLimits.peekMs, () => reader.peek?.(outputFolder));
  const telling = setInterval(tellPrinted, agentLimits.peekMs);
  try {
    const [exitCode] = await Promise.all([
      agent.exited,
      readLines(agent.stdout, (line) => {
        printed.stdout.push(line);
        heed(() => reader.read(line));
      }),
      readLines(agent.stderr, (line) => printed.stderr.push(line)),
    ]);
    return {
      exitCode,
      exceeded: agent.exceeded(),
      stoppedFor,
      stdout: printed.stdout.join('\n'),
      stderr: printed.stderr.join('\n'),
    };
  } finally {
    clearTimeout(deadline);
    clearInterval(peeking);
    clearInterval(telling);
    clearTimeout(grace);
    tellPrinted();
  }
}
