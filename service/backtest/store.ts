import { mkdir, readdir, readFile, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { UsageError } from '../../lib/errors.ts';
import { jsonFile } from '../../lib/files.ts';
import { type Comparison, compare } from '../../projections/backtest/compare.ts';
import { type Backtest, backtestSchema } from '../../projections/backtest/record.ts';
import { renderBacktest } from '../../web/report/backtest.ts';
import type { Project } from '../project.ts';

type Home = Pick<Project, 'home'>;

export const backtestsFolder = ({ home }: Home) => join(home, 'backtests');

/** The repositories and installs of the backtest that is running. */
export const workFolder = (project: Home) => join(backtestsFolder(project), 'work');

/** A state folder of its own, with its own log. */
export const folderOf = (project: Home, id: number) => join(backtestsFolder(project), String(id));

export const reportPath = (project: Home, id: number) => join(folderOf(project, id), 'report.html');

export const readReport = (project: Home, id: number) => readFile(reportPath(project, id)).catch(() => null);

/** Newest first. */
export async function listIds(project: Home) {
  const names = await readdir(backtestsFolder(project)).catch(() => []);
  return names
    .filter((name) => /^\d+$/.test(name))
    .map(Number)
    .sort((a, b) => b - a);
}

const readBacktest = (project: Home, id: number) =>
  readFile(join(folderOf(project, id), 'backtest.json'), 'utf8')
    .then((text) => backtestSchema.parse(JSON.parse(text)))
    .catch(() => null);

/** Newest first. One that cannot be read hides no other. */
export async function listBacktests(project: Home): Promise<Backtest[]> {
  const all = await Promise.all((await listIds(project)).map((id) => readBacktest(project, id)));
  return all.filter((backtest) => backtest !== null);
}

export async function requireBacktest(project: Home, id: number) {
  const backtest = await readBacktest(project, id);
  if (backtest) return backtest;
  const known = (await listBacktests(project)).map((other) => other.id).join(', ');
  throw new UsageError(`There is no backtest ${id}. ${known ? `There are: ${known}.` : 'None has run here yet.'}`);
}

export async function comparisonOf(project: Home, backtest: Backtest) {
  const before = backtest.against === null ? null : await readBacktest(project, backtest.against);
  return before && compare(before, backtest);
}

export async function latestComparison(project: Home) {
  for (const backtest of await listBacktests(project)) {
    const comparison = backtest.finishedAt !== null && (await comparisonOf(project, backtest));
    if (comparison) return comparison;
  }
  return null;
}

async function replaceFile(path: string, content: string | Buffer) {
  await writeFile(`${path}.new`, content, { flush: true });
  await rename(`${path}.new`, path);
}

/** Writes the record and its report. Calls must take turns. */
export async function saveBacktest(project: Home, backtest: Backtest) {
  const folder = folderOf(project, backtest.id);
  await mkdir(folder, { recursive: true });
  await replaceFile(join(folder, 'backtest.json'), jsonFile(backtest));
  await replaceFile(reportPath(project, backtest.id), renderBacktest(backtest, await comparisonOf(project, backtest)));
}

/** The later backtest's report, with another comparison than its own. Gives its path. */
export async function saveComparison(project: Home, after: Backtest, comparison: Comparison) {
  const path = join(folderOf(project, after.id), `compared-with-${comparison.before}.html`);
  await replaceFile(path, renderBacktest(after, comparison));
  return path;
}
