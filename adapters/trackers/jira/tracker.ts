import type { TicketSnapshot, Tracker } from '../tracker.ts';
import { connect } from './client.ts';
import { writeNotice } from './commenting.ts';
import { readContent } from './content.ts';
import type { Environment } from './credentials.ts';
import { isPermanent, refusedWith } from './failures.ts';
import { findIssue, isIssueId, searchIssues, withoutOrder } from './issues.ts';
import { jiraLimits } from './limits.ts';
import { applyMark } from './marking.ts';
import { marksFrom } from './marks.ts';
import { checkAccess } from './permissions.ts';
import type { JiraOptions } from './settings.ts';
import type { Issue } from './shapes.ts';
import { readSnapshot, snapshotFields } from './snapshot.ts';
import { findWarnings, verify } from './verify.ts';

/** One ticket that cannot be read must not hide the others. */
const leaveOut = (error: unknown) => (isPermanent(error) ? undefined : Promise.reject(error));

/** Throws `UsageError` if a credential is missing or an address is unfit. Makes no request until it is asked to. */
export function jiraTracker(options: JiraOptions, env: Environment): Tracker {
  const session = connect(options, env);
  const jira = session();
  const marks = marksFrom(options.marks);

  async function readSnapshots(issues: Issue[]) {
    const snapshots: TicketSnapshot[] = [];
    for (const issue of issues) {
      const seen = await readSnapshot(jira, issue).catch(leaveOut);
      if (seen) snapshots.push(seen.snapshot);
    }
    return snapshots;
  }

  async function look(idOrKey: string) {
    const issue = await findIssue(jira, idOrKey, snapshotFields);
    return issue && (await readSnapshot(jira, issue)).snapshot;
  }

  return {
    verify: () => verify(jira, marks),
    warnings: async () => (options.readOnly ? [] : findWarnings(jira, marks)),
    search: async () => readSnapshots(await searchIssues(jira, { jql: options.jql, fields: snapshotFields })),
    look,

    async lookMany(all) {
      const found = new Map<string, TicketSnapshot | null>();
      const known = all.filter(isIssueId);
      for (let start = 0; start < known.length; start += jiraLimits.pageSize) {
        const ids = known.slice(start, start + jiraLimits.pageSize);
        // One deleted id can make Jira refuse the whole query.
        const issues = await searchIssues(jira, { jql: `id in (${ids})`, fields: snapshotFields, ids }).catch(leaveOut);
        for (const snapshot of await readSnapshots(issues ?? [])) found.set(snapshot.id, snapshot);
        for (const id of ids.filter((one) => !found.has(one))) {
          const snapshot = await look(id).catch(leaveOut);
          if (snapshot !== undefined) found.set(id, snapshot);
        }
      }
      return found;
    },

    async wants(id) {
      if (!isIssueId(id)) return false;
      const jql = `id = ${id} AND (${withoutOrder(options.jql)})`;
      try {
        return (await searchIssues(jira, { jql, fields: ['status'], ids: [id] })).some((issue) => issue.id === id);
      } catch (error) {
        if (refusedWith(error, 400) && !(await findIssue(jira, id, ['status']))) return false;
        throw error;
      }
    },

    checkAccess: async (tickets) => (options.readOnly ? new Map() : checkAccess(jira, marks, tickets)),
    read: (id, signal) => readContent(session(signal), id, marks),
    mark: (id, mark, signal) => applyMark(session(signal), id, marks, mark),
    comment: (id, notice, signal) => writeNotice(session(signal), id, notice),
  };
}
