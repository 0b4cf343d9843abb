import { z } from 'zod';
import { auditorId, type RejectionCause, rejectionCauses } from '../../events/audit.ts';
import { jsonFile } from '../../lib/files.ts';
import { withTables } from '../../projections/kpi/tables.ts';
import { clip } from '../runtime/failures.ts';
import type { AuditorDeps, Performer } from './deps.ts';
import { auditorLimits } from './limits.ts';
import { runAgent } from './run-agent.ts';

/** Where people said nothing there is nothing to label, and a guess would pass for a finding. */
const unlabelled = `
  SELECT pull_request AS id, title, flatten(list((data -> 'comments' ->> '$[*].text') ORDER BY seq)) AS comments
  FROM outcomes JOIN tickets USING (ticket) JOIN review_events USING (pull_request)
  WHERE state = 'closed' AND rejection_cause IS NULL AND type = 'commented'
  GROUP BY pull_request, title, ended_at ORDER BY ended_at DESC, id LIMIT $most`;

async function mayLabelMore({ runtime, caps }: AuditorDeps) {
  const { used } = (await runtime.load('ledger', auditorId)).context;
  return Math.max(used.runs / caps.agentRuns, used.usd / caps.ticketUsd) < auditorLimits.auditLabelShareMax;
}

/** It runs until all are labelled, or else a cause's share would change between two audits of the same tickets. */
export const label: Performer = async (deps, job) => {
  const { auditLabelsMax } = auditorLimits;
  const found = await withTables(deps.runtime.log, deps.tablesPath, (query) =>
    query<{ id: string; title: string; comments: string[] }>(unlabelled, { most: auditLabelsMax + 1 }),
  );
  const rejected = found.slice(0, auditLabelsMax);
  if (rejected.length === 0) return {};

  const causes = z.enum(Object.keys(rejectionCauses) as RejectionCause[]);
  const quoted = rejected.map((one) => ({ ...one, comments: clip(one.comments.join('\n\n')) }));
  const { labels } = await runAgent(deps, job, 'label', {
    inputs: { 'rejected.json': jsonFile(quoted), 'causes.json': jsonFile(rejectionCauses) },
    schema: z.object({
      labels: z
        .array(z.object({ pullRequest: z.enum(rejected.map(({ id }) => id)), cause: causes }))
        .max(rejected.length),
    }),
  });
  const hasMore = found.length > labels.length && labels.length > 0 && (await mayLabelMore(deps));
  return hasMore ? { labels, hasMore } : { labels };
};
