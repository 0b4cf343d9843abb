import { z } from 'zod';
import { videoNames } from '../../../proof/browser/video.ts';
import { html } from '../../report/markup.ts';
import { expiredText } from '../files.ts';
import { links } from '../links.ts';
import type { TicketView } from '../ticket-view.ts';
import { media } from './files.ts';
import { badge, duration, empty } from './parts.ts';

const stepsSchema = z.array(
  z.object({ title: z.string(), durationMs: z.number(), failed: z.boolean(), picture: z.string().nullable() }),
);

/** The run on one side of the fix that recorded its evidence. */
interface Take {
  label: string;
  folder: string;
  name: string;
}

async function traceLinks({ artifacts, entry, fileLink }: TicketView, { folder, name, label }: Take) {
  const path = `${folder}/${name}-trace.zip`;
  const hash = artifacts.hashOf(path);
  if (!hash) return null;
  if (!(await artifacts.isStored(path))) return html`<span>The trace has expired.</span>`;
  return html`<span><a href="${links.trace(entry.id, hash)}" target="_blank" rel="noopener" aria-label="Open the trace: ${label}">Open the trace</a> · <a href="${fileLink(path)}" download>Download</a></span>`;
}

/** The video where there is one, or else the picture and the reason. */
async function recording(view: TicketView, take: Take) {
  const { artifacts } = view;
  const { folder, name, label } = take;
  const video = videoNames(`${folder}/${name}`).find((path) => artifacts.hashOf(path));
  const picture = `${folder}/${name}.png`;
  if (!video && !artifacts.hashOf(picture)) return null;
  const plays = video && (await artifacts.isStored(video));
  const shown = plays ? media(view, video, label) : artifacts.hashOf(picture) && media(view, picture, label);
  const why = video
    ? `The video has expired. ${expiredText}`
    : 'This run has no video: its page painted nothing, or ffmpeg is missing or failed.';
  return html`<figure><figcaption class="apart"><b>${label}</b>${await traceLinks(view, take)}</figcaption>${shown}${!plays && html`<p class="note">${why}</p>`}</figure>`;
}

const readSteps = async ({ artifacts }: TicketView, { folder, name }: Take) =>
  stepsSchema.parse(JSON.parse(String((await artifacts.read(`${folder}/${name}-steps.json`)) ?? '[]')));

/** A row for each of the spec's steps, with the page as that step left it on each side. */
async function stepByStep(view: TicketView, takes: Take[]) {
  const all = await Promise.all(takes.map(async (take) => ({ ...take, steps: await readSteps(view, take) })));
  const sides = all.filter(({ steps }) => steps.length > 0);
  const [longest = []] = sides.map(({ steps }) => steps).sort((a, b) => b.length - a.length);
  const rows = longest.map(({ title }, index) => {
    const cells = sides.map(({ label, folder, steps }) => {
      const step = steps[index];
      const path = `${folder}/${step?.picture}`;
      const picture = view.artifacts.hashOf(path)
        ? media(view, path, `${label}, step ${index + 1}: ${title}`)
        : empty(step ? 'No picture was taken.' : 'The run did not get this far.');
      const result =
        step && html`<span>${badge(step.failed ? 'failed' : 'passed')} ${duration(step.durationMs)}</span>`;
      return html`<figure><figcaption class="apart"><span>${label}</span>${result}</figcaption>${picture}</figure>`;
    });
    return html`<li><h3>${index + 1}. ${title}</h3><div class="pair">${cells}</div></li>`;
  });
  return rows.length > 0 && html`<ol class="steps" aria-label="Step by step">${rows}</ol>`;
}

/** The app without the fix and with it, side by side. */
export async function beforeAndAfter(view: TicketView) {
  // A picture called "after" would suggest that a fix which was refused had worked.
  const after = view.entry.context.proof ? 'After' : 'With the unproven fix';
  const takes = [
    { label: 'Before', folder: 'confirm', name: 'before' },
    { label: after, folder: 'validate', name: 'after' },
    { label: "A person's confirmation", folder: 'validate', name: 'confirmation' },
  ];
  const recordings = await Promise.all(takes.map((take) => recording(view, take)));
  return html`<div class="takes">${recordings}</div>${await stepByStep(view, takes)}`;
}
