import { messageOf } from '../../adapters/errors.ts';
import { auditorId } from '../../events/audit.ts';
import { Dossier } from '../../events/dossier.ts';
import { jsonFile } from '../../events/files.ts';
import { type Findings, gatherFindings } from '../../projections/audit/findings.ts';
import type { Review } from '../../projections/audit/proposal.ts';
import { withTables } from '../../projections/kpi/tables.ts';
import type { Desk, Performer, Task } from './desk.ts';
import { findLandings } from './landings.ts';

export interface Measured {
  findings: Findings;
  /** Why no commits could be matched. The figures come out regardless. */
  unread: string | null;
}

export async function takeMeasure(
  desk: Desk,
  { context, signal }: Pick<Task, 'context' | 'signal'>,
): Promise<Measured> {
  const { cycle, asOf, published } = context;
  const last = await Dossier.open(desk.artifacts, auditorId, published?.dossier ?? null);
  const earlier = (await last.result<Review[]>('followed')) ?? [];
  const unsettled = earlier.filter(({ settledIn }) => settledIn === null);

  let unread: string | null = null;
  const find = async () => (unsettled.length > 0 ? findLandings(await desk.home(), unsettled, signal) : {});
  const landings = await find().catch((error) => {
    signal.throwIfAborted();
    unread = `The commits could not be read. ${messageOf(error)}`;
    return null;
  });
  const findings = await withTables(desk.runtime.log, desk.tablesPath, (query) =>
    gatherFindings({ query, cycle, asOf, landings, minutes: desk.kpi.minutes }, earlier, desk.kpi),
  );
  return { findings, unread };
}

export const measure: Performer = async (desk, task) => {
  await task.dossier.replace('measure', { 'result.json': jsonFile(await takeMeasure(desk, task)) });
  return {};
};

export const measuredIn = async (dossier: Dossier): Promise<Measured> =>
  JSON.parse(String(await dossier.require('measure/result.json')));
