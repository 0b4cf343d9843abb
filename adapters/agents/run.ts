import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { removeTree } from '../../apps/sandbox/folders.ts';
import type { Launch, Sandbox } from '../../apps/sandbox/sandbox.ts';
import { ClassifiedError, messageOf } from '../../lib/errors.ts';
import { type Files, jsonFile } from '../../lib/files.ts';
import { embeddedSecrets, secretsInVariable } from '../../lib/secret-values.ts';
import { withLines, withoutSecrets } from '../../lib/secrets.ts';
import type { Agent, AgentTask, Failure } from './agent.ts';
import { readOutputs, writeInputs } from './folders.ts';
import { follow } from './follow.ts';
import { outage } from './gateway/refusals.ts';
import type { Gateway } from './gateway/server.ts';
import { agentLimits } from './limits.ts';
import { completionWord, failure, type Program, type Reader, retryable } from './program.ts';

type Ending = Awaited<ReturnType<typeof follow>>;

/** Lays out a task's folders under `scratch`, and says how to start a program among them. */
async function layOutFolders(task: AgentTask, own: Launch, scratch: string, sandbox: Sandbox) {
  const input = { hostPath: join(scratch, 'input'), name: 'input' };
  const output = { hostPath: join(scratch, 'output'), name: 'output', writable: true };
  const schema = { hostPath: join(scratch, 'schema.json'), name: 'schema.json' };
  await Promise.all([
    writeInputs(input.hostPath, task.inputs),
    mkdir(output.hostPath),
    writeFile(schema.hostPath, jsonFile(task.schema)),
  ]);

  const { workplace, commands } = task;
  const prompt = task.prompt({ input: sandbox.pathOf(input), output: sandbox.pathOf(output) });
  const launch: Launch = {
    ...own,
    ...workplace,
    mounts: [...(own.mounts ?? []), ...(workplace.mounts ?? []), ...(commands?.mounts ?? []), input, output, schema],
    env: {
      ...workplace.env,
      ...own.env,
      ...task.env,
      ...(commands && { PATH: commands.binFolder }),
      ISSUE_FIXER_INPUT: sandbox.pathOf(input),
      ISSUE_FIXER_OUTPUT: sandbox.pathOf(output),
      ISSUE_FIXER_SCHEMA: sandbox.pathOf(schema),
      ISSUE_FIXER_BUDGET_USD: String(task.budgetUsd),
    },
    stdin: prompt,
    signal: task.signal,
  };
  return { launch, prompt, outputFolder: output.hostPath };
}

function judge(reader: Reader, gateway: Gateway | undefined, ending: Ending, task: AgentTask) {
  const { exitCode, exceeded, stoppedFor, stdout, stderr } = ending;
  const isDone = reader.complete && reader.isOver;
  // Work that was done before the budget refused a call has been paid for.
  if (gateway?.failure && !(gateway.failure.overBudget && isDone)) return gateway.failure;
  if (reader.failure) return reader.failure;
  if (exceeded) return retryable(`The agent, with the commands that it ran, did not finish. ${exceeded}`);
  if (stoppedFor === 'output')
    return retryable(
      `The agent printed more than ${agentLimits.printedBytesMax} bytes or ${agentLimits.printedLinesMax} lines.`,
    );
  if (isDone) return null;

  const timedOut = stoppedFor === 'time';
  if (timedOut && gateway?.isUnanswered) return failure(outage, 'The model service does not answer.');
  const lastWords = (stderr || (reader.explain ? '' : stdout)).slice(-agentLimits.errorCharsMax).trim();
  // Above 128, a signal ended it.
  const explained = reader.explain?.({ exitedByItself: exitCode !== null && exitCode <= 128, stderr: lastWords });
  if (explained) return explained;
  if (timedOut)
    return retryable(`The agent ran out of time after ${Number((task.timeoutMs / 60_000).toFixed(2))} minutes.`, {
      timedOut: true,
    });
  const status = exitCode ? ` with status ${exitCode}` : '';
  return retryable(
    `The agent ended${status} without printing ${completionWord} on a line of its own.\n${lastWords}`.trim(),
  );
}

async function collect(outputFolder: string): Promise<{ files: Files } | Failure> {
  try {
    return { files: await readOutputs(outputFolder) };
  } catch (error) {
    return retryable(`The agent's output folder was refused: ${messageOf(error)}.`);
  }
}

/** Each secret that `find` sees in a variable, under the variable's name. */
const secretsIn = (variables: Record<string, string>, find: (name: string, value: string) => string[]) =>
  Object.fromEntries(
    Object.entries(variables).flatMap(([name, value]) =>
      find(name, value).map((secret, index) => [`${name}#${index}`, secret]),
    ),
  );

/** Files end up in pull requests. They must also still work, so here a value that is no credential stays. */
function filesWithoutSecrets(files: Files, variables: Record<string, string>): Files {
  // A character for each byte, so that a file which is not text comes out as it went in.
  const asBytes = (text: string | Buffer) => Buffer.from(text).toString('latin1');
  const secrets = secretsIn(variables, (name, value) => secretsInVariable(name, value).map(asBytes));
  const hide = (text: string) => withoutSecrets(text, secrets);
  return Object.fromEntries(
    Object.entries(files).map(([name, content]) => [name, Buffer.from(hide(asBytes(content)), 'latin1')]),
  );
}

export async function runProgram(program: Program, sandbox: Sandbox, task: AgentTask): ReturnType<Agent['run']> {
  const { passedVariables = {} } = program;
  const secrets = secretsIn(passedVariables, (_, value) => [value, ...embeddedSecrets(value)]);
  const hide = (text: string) => withoutSecrets(text, secrets);
  const onPrinted = (text: string) => task.onPrinted?.(withoutSecrets(text, withLines(secrets)));
  const spent = { costUsd: 0, prompt: '', transcript: '' };

  async function runIn(scratch: string) {
    const { launch: own, reader, gateway } = await program.prepare(task);
    try {
      const network = gateway ? { loopback: [gateway.port] } : own.network;
      const { launch, prompt, outputFolder } = await layOutFolders(task, { ...own, network }, scratch, sandbox);
      spent.prompt = prompt;
      task.onPrompt?.(prompt);
      const agent = await sandbox.start(launch);
      void gateway?.failed.then(() => agent.stop());
      const raw = await follow(agent, reader, { ...task, onPrinted }, outputFolder);
      // Hidden before anything is cut short, since half a secret would no longer be found.
      const ending = { ...raw, stdout: hide(raw.stdout), stderr: hide(raw.stderr) };
      spent.transcript = [ending.stdout, ending.stderr].filter(Boolean).join('\n');

      const output = await collect(outputFolder);
      if ('files' in output) reader.readFiles?.(output.files);
      return judge(reader, gateway, ending, task) ?? output;
    } finally {
      await gateway?.close();
      spent.costUsd = gateway?.costUsd ?? reader.costUsd ?? 0;
      task.onCost?.(spent.costUsd);
    }
  }

  task.signal.throwIfAborted();
  const scratch = await sandbox.scratch();
  const outcome = await runIn(scratch)
    .catch((error): Failure => {
      task.signal.throwIfAborted();
      // Any other error is this machine's, such as a full disk, and the caller knows it by its code.
      if (error instanceof ClassifiedError) return { failure: error, overBudget: false };
      throw error;
    })
    .finally(() => removeTree(scratch));
  task.signal.throwIfAborted();

  if ('files' in outcome) return { ...spent, files: filesWithoutSecrets(outcome.files, passedVariables) };
  return { ...spent, ...failure(outcome.failure.detail, hide(outcome.failure.message), outcome.overBudget) };
}
