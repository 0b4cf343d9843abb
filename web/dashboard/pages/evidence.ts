import { confirm } from '../../../actors/ticket/phases/confirm.ts';
import { specPath } from '../../../actors/ticket/shared-artifacts.ts';
import { readResults } from '../../../actors/ticket/writing/results.ts';
import { html, type Markup } from '../../report/markup.ts';
import type { TicketView } from '../ticket-view.ts';
import { beforeAndAfter } from './comparison.ts';
import { diff } from './diff.ts';
import { fileList, textOf } from './files.ts';
import { badge, facts, section, table } from './parts.ts';
import { proofRecord } from './runs.ts';

const verdicts = (head: string, rows: [name: string, outcome: string, detail: string][]) =>
  rows.length > 0 &&
  table(
    [head, 'Result', 'Detail'],
    rows.map(([name, outcome, detail]) => [html`<code>${name}</code>`, badge(outcome), detail]),
    'runs',
  );

/** What was known at this moment: the proof, the diagnosis, the diff and the files. */
export async function evidence(view: TicketView) {
  const { artifacts, entry, fileLink } = view;
  const { context } = entry;
  const [known, confirmed, ticket] = await Promise.all([
    readResults({ context, artifacts }),
    confirm.readResult(artifacts),
    artifacts.read('collect/ticket.md'),
  ]);
  const { checks, challenges, comparison, analysis, fix, review, patch, spec } = known;
  const record = known.runs ?? confirmed;
  const folded = (id: string, title: string, content: Markup) =>
    html`<details id="${id}"><summary>${title}</summary>${content}</details>`;

  const proof = html`${await beforeAndAfter(view)}${record && proofRecord(record)}
${verdicts(
  'Check',
  checks.map(({ command, outcome, summary }) => [command, outcome, `It ${summary}`]),
)}
${verdicts(
  'Challenge',
  challenges.map(({ name, outcome, reason }) => [name, outcome, reason]),
)}
${spec && folded('spec', 'The spec', html`<p class="apart"><a href="${fileLink(specPath)}">repro.spec.ts</a><button type="button" data-copy="#spec pre">Copy</button></p>${textOf(specPath, Buffer.from(spec))}`)}`;
  const account = facts({
    Symptom: comparison?.symptom,
    Cause: analysis?.cause,
    Change: fix?.summary,
    Review: review?.reason,
  });
  const download = patch && html`<a href="${fileLink('fix/candidate.patch')}">The patch</a>`;

  return html`${[
    (record || checks.length > 0) && section('proof', 'Proof', proof),
    (comparison || analysis) && section('account', "The model's account", account),
    patch && download && section('diff', context.proof ? 'Diff' : 'Diff, unproven', diff(Buffer.from(patch)), download),
    ticket &&
      section('sources', 'Files', [
        folded('report', 'The ticket as it was read', textOf('ticket.md', ticket)),
        folded('files', `All ${artifacts.paths().length} files`, fileList(view, artifacts.paths().sort())),
      ]),
  ]}`;
}
