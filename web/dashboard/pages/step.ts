import { phases } from '../../../actors/ticket/phases.ts';
import type { LiveSteps } from '../../../events/live.ts';
import { dollars } from '../../../machines/ledger.ts';
import { isPhase } from '../../../machines/ticket/phases.ts';
import { proofRecordSchema } from '../../../proof/record.ts';
import { html, sentences } from '../../report/markup.ts';
import { notFound } from '../files.ts';
import { links } from '../links.ts';
import { startOf, type TicketEntry, type TicketView } from '../ticket-view.ts';
import { preview } from './files.ts';
import type { Page } from './layout.ts';
import { liveSections } from './live.ts';
import { badge, empty, facts, section, time } from './parts.ts';
import { proofRecord } from './runs.ts';
import { expenseOf } from './timeline.ts';

const folderOf = (path: string) => path.slice(0, path.indexOf('/'));
const nameOf = (path: string) => path.slice(path.indexOf('/') + 1);

const titles: Record<string, string> = {
  'result.json': 'Result',
  'invalid-result.json': 'Result that was refused',
  'prompt.md': 'Prompt',
  'transcript.jsonl': 'Transcript',
};
const rankOf = (path: string) => ({ 'result.json': -1, 'prompt.md': 1, 'transcript.jsonl': 2 })[nameOf(path)] ?? 0;

/** What a run left behind: its own folder, and any other that it wrote to. Archiving a round is not its work. */
function listPaths(before: TicketView, { artifacts, entry }: TicketView) {
  const changed = artifacts.paths().filter((path) => artifacts.hashOf(path) !== before.artifacts.hashOf(path));
  const written = new Set(changed.map(folderOf));
  if (entry.type === 'phase.completed') written.add(entry.data.phase);
  written.delete('rounds');
  return artifacts
    .paths()
    .filter((path) => written.has(folderOf(path)))
    .sort((a, b) => rankOf(a) - rankOf(b));
}

async function fileSection(view: TicketView, path: string) {
  const content = /^(confirm|validate)\/result\.json$/.test(path)
    ? proofRecord(proofRecordSchema.parse(await view.artifacts.result(folderOf(path))))
    : await preview(view, path);
  const link = html`<a href="${view.fileLink(path)}">${path}</a>`;
  return section(`file-${encodeURIComponent(path)}`, titles[nameOf(path)] ?? nameOf(path), content, link);
}

/** The start of the run that an event started or ended. */
function findStart(now: TicketView, number: string) {
  const named = now.entries[Number(number) - 1];
  const ended = now.timeline.find(({ seq, step }) => seq === named?.seq && step !== null)?.step;
  const start = ended ? now.entries[startOf(now, ended) - 1] : named;
  if (start?.type === 'phase.started') return start;
  throw notFound(`No phase started or ended with event ${number} of ${now.row.key}.`);
}

/** One run of one phase, which may still be going on. `now` is the ticket after its newest event. */
export async function stepPage(now: TicketView, number: string, liveSteps: LiveSteps): Promise<Page> {
  const { row, entries } = now;
  const start = findStart(now, number);
  const { step, phase, model } = start.data;
  const item = now.timeline.find((one) => one.step === step);
  const end = entries.find(({ seq }) => seq === item?.seq) ?? start;
  const [before, after, live] = await Promise.all([now.at(start), now.at(end), liveSteps.read(row.id, step)]);

  const paths = listPaths(before, after);
  const files = await Promise.all(paths.map((path) => fileSection(after, path)));
  const sections = [...files, ...liveSections(live ?? {}, paths.map(nameOf), item !== undefined)];
  const nothing = item ? 'This run left no files.' : 'It has nothing to show yet.';

  const starts = entries.filter(({ type }) => type === 'phase.started');
  const neighbour = (other: TicketEntry | undefined, label: (name: string) => string) =>
    other && html`<a href="${links.step(row.id, entries.indexOf(other) + 1)}">${label(other.state)}</a>`;
  const [previous, next] = [-1, 1].map((offset) => starts[starts.indexOf(start) + offset]);
  const result = item ? item.result : 'running';

  return {
    title: `${row.key}: ${phase}`,
    place: 'Tickets',
    content: html`<div class="narrow"><header class="heading"><div><p><a href="${links.ticket(row.id)}"><span class="key">${row.key}</span> ${row.title}</a></p>
<h1>${phase} ${result && badge(result)}</h1></div>
<nav class="choices" aria-label="Other phases">${neighbour(previous, (name) => `← ${name}`)}${neighbour(next, (name) => `${name} →`)}</nav></header>
<div class="panel">${item?.reason && html`<p class="said">${sentences(item.reason)}</p>`}${facts({
      Job: isPhase(phase) && phases[phase].summary,
      Started: html`${time(start.at)} · <a href="${links.ticket(row.id)}?event=${after.number}">the ticket as it then stood</a>`,
      Took: item && expenseOf(item),
      'Cost so far': !item && live?.costUsd && dollars(live.costUsd),
      Model: model,
    })}</div>${sections.length > 0 ? sections : html`<section>${empty(nothing)}</section>`}</div>`,
  };
}
