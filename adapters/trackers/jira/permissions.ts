import type { Ticket } from '../../../events/ticket.ts';
import { UsageError } from '../../../lib/errors.ts';
import type { Jira } from './client.ts';
import { isPermanent, refusedWith } from './failures.ts';
import type { Marks } from './marks.ts';

const permissionNames = {
  ADD_COMMENTS: 'Add comments',
  EDIT_ISSUES: 'Edit issues',
  TRANSITION_ISSUES: 'Transition issues',
  CREATE_ATTACHMENTS: 'Create attachments',
  LINK_ISSUES: 'Link issues',
};

type Permission = keyof typeof permissionNames;

interface Answer {
  permissions?: Record<string, { havePermission?: boolean }>;
}

export const projectOf = ({ key }: { key: string }) => key.replace(/-\d+$/, '');

async function nameMissing(jira: Jira, wanted: Permission[], scope: object) {
  const { permissions }: Answer = await jira.permissions
    .getMyPermissions<Answer>({ ...scope, permissions: wanted.join() })
    // The project or the issue has gone, which is found where it is read.
    .catch((error) => (isPermanent(error) ? {} : Promise.reject(error)));
  const missing = wanted.filter((key) => permissions?.[key]?.havePermission === false);
  return missing.map((key) => `"${permissionNames[key]}"`).join(' and ');
}

/** What a comment can go without, as a sentence. */
export async function findMissingExtras(jira: Jira, projectKey: string) {
  const names = await nameMissing(jira, ['CREATE_ATTACHMENTS', 'LINK_ISSUES'], { projectKey });
  if (!names) return null;
  return `Our Jira account lacks ${names} in the project ${projectKey}, so a ticket there does not get all of its evidence and links. Grant that in the project's permissions.`;
}

/** What our account lacks, as a sentence. With no project or issue, that is what it lacks in every project. */
export async function findMissingPermissions(jira: Jira, marks: Marks, where: string, scope = {}) {
  const needed: Permission[] = ['ADD_COMMENTS'];
  if (Object.values(marks).some((mark) => 'field' in mark)) needed.push('EDIT_ISSUES');
  if (Object.values(marks).some((mark) => 'status' in mark)) needed.push('TRANSITION_ISSUES');
  const names = await nameMissing(jira, needed, scope);
  if (!names) return null;
  return `Our Jira account lacks ${names} ${where}. Grant that in the project's permissions, or set shadow: true.`;
}

export const checkProject = (jira: Jira, marks: Marks, projectKey: string) =>
  findMissingPermissions(jira, marks, `in the project ${projectKey}`, { projectKey });

/** A project's answer covers all its tickets only if it is no: a right may be the reporter's or the assignee's alone. */
export async function checkAccess(jira: Jira, marks: Marks, tickets: Pick<Ticket, 'id' | 'key'>[]) {
  const projects = new Map<string, string | null>();
  const problems = new Map<string, string>();
  for (const ticket of tickets) {
    const project = projectOf(ticket);
    if (!projects.has(project)) projects.set(project, await checkProject(jira, marks, project));
    const problem =
      projects.get(project) ?? (await findMissingPermissions(jira, marks, 'on this ticket', { issueId: ticket.id }));
    if (problem) problems.set(ticket.id, problem);
  }
  return problems;
}

/** No call lists a token's scopes. The gateway checks them before Jira finds that there is no issue 0 to edit. */
export const requireWriteScope = (jira: Jira) =>
  jira.issues.editIssue({ issueIdOrKey: '0' }).catch((error) => {
    if (refusedWith(error, 401)) throw new UsageError(error.message);
    if (!isPermanent(error)) throw error;
  });
