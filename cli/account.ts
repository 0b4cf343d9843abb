import { join } from 'node:path';
import { ticketOf } from '../actors/ticket/status.ts';
import { writeEvidence } from '../actors/ticket/writing/evidence.ts';
import { nextStepOf } from '../actors/ticket/writing/next-step.ts';
import { ArtifactTree } from '../events/artifact-tree.ts';
import type { ArtifactStore } from '../events/artifacts.ts';
import { count } from '../lib/text.ts';
import { dollars } from '../machines/ledger.ts';
import type { Board, Row } from '../projections/board.ts';
import type { Store } from '../service/store.ts';
import { indented, outcomeStyles, painter } from './terminal.ts';

/** One ticket as `fix` and `show` give it: how it stands, what to do about it, and its evidence as files. */
export async function readAccount(store: Store, artifactStore: ArtifactStore, board: Board, row: Row) {
  const entry = await store.log.last('issue', row.id);
  const context = entry?.actor === 'issue' ? entry.context : null;
  const artifacts = await ArtifactTree.open(artifactStore, row.id, context?.artifacts ?? null);
  const evidence = context && (await writeEvidence(join(store.home, 'evidence'), { context, artifacts }));
  const { phases, ...summary } = ticketOf(board, row);
  return {
    ...summary,
    next: context && row.outcome ? nextStepOf(context) : null,
    evidence: evidence?.folder ?? null,
    description: evidence?.names.includes('description.md') ? join(evidence.folder, 'description.md') : null,
    evidenceFiles: evidence?.names ?? [],
    phases,
  };
}

export type Account = Awaited<ReturnType<typeof readAccount>>;

export function describeAccount(account: Account) {
  const paint = painter(process.stdout);
  const { key, title, outcome, attempts, rounds, agentRuns, costUsd } = account;
  const work = [count(attempts, 'attempt'), count(rounds, 'round'), count(agentRuns, 'agent run')].join(', ');
  const facts = {
    Why: account.reason,
    Introduced: account.introducedBy,
    Branch: account.branch,
    'Pull request': account.pullRequest,
    Description: account.description,
    Evidence: account.evidence && `${account.evidence}\n${account.evidenceFiles.join(', ')}`,
    Cost: `${dollars(costUsd)} (${work})`,
    Next: account.next,
  };
  const head = `${paint(outcome ? outcomeStyles[outcome] : 'cyan', outcome ?? 'unfinished')}  ${paint('bold', indented(key, 0))}  ${indented(title, 0)}`;
  const lines = Object.entries(facts).flatMap(([name, value]) =>
    value ? [`  ${paint('dim', name.padEnd(13))}${indented(value, 15)}`] : [],
  );
  return [head, ...lines].join('\n');
}
