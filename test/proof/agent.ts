import { onTestFinished } from 'vitest';
import { collectOutput } from '../../apps/sandbox/output.ts';
import { specOf } from './support.ts';

/** Gives a function that runs a shell command as an agent would in `fix`, with the spec in /tmp/a.spec.ts. */
export async function agentOf({ prover, runContext, sandbox, repository, base, checkout }) {
  const author = { name: 'Pat', email: 'pat@example.test', at: 0 };
  const command = await prover.offerSpecCommand({
    ...runContext,
    commitFor: async (patch) =>
      repository.commit({ tree: await repository.apply(base, patch), parent: base, message: 'Try', author }),
  });
  onTestFinished(command.dispose);
  const { launch } = await checkout();
  async function run(script: string, spec = specOf()) {
    const program = await sandbox.start({
      ...launch,
      command: ['/bin/sh', '-c', `exec 2>&1; cat > /tmp/a.spec.ts; ${script}`],
      stdin: spec,
      mounts: [...launch.mounts, ...command.mounts],
      env: { ...launch.env, PATH: command.binFolder },
    });
    return collectOutput(program).result();
  }
  return Object.assign(run, { endPhase: command.dispose });
}
