import { existsSync } from 'node:fs';
import { realpath } from 'node:fs/promises';
import { isAbsolute } from 'node:path';
import which from 'which';
import { z } from 'zod';
import type { Files } from '../../events/files.ts';
import { UsageError } from '../errors.ts';
import type { AgentConfig, Failure } from './agent.ts';
import { marker, type Program, parsedOrNull, type Reader, retryable } from './program.ts';

const costReport = z.object({ usd: z.number().nonnegative() });

class CommandReader implements Reader {
  complete = false;
  failure: Failure | null = null;
  costUsd = 0;

  get finished() {
    return this.complete;
  }

  read(line: string) {
    this.complete ||= line.trim() === marker;
    return true;
  }

  settle(files: Files) {
    if (!files['cost.json']) return;
    const report = costReport.safeParse(parsedOrNull(new TextDecoder().decode(files['cost.json']))).data;
    if (report) this.costUsd = report.usd;
    else this.failure = retryable('cost.json must look like {"usd": 0.12}.');
    delete files['cost.json'];
  }
}

function passedOn(name: string, env: NodeJS.ProcessEnv) {
  const value = env[name];
  if (value === undefined) throw new UsageError(`agent.env names ${name}, which is not set. Set it, or remove it.`);
  return [name, value] as const;
}

/** A relative path is a file of the checkout, which does not exist yet. */
async function locate(name: string, env: NodeJS.ProcessEnv) {
  if (name.includes('/') && !isAbsolute(name)) return name;
  // What the PATH finds may be a version manager's shim, which needs the home folder.
  if (name === 'node') return process.execPath;
  const found = name && (await which(name, { path: env.PATH ?? '', nothrow: true }));
  if (found) return realpath(found);
  throw new UsageError(
    `agent.command starts with "${name}", which is no program here. Install it, or correct the name.`,
  );
}

export async function commandProgram(
  { command: [name = '', ...args], env: names = [], hosts = [] }: Extract<AgentConfig, { kind: 'command' }>,
  env: NodeJS.ProcessEnv,
): Promise<Program> {
  const command = [await locate(name, env), ...args];
  const secrets = Object.fromEntries(names.map((variable) => passedOn(variable, env)));
  const launch = {
    command,
    env: secrets,
    mounts: [...new Set(command)]
      .filter((part) => isAbsolute(part) && existsSync(part))
      .map((hostPath) => ({ hostPath })),
    network: { hosts },
  };
  return { model: null, secrets, prepare: async () => ({ launch, reader: new CommandReader() }) };
}
