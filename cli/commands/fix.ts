import { openArtifacts } from '../../events/artifacts.ts';
import { shared } from '../../machines/machines.ts';
import { exit } from '../../service/exit.ts';
import { fixTickets } from '../../service/fix.ts';
import { type GlobalOptions, openProject } from '../../service/project.ts';
import { withService } from '../../service/service.ts';
import { describeAccount, readAccount } from '../account.ts';
import { Progress } from '../progress.ts';
import { print, printable } from '../terminal.ts';

export async function fix(names: string[], options: GlobalOptions) {
  return withService(await openProject(options), { level: 'warn', forPeople: true }, async (service) => {
    const ids = await fixTickets(service, names, {
      say: (message) => process.stderr.write(`${printable(message)}\n`),
      showProgress: (board, ids, live) => new Progress(board, ids, live),
    });

    const [board, artifactStore] = await Promise.all([service.board(), openArtifacts(service.nats.connection)]);
    const rows = ids.flatMap((id) => board.rows.get(id) ?? []);
    for (const row of rows) {
      const account = await readAccount(service, artifactStore, board, row);
      await print(options.json ? JSON.stringify(account) : `\n${describeAccount(account)}`);
      if (options.json && !row.outcome) process.stderr.write(`${printable(`${row.key}: ${account.reason}`)}\n`);
    }
    if (rows.every(({ outcome }) => outcome === 'published')) return exit.done;
    if ((await service.runtime.load('breaker', shared)).state !== 'open') return exit.notDone;
    process.stderr.write(
      '\nThe breaker is open. Remove the cause, run `issue-fixer breaker reset`, and run this again.\n',
    );
    return exit.breakerOpen;
  });
}
