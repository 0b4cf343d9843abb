import MiniSearch from 'minisearch';
import type { OpenPullRequest } from '../../../adapters/forges/forge.ts';
import { ArtifactTree } from '../../../events/artifact-tree.ts';
import type { Ticket } from '../../../events/ticket.ts';
import { jsonFile } from '../../../lib/files.ts';
import type { Row } from '../../../projections/board.ts';
import { clip, toBreakerEvent } from '../../runtime/failures.ts';
import { mayBeConfidential } from '../confidential.ts';
import { definePhase } from '../define-phase.ts';
import type { PhaseDeps } from '../deps.ts';
import { ticketLimits } from '../limits.ts';
import { readEarlierRounds } from '../rounds.ts';
import { readTicketText } from '../shared-artifacts.ts';
import { analyze } from './analyze.ts';

/** The most similar first. Titles say little, so the newest tickets fill whatever room is left. */
function similarTo(text: string, earlier: Row[]) {
  const index = new MiniSearch<Row>({ fields: ['key', 'title'] });
  index.addAll(earlier);
  const byId = new Map(earlier.map((row) => [row.id, row]));
  const found = index.search(clip(text, ticketLimits.historyQuoteCharsMax)).flatMap(({ id }) => byId.get(id) ?? []);
  return [...new Set([...found, ...earlier.toReversed()])].slice(0, ticketLimits.similarTicketsMax);
}

async function readReception({ runtime }: PhaseDeps, pullRequestId: string) {
  const comments: string[] = [];
  await runtime.log.read({ of: { actor: 'outcome', id: pullRequestId } }, (entry) => {
    if (entry.actor === 'outcome' && entry.type === 'commented')
      comments.push(...entry.data.comments.map(({ text }) => text));
  });
  const { result, files } = (await runtime.load('outcome', pullRequestId)).context;
  const state = result === 'closed' ? 'rejected' : (result ?? 'open');
  return { state, files, reviewersSaid: clip(comments.join('\n\n'), ticketLimits.historyQuoteCharsMax) };
}

/** What one ticket's agent reads may be quoted anywhere. A security level may have been set since the other finished. */
async function isWithheld({ trackerFor }: PhaseDeps, ticket: Ticket) {
  if (ticket.source === 'file') return false;
  const snapshot = await trackerFor(ticket)
    .look(ticket.id)
    .catch((error) => (toBreakerEvent(error) ? Promise.reject(error) : null));
  // What it was given while it was confidential, such as restricted comments, is still in its record.
  return ticket.confidential || mayBeConfidential(ticket, snapshot);
}

/** Our pull requests are titled after their tickets. */
async function withoutWithheld(deps: PhaseDeps, pullRequests: OpenPullRequest[], rows: Row[]) {
  const shown: OpenPullRequest[] = [];
  for (const pullRequest of pullRequests) {
    const row = rows.find((each) => each.pullRequest === pullRequest.url && each.awaits !== 'operator');
    if (!row || !(await isWithheld(deps, (await deps.runtime.load('issue', row.id)).context.ticket)))
      shown.push(pullRequest);
  }
  return shown;
}

/** A comment may have been restricted since it was read, so only the ticket's own text is quoted. */
const withoutComments = (text: string) => text.replace(/\n\n(## Comment by |Work log: ).*/s, '');

async function readEarlierTicket(deps: PhaseDeps, row: Row) {
  const { context } = await deps.runtime.load('issue', row.id);
  if (await isWithheld(deps, context.ticket)) return [];
  const artifacts = await ArtifactTree.open(deps.artifactStore, row.id, context.artifacts);
  const [text, analysis] = await Promise.all([artifacts.read('collect/ticket.md'), analyze.readResult(artifacts)]);
  const pullRequest = context.publication?.pullRequest;
  return {
    key: row.key,
    title: row.title,
    outcome: row.outcome ?? 'being worked on',
    reason: row.reason,
    text: text && clip(withoutComments(String(text)), ticketLimits.historyQuoteCharsMax),
    cause: analysis?.cause,
    files: analysis?.files,
    pullRequest: pullRequest ? { url: pullRequest.url, ...(await readReception(deps, pullRequest.id)) } : undefined,
  };
}

export const history = definePhase({
  name: 'history',
  summary: 'Find similar tickets, earlier rounds and why people rejected them',
  needs: ['forge', 'tracker'],
  minutes: 2,
  verdicts: {},
  async run(deps, { id, context, artifacts, signal }) {
    const board = await deps.board();
    const admitted = board.rows.get(id)?.admitted ?? Infinity;
    // Of two tickets in the works only the later sees the other, or each could be declined as the other's duplicate.
    const earlier = [...board.rows.values()].filter(
      (row) => row.id !== id && row.awaits !== 'operator' && (row.admitted < admitted || row.outcome === 'published'),
    );
    const text = await readTicketText(artifacts);
    const similar = await Promise.all(
      similarTo(`${context.ticket.title}\n${text}`, earlier).map((row) => readEarlierTicket(deps, row)),
    );

    const ownPullRequests = new Set<string>();
    await deps.runtime.log.read({ of: { actor: 'issue', id } }, (entry) => {
      const pullRequest = entry.actor === 'issue' && entry.context.publication?.pullRequest;
      if (pullRequest) ownPullRequests.add(pullRequest.id);
    });
    const open = (await deps.forge.openPullRequests(signal))
      .filter(({ isFromOutside }) => !isFromOutside)
      .slice(0, ticketLimits.historyPullRequestsMax);
    const result = {
      similarTickets: similar.flat(),
      earlierRoundsOfThisTicket: await readEarlierRounds(artifacts),
      earlierPullRequestsOfThisTicket: await Promise.all([...ownPullRequests].map((one) => readReception(deps, one))),
      openPullRequests: (await withoutWithheld(deps, open, [...board.rows.values()])).map(({ url, title, files }) => ({
        url,
        title,
        files: files.slice(0, ticketLimits.historyPullRequestsMax),
      })),
    };
    await artifacts.replace('history', { 'result.json': jsonFile(result) });
    return {};
  },
});
