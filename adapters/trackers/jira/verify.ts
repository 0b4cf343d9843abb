import { UsageError } from '../../../lib/errors.ts';
import type { Jira } from './client.ts';
import { isPermanent, refusedWith } from './failures.ts';
import { findIssue, searchIssues, withoutOrder } from './issues.ts';
import { choices, fieldCalled, type MakeError, type Marks, writable } from './marks.ts';
import {
  checkProject,
  findMissingExtras,
  findMissingPermissions,
  projectOf,
  requireWriteScope,
} from './permissions.ts';
import { type Field, type Issue, isCalled, isDone, type Status } from './shapes.ts';
import { checkFields } from './transitions.ts';

const checkAddress = 'Check tracker.url, tracker.apiUrl and tracker.edition.';

const firstPage = (jira: Jira, jql: string) =>
  searchIssues(jira, { jql, fields: ['status'], pagesMax: 1 }).catch((error) => {
    if (refusedWith(error, 400)) throw new UsageError(`Correct tracker.jql, which is "${jql}". ${error.message}`);
    throw refusedWith(error, 404, 410) ? new UsageError(`${error.message} ${checkAddress}`) : error;
  });

/** The edit screen of an open ticket, which is where Jira lists a field's options. */
async function fetchEditScreen(jira: Jira, issues: Issue[]) {
  const open = issues.find(({ fields }) => !isDone(fields.status));
  return open && (await findIssue(jira, open.id, ['status'], 'editmeta'))?.editmeta?.fields;
}

/** The newest tickets of each project that a query names. They give its key, which the query may not. */
async function sampleProjects(jira: Jira, jql: string) {
  const clauses = [...jql.matchAll(/\bproject\s*(?:=\s*("[^"]+"|'[^']+'|\w+)|in\s*\(([^()]+)\))/gi)];
  const names = clauses.flatMap(([, one, list]) => one ?? list?.match(/"[^"]+"|'[^']+'|\w+/g) ?? []);
  const samples: { key: string; issues: Issue[] }[] = [];
  for (const name of new Set(names)) {
    const query = { jql: `project = ${name} ORDER BY created DESC`, fields: ['status'], pagesMax: 1 };
    // The words may have stood inside a quoted text.
    const issues = await searchIssues(jira, query).catch((error) =>
      isPermanent(error) ? null : Promise.reject(error),
    );
    if (issues) samples.push({ key: issues[0] ? projectOf(issues[0]) : name.replace(/["']/g, ''), issues });
  }
  return samples;
}

/** By project, what our account lacks there. Throws if that leaves no ticket that could be worked on. */
async function checkPermissions(jira: Jira, marks: Marks, named: string[], found: Issue[]) {
  if (jira.options.apiUrl) await requireWriteScope(jira);
  const projects = new Set([...named, ...found.map(projectOf)]);
  const problems = new Map<string, string>();
  for (const project of projects) {
    const problem = await checkProject(jira, marks, project);
    if (problem) problems.set(project, problem);
  }
  if (named.length > 0 && problems.size === projects.size) throw new UsageError([...problems.values()].join('\n'));
  const everywhere = await findMissingPermissions(jira, marks, 'in every project');
  if (everywhere) throw new UsageError(everywhere);
  return problems;
}

function checkStatus(statuses: Status[], state: string, wanted: string, makeError: MakeError) {
  const matches = statuses.filter((status) => isCalled(status, wanted));
  if (matches.length === 0)
    throw makeError(`Jira has no status "${wanted}". Choose from: ${choices(statuses.map(({ name }) => name))}.`);
  if (['working', 'waiting'].includes(state) && matches.every(isDone))
    throw makeError(`"${wanted}" closes a ticket, which ends our work on it. Choose an open status.`);
}

export async function verify(jira: Jira, marks: Marks) {
  const { jql, readOnly } = jira.options;
  if (!withoutOrder(jql))
    throw new UsageError('tracker.jql would take every ticket. Restrict it, as in: labels = ai-fix');
  await jira.signIn().catch((error) => {
    const isElsewhere = refusedWith(error, 200, 301, 302, 303, 307, 308, 404, 410) && error.detail.kind !== 'fatal';
    throw isElsewhere ? new UsageError(`${error.message} ${checkAddress}`) : error;
  });
  const found = await firstPage(jira, jql);
  const samples = await sampleProjects(jira, jql);
  const named = samples.map(({ key }) => key);
  const problems = readOnly ? new Map<string, string>() : await checkPermissions(jira, marks, named, found);
  const inWritableProject = (issue: Issue) => !problems.has(projectOf(issue));
  const screen = await fetchEditScreen(jira, found.filter(inWritableProject));
  // With an empty queue, another ticket of the project shows the options, though perhaps not the same screen.
  const similarScreen =
    screen ?? (await fetchEditScreen(jira, samples.flatMap(({ issues }) => issues).filter(inWritableProject)));
  const [statuses, fields] = await Promise.all([
    jira.statuses.getStatuses<Status[]>(),
    jira.fields.getFields<Field[]>(),
  ]);

  for (const [state, mark] of Object.entries(marks)) {
    const makeError: MakeError = (problem) => new UsageError(`tracker.marks.${state} cannot work. ${problem}`);
    if ('status' in mark) {
      checkStatus(statuses, state, mark.status, makeError);
      continue;
    }
    const field = fieldCalled(fields, mark.field, makeError);
    if (field.schema?.items === 'string' && /^$|\s/.test(mark.value))
      throw makeError(`The label "${mark.value}" must be one word. Use hyphens for spaces.`);
    // An account that may only read, as in shadow mode, sees an empty screen.
    const onScreen = similarScreen?.[field.id];
    if (onScreen || Object.keys(screen ?? {}).length > 0) writable(field, mark.value, onScreen, makeError);
  }
  return [...problems.values()];
}

/** Judged by one open ticket of each project, as far as there is one. */
export async function findWarnings(jira: Jira, marks: Marks) {
  const samples = await sampleProjects(jira, jira.options.jql);
  const issues = [...(await firstPage(jira, jira.options.jql)), ...samples.flatMap((sample) => sample.issues)];
  const warnings: (string | null)[] = [];
  for (const project of new Set([...samples.map(({ key }) => key), ...issues.map(projectOf)])) {
    warnings.push(await findMissingExtras(jira, project));
    const open = issues.find((issue) => projectOf(issue) === project && !isDone(issue.fields.status));
    for (const [state, mark] of Object.entries(marks)) {
      if (!open || !('status' in mark)) continue;
      const makeError: MakeError = (problem) =>
        new UsageError(`tracker.marks.${state} may fail in ${project}. ${problem}`);
      await checkFields(jira, open, mark, makeError).catch((error) => {
        if (error instanceof UsageError) warnings.push(error.message);
        else if (!isPermanent(error)) throw error;
      });
    }
  }
  return warnings.filter((warning) => warning !== null);
}
