import { onTestFinished } from 'vitest';
import { openSandbox } from '../../apps/sandbox/open.ts';
import { openSlotPool, type SlotPoolOptions } from '../../apps/workspace/open.ts';
import { openRepository } from '../../lib/git/open.ts';
import { makeRepository, type TestFiles } from './git.ts';

export const signal = new AbortController().signal;

type Options = Partial<SlotPoolOptions> & {
  kind?: 'bubblewrap' | 'off';
  prepare?(user): void;
  quotas?(): object;
  read?: string[];
};

/** A real repository, sandbox and pool of slots that end with the test. Slot 0 has `files` as its base. */
export async function makeSlotPool(
  files: TestFiles,
  { kind = 'bubblewrap', prepare, quotas, read, ...options }: Options = {},
) {
  const user = makeRepository(files);
  const state = user.beside('state');
  const sandbox = await openSandbox({ kind, quotas, read, scratchFolder: `${state}/scratch` });
  onTestFinished(async () => {
    await sandbox.close();
    user.remove();
  });
  prepare?.(user);
  const repository = await openRepository(`${state}/git`);
  const fetch = async () => (await repository.fetch({ url: user.folder }, 'main', signal)) as string;
  const open = () => openSlotPool({ folder: state, repository, sandbox, checkout: user.folder, ...options });
  const slotPool = await open();
  const slot = slotPool.slot(0);
  const base = await fetch();
  await slot.setBase(base);

  const checkout = (commit = base, where = slot) => where.checkout(commit, { installed: true, signal });
  const run = (copy, command: string, app?) => slot.run(copy, command, { timeoutMs: 120_000, signal, app });
  return {
    ...{ user, state, sandbox, repository, slotPool, slot, base, open, checkout, run },
    async commit(changes: TestFiles) {
      user.commit(changes);
      return fetch();
    },
    /** What a command prints in a fresh checkout. */
    async outputOf(command: string, commit = base, where = slot) {
      const copy = await checkout(commit, where);
      const { output } = await run(copy, command);
      await copy.dispose();
      return output.trim();
    },
    /** What a command changes in a fresh checkout, as lines such as `added a.txt`. */
    async changesBy(command: string) {
      const copy = await slot.checkout(base, { installed: true, forEditing: true, signal });
      const { exitCode, output } = await run(copy, command);
      if (exitCode !== 0) throw new Error(output);
      const patch = await copy.patch(signal);
      if (patch.length === 0) return [];
      const changes = await repository.changes(base, (await repository.apply(base, patch)) as string);
      return changes.map(({ status, path }) => `${status} ${path}`);
    },
  };
}
