import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ArtifactTree } from '../../events/artifact-tree.ts';
import { auditorId, sectionNames } from '../../events/audit.ts';
import { jsonFile } from '../../lib/files.ts';
import type { AuditorContext } from '../../machines/auditor/context.ts';
import { fillIn } from '../../projections/audit/prose.ts';
import { referencesOf } from '../../projections/audit/references.ts';
import { missingSections, type Report } from '../../projections/audit/report.ts';
import { rankRoadmap, toFollow } from '../../projections/audit/roadmap.ts';
import type { AuditorDeps, Performer } from './deps.ts';
import { type Measured, measureFindings, readMeasured } from './measure.ts';
import { rejection, type Written } from './write.ts';

export const reportPath = (
  { reportsFolder }: Pick<AuditorDeps, 'reportsFolder'>,
  cycle: number,
  isDraft: boolean,
  format: string,
) => join(reportsFolder, `audit-${cycle}${isDraft ? '-draft' : ''}.${format}`);

async function assemble({ findings }: Measured, artifacts: ArtifactTree, whyMissing: (section: string) => string) {
  const references = referencesOf(findings);
  const fill = (text: string) => fillIn(text, references);
  const prose = {} as Report['prose'];
  for (const section of sectionNames) {
    const written = await artifacts.result<Written>(`sections/${section}`);
    // The objections quote the model, and none of a rejected text may reach the reader.
    const missing = whyMissing(section).startsWith(rejection) ? rejection : whyMissing(section);
    prose[section] = written ? { text: fill(written.text) } : { missing };
  }
  const ideas = (await artifacts.result<Written>('sections/roadmap'))?.proposals ?? [];
  const filled = ideas.map((idea) => ({ ...idea, title: fill(idea.title), change: fill(idea.change) }));
  return { findings, prose, roadmap: rankRoadmap(findings, filled) };
}

async function writeOut(deps: AuditorDeps, report: Report) {
  const { cycle } = report.findings;
  const pages = deps.render(report);
  await mkdir(deps.reportsFolder, { recursive: true });
  for (const [format, text] of Object.entries(pages)) {
    await rm(reportPath(deps, cycle, true, format), { force: true });
    await writeFile(reportPath(deps, cycle, missingSections(report).length > 0, format), text);
  }
  return pages;
}

export const report: Performer = async (deps, { context, artifacts }) => {
  const whole = await assemble(await readMeasured(artifacts), artifacts, (section) => context.dropped[section] ?? '');
  const { html, md } = await writeOut(deps, whole);
  await artifacts.replace('report', { 'report.html': Buffer.from(html), 'report.md': Buffer.from(md) });
  await artifacts.replace('roadmap', { 'result.json': jsonFile(whole.roadmap) });
  await artifacts.replace('followed', { 'result.json': jsonFile(toFollow(whole.findings, whole.roadmap)) });
  return {};
};

/** What an audit that has to wait can already show. */
export async function assembleDraft(deps: AuditorDeps, context: AuditorContext, reason: string, signal: AbortSignal) {
  const artifacts = await ArtifactTree.open(deps.artifactStore, auditorId, context.artifacts);
  const measured = (await artifacts.result<Measured>('measure')) ?? (await measureFindings(deps, { context, signal }));
  return assemble(measured, artifacts, (section) => context.dropped[section] ?? reason);
}

/** Writes that draft, and records nothing. */
export async function writeDraft(deps: AuditorDeps, context: AuditorContext, reason: string, signal: AbortSignal) {
  const draft = await assembleDraft(deps, context, reason, signal);
  const isDraft = missingSections(draft).length > 0;
  if (isDraft) await writeOut(deps, draft);
  return isDraft;
}
