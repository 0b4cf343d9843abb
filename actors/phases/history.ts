import MiniSearch from 'minisearch';
import { Dossier } from '../../events/dossier.ts';
import { jsonFile } from '../../events/files.ts';
import { limits } from '../../events/limits.ts';
import type { ReviewComment } from '../../events/outcome.ts';
import type { ModelResult } from '../../events/results.ts';
import type { Row } from '../../projections/board.ts';
import { clip } from '../runtime/trouble.ts';
import type { Kit, Phase } from './kit.ts';

/** The most similar first. Titles say little, so the newest tickets fill whatever room is left. */
function similarTo(text: string, earlier: Row[]) {
  const index = new MiniSearch<Row>({ fields: ['key', 'title'] });
  index.addAll(earlier);
  const byId = new Map(earlier.map((row) => [row.id, row]));
  const found = index.search(clip(text, limits.historyQuoteCharsMax)).flatMap(({ id }) => byId.get(id) ?? []);
  return [...new Set([...found, ...earlier.toReversed()])].slice(0, limits.similarTicketsMax);
}

async function receptionOf({ runtime }: Kit, pullRequestId: string) {
  const comments: string[] = [];
  await runtime.log.read({ of: { actor: 'outcome', id: pullRequestId } }, ({ type, data }) => {
    if (type === 'commented') comments.push(...(data.comments as ReviewComment[]).map(({ text }) => text));
  });
  const { result, files } = (await runtime.load('outcome', pullRequestId)).context;
  const state = result === 'closed' ? 'rejected' : (result ?? 'open');
  return { state, files, reviewersSaid: clip(comments.join('\n\n'), limits.historyQuoteCharsMax) };
}

async function accountOf(kit: Kit, row: Row) {
  const { context } = await kit.runtime.load('issue', row.id);
  const dossier = await Dossier.open(kit.artifacts, row.id, context.dossier);
  const [text, analysis] = await Promise.all([
    dossier.read('collect/ticket.md'),
    dossier.result<ModelResult<'analyze'>>('analyze'),
  ]);
  const pullRequest = context.publication?.pullRequest;
  return {
    key: row.key,
    title: row.title,
    outcome: row.outcome ?? 'being worked on',
    reason: row.reason,
    text: text && clip(String(text), limits.historyQuoteCharsMax),
    cause: analysis?.cause,
    files: analysis?.files,
    pullRequest: pullRequest ? { url: pullRequest.url, ...(await receptionOf(kit, pullRequest.id)) } : undefined,
  };
}

export const history: Phase = async (kit, { id, context, dossier, signal }) => {
  const board = await kit.board();
  const admitted = board.rows.get(id)?.admitted ?? Infinity;
  // Of two tickets in the works only the later sees the other, or each could be declined as the other's duplicate.
  const earlier = [...board.rows.values()].filter(
    (row) => row.id !== id && row.awaits !== 'operator' && (row.admitted < admitted || row.outcome === 'published'),
  );
  const text = String(await dossier.require('collect/ticket.md'));
  const similar = await Promise.all(
    similarTo(`${context.ticket.title}\n${text}`, earlier).map((row) => accountOf(kit, row)),
  );

  const ownPullRequests = new Set<string>();
  await kit.runtime.log.read({ of: { actor: 'issue', id } }, (entry) => {
    const pullRequest = (entry.context as typeof context).publication?.pullRequest;
    if (pullRequest) ownPullRequests.add(pullRequest.id);
  });
  const whys = await dossier.files(dossier.paths('rounds').filter((path) => path.endsWith('/why.md')));
  const open = await kit.forge.openPullRequests(signal);
  const result = {
    similarTickets: similar,
    earlierRoundsOfThisTicket: Object.values(whys).map(String),
    earlierPullRequestsOfThisTicket: await Promise.all([...ownPullRequests].map((one) => receptionOf(kit, one))),
    openPullRequests: open
      .slice(0, limits.historyPullRequestsMax)
      .map(({ url, title, files }) => ({ url, title, files: files.slice(0, limits.historyPullRequestsMax) })),
  };
  await dossier.replace('history', { 'result.json': jsonFile(result) });
  return {};
};
