import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { auditorId, sectionNames } from '../../events/audit.ts';
import { Dossier } from '../../events/dossier.ts';
import { jsonFile } from '../../events/files.ts';
import type { AuditorContext } from '../../machines/auditor-context.ts';
import { fillIn } from '../../projections/audit/prose.ts';
import { referencesOf } from '../../projections/audit/references.ts';
import { missingSections, type Report } from '../../projections/audit/report.ts';
import { rankRoadmap, toFollow } from '../../projections/audit/roadmap.ts';
import type { Desk, Performer } from './desk.ts';
import { type Measured, measuredIn, takeMeasure } from './measure.ts';
import { rejection, type Written } from './write.ts';

export const reportPath = (
  { reportsFolder }: Pick<Desk, 'reportsFolder'>,
  cycle: number,
  isDraft: boolean,
  format: string,
) => join(reportsFolder, `audit-${cycle}${isDraft ? '-draft' : ''}.${format}`);

async function assemble({ findings }: Measured, dossier: Dossier, whyMissing: (section: string) => string) {
  const references = referencesOf(findings);
  const fill = (text: string) => fillIn(text, references);
  const prose = {} as Report['prose'];
  for (const section of sectionNames) {
    const written = await dossier.result<Written>(`sections/${section}`);
    // The objections quote the model, and none of a rejected text may reach the reader.
    const missing = whyMissing(section).startsWith(rejection) ? rejection : whyMissing(section);
    prose[section] = written ? { text: fill(written.text) } : { missing };
  }
  const ideas = (await dossier.result<Written>('sections/roadmap'))?.proposals ?? [];
  const filled = ideas.map((idea) => ({ ...idea, title: fill(idea.title), change: fill(idea.change) }));
  return { findings, prose, roadmap: rankRoadmap(findings, filled) };
}

async function writeOut(desk: Desk, report: Report) {
  const { cycle } = report.findings;
  const pages = desk.render(report);
  await mkdir(desk.reportsFolder, { recursive: true });
  for (const [format, text] of Object.entries(pages)) {
    await rm(reportPath(desk, cycle, true, format), { force: true });
    await writeFile(reportPath(desk, cycle, missingSections(report).length > 0, format), text);
  }
  return pages;
}

export const report: Performer = async (desk, { context, dossier }) => {
  const whole = await assemble(await measuredIn(dossier), dossier, (section) => context.dropped[section] ?? '');
  const { html, md } = await writeOut(desk, whole);
  await dossier.replace('report', { 'report.html': Buffer.from(html), 'report.md': Buffer.from(md) });
  await dossier.replace('roadmap', { 'result.json': jsonFile(whole.roadmap) });
  await dossier.replace('followed', { 'result.json': jsonFile(toFollow(whole.findings, whole.roadmap)) });
  return {};
};

/** Writes what an audit that has to wait can already show, and records nothing. */
export async function writeDraft(desk: Desk, context: AuditorContext, reason: string, signal: AbortSignal) {
  const dossier = await Dossier.open(desk.artifacts, auditorId, context.dossier);
  const measured = (await dossier.result<Measured>('measure')) ?? (await takeMeasure(desk, { context, signal }));
  const draft = await assemble(measured, dossier, (section) => context.dropped[section] ?? reason);
  const isDraft = missingSections(draft).length > 0;
  if (isDraft) await writeOut(desk, draft);
  return isDraft;
}
