import { noUrls, statusJson, type Urls } from '../../projections/status.ts';
import { askService } from '../ask-service.ts';
import { describeBoard } from '../board-view.ts';
import { exit } from '../exit.ts';
import type { GlobalOptions } from '../project.ts';
import { withBoard } from '../store.ts';
import { print } from '../terminal.ts';

export async function status(options: GlobalOptions) {
  const { board, service } = await withBoard(options, async (store, board) => ({
    board,
    service: await askService<{ urls: Urls }>(store, 'urls'),
  }));
  const urls = service?.urls ?? noUrls;
  await print(options.json ? statusJson(board, urls) : describeBoard(board, urls, Date.now()));
  return exit.done;
}
