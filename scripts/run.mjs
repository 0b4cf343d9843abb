import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('..', import.meta.url));

export const say = (message) => console.error(message);

export function fail(message, status = 1) {
  say(message);
  process.exit(status);
}

/** Runs a program on this terminal, and returns its exit status. */
export function run([program, ...args], options = {}) {
  const { status, error } = spawnSync(program, args, { cwd: root, stdio: 'inherit', ...options });
  if (error) fail(`${program} could not be started: ${error.message}`);
  return status ?? 1;
}

export function must(command, options) {
  if (run(command, options) !== 0)
    fail(`This failed: ${command.join(' ')}\nPut right what it says above, and try again.`);
}
