import { confirm } from '../../../actors/ticket/phases/confirm.ts';
import { patchPath, specPath } from '../../../actors/ticket/shared-artifacts.ts';
import { readResults, type TicketResults } from '../../../actors/ticket/writing/results.ts';
import type { Reach } from '../../../proof/reach/reach.ts';
import { html } from '../../report/markup.ts';
import type { TicketView } from '../ticket-view.ts';
import { beforeAndAfter } from './comparison.ts';
import { diff } from './diff.ts';
import { fileList, textOf } from './files.ts';
import { badge, facts, folded, section, table } from './parts.ts';
import { proofRecord } from './runs.ts';

const verdicts = (head: string, rows: [name: string, outcome: string, detail: string][]) =>
  rows.length > 0 &&
  table(
    [head, 'Result', 'Detail'],
    rows.map(([name, outcome, detail]) => [html`<code>${name}</code>`, badge(outcome), detail]),
    'runs',
  );

async function introducedBy({ artifacts }: TicketView, commit: NonNullable<TicketResults['introduction']>) {
  const { hash, subject, author, reason } = commit;
  const patch = await artifacts.read('bisect/commit.patch');
  const content = html`<div class="panel"><p><b>${subject}</b></p>${facts({ Commit: html`<code>${hash}</code>`, Author: author })}
<p class="note">${reason}</p>${patch && folded('introduced-diff', 'What it changed', diff(patch))}</div>`;
  return section('introduced', 'The commit that brought the bug', content);
}

function fixDiff({ entry, fileLink }: TicketView, patch: string, parts: Reach['parts'] = []) {
  const isAllNeeded = parts.length > 0 && parts.every(({ outcome }) => outcome === 'needed' || outcome === 'test');
  const content = html`${diff(Buffer.from(patch), parts)}${isAllNeeded && html`<p class="note">Each part of the fix was taken away in turn, and the spec needs them all.</p>`}`;
  const download = html`<a href="${fileLink(patchPath)}">The patch</a>`;
  return section('diff', entry.context.proof ? 'Diff' : 'Diff, unproven', content, download);
}

/** What was known at this moment: the proof, the diagnosis, the diff and the files. */
export async function evidence(view: TicketView) {
  const { artifacts, entry, fileLink } = view;
  const { context } = entry;
  const [known, confirmed, ticket] = await Promise.all([
    readResults({ context, artifacts }),
    confirm.readResult(artifacts),
    artifacts.read('collect/ticket.md'),
  ]);
  const { checks, challenges, comparison, analysis, fix, review, patch, spec, introduction, reach } = known;
  const record = known.runs ?? confirmed;

  const proof = html`${await beforeAndAfter(view)}${record && proofRecord(record)}
${verdicts(
  'Check',
  checks.map(({ command, outcome, summary }) => [command, outcome, `It ${summary}`]),
)}
${verdicts(
  "The repository's test",
  known.silencedTests.map(({ name, how }) => [name, 'changed', `It ${how}.`]),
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
    'Not checked': review?.notChecked?.join(' '),
  });

  return html`${[
    (record || checks.length > 0) && section('proof', 'Proof', proof),
    (comparison || analysis) && section('account', "The model's account", account),
    introduction && (await introducedBy(view, introduction)),
    patch && fixDiff(view, patch, reach?.parts),
    ticket &&
      section('sources', 'Files', [
        folded('report', 'The ticket as it was read', textOf('ticket.md', ticket)),
        folded('files', `All ${artifacts.paths().length} files`, fileList(view, artifacts.paths().sort())),
      ]),
  ]}`;
}
