import { join } from 'node:path';
import { writeEvidence } from '../actors/writing/evidence.ts';
import { nextStepOf } from '../actors/writing/next-step.ts';
import { count } from '../adapters/text.ts';
import type { ArtifactStore } from '../events/artifacts.ts';
import { Dossier } from '../events/dossier.ts';
import type { IssueContext } from '../machines/issue-context.ts';
import { dollars } from '../machines/ledger.ts';
import { whyUnreadable } from '../machines/readable.ts';
import type { Board, Row } from '../projections/board.ts';
import { ticketOf } from '../projections/status.ts';
import type { Store } from './store.ts';
import { indented, outcomeStyles, painter } from './terminal.ts';

/** One ticket as `fix` and `show` give it: how it stands, what to do about it, and its evidence as files. */
export async function accountOf(store: Store, artifacts: ArtifactStore, board: Board, row: Row) {
  const entry = await store.log.last('issue', row.id);
  const context = entry && !whyUnreadable(entry) ? (entry.context as IssueContext) : null;
  const dossier = await Dossier.open(artifacts, row.id, context?.dossier ?? null);
  const evidence = context && (await writeEvidence(join(store.home, 'evidence'), { context, dossier }));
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

export type Account = Awaited<ReturnType<typeof accountOf>>;

export function describeAccount(account: Account) {
  const paint = painter(process.stdout);
  const { key, title, outcome, attempts, rounds, agentRuns, costUsd } = account;
  const work = [count(attempts, 'attempt'), count(rounds, 'round'), count(agentRuns, 'agent run')].join(', ');
  const facts = {
    Why: account.reason,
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
