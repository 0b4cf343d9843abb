import { findTicket } from '../../actors/operator.ts';
import { openArtifacts } from '../../events/artifacts.ts';
import type { Entry } from '../../machines/entry.ts';
import { dollars } from '../../machines/ledger.ts';
import { phaseNameWidth } from '../../machines/ticket/phases.ts';
import { type TimelineItem, timelineOf } from '../../projections/timeline.ts';
import { exit } from '../../service/exit.ts';
import { findLiveWorkers } from '../../service/live-workers.ts';
import type { GlobalOptions } from '../../service/project.ts';
import { withBoard } from '../../service/store.ts';
import { describeAccount, readAccount } from '../account.ts';
import { duration, fitted, painter, print } from '../terminal.ts';

function describeTimeline(moments: TimelineItem[]) {
  const paint = painter(process.stdout);
  const lines = moments.map(({ at, what, result, reason, durationMs, costUsd }) => {
    const time = new Date(at).toLocaleString('sv').slice(5);
    const figures = `${(durationMs === null ? '' : duration(durationMs)).padStart(7)} ${(costUsd === null ? '' : dollars(costUsd)).padStart(6)}`;
    const said = fitted([result, reason].filter(Boolean).join(' '), Math.max((process.stdout.columns || 200) - 49, 30));
    return `  ${paint('dim', time)}  ${what.padEnd(phaseNameWidth + 1)} ${figures}  ${said}`.trimEnd();
  });
  return lines.join('\n');
}

export const show = (key: string, options: GlobalOptions) =>
  withBoard(options, async (store, board) => {
    const artifactStore = await openArtifacts(store.nats.connection);
    const row = findTicket(board, key);
    const entries: Entry[] = [];
    for (const actor of ['issue', 'ledger'] as const)
      await store.log.read({ of: { actor, id: row.id } }, (entry) => entries.push(entry));
    const [account, timeline] = [await readAccount(store, artifactStore, board, row), timelineOf(entries)];
    if (!row.outcome && (await findLiveWorkers(store)).length === 0)
      account.next = 'Nothing is running here, so it stands still. Run `issue-fixer serve`, or `fix` again.';
    await print(
      options.json
        ? JSON.stringify({ ...account, timeline })
        : `${describeAccount(account)}\n\n${describeTimeline(timeline)}`,
    );
    return exit.done;
  });
