import type { Jira } from './client.ts';
import { refusedWith } from './failures.ts';
import { getIssue } from './issues.ts';
import { choices, isValue, type MakeError, type StatusMark } from './marks.ts';
import { type Issue, isCalled, type ScreenField, type Transition } from './shapes.ts';

type Given = NonNullable<StatusMark['fields']>[string];

function oneValue(jira: Jira, { name, schema, allowedValues }: ScreenField, given: string, makeError: MakeError) {
  if (allowedValues) {
    const option = allowedValues.find((candidate) => isValue(candidate, given));
    if (option) return { id: option.id };
    const names = allowedValues.map((one) => one.value ?? one.name);
    throw makeError(`"${name}" has no option "${given}". Choose from: ${choices(names)}.`);
  }
  const type = schema?.items ?? schema?.type;
  if (type === 'number') return Number(given);
  if (type === 'user') return jira.isCloud ? { accountId: given } : { name: given };
  const isRichText = schema?.custom?.endsWith(':textarea') || /^(description|environment)$/.test(schema?.system ?? '');
  if (!jira.isCloud || !isRichText) return given;
  return { type: 'doc', version: 1, content: [{ type: 'paragraph', content: [{ type: 'text', text: given }] }] };
}

function fieldValue(jira: Jira, field: ScreenField, given: Given, makeError: MakeError) {
  const values = [given].flat().map((one) => oneValue(jira, field, String(one), makeError));
  return field.schema?.type === 'array' ? values : values[0];
}

/** The fields on a transition's screen, each with the value that the mark gives it. Jira refuses any other field. */
const screenOf = ({ fields = {} }: Transition, mark: StatusMark) =>
  Object.entries(fields).map(([id, field]) => ({
    id,
    field,
    given: Object.entries(mark.fields ?? {}).find(([name]) => isCalled({ id, name: field.name }, name))?.[1],
  }));

const unfilled = (transition: Transition, mark: StatusMark) =>
  screenOf(transition, mark)
    .filter(({ field, given }) => field.required && !field.hasDefaultValue && given === undefined)
    .map(({ field }) => field.name);

/** The transitions that an issue has now, and the one of them that suits a mark best. */
async function findTransition(jira: Jira, issue: Issue, mark: StatusMark) {
  const request = { issueIdOrKey: issue.id, expand: 'transitions.fields' };
  const { transitions } = await jira.issues.getTransitions<{ transitions: Transition[] }>(request);
  // A transition's own name says nothing of where it leads.
  const [transition] = transitions
    .filter(({ to }) => isCalled(to, mark.status))
    .sort((a, b) => unfilled(a, mark).length - unfilled(b, mark).length);
  return { transitions, transition };
}

const valuesFor = (jira: Jira, transition: Transition, mark: StatusMark, makeError: MakeError) =>
  screenOf(transition, mark).flatMap(({ id, field, given }) =>
    given === undefined ? [] : [[id, fieldValue(jira, field, given, makeError)]],
  );

function requireFilled(transition: Transition, mark: StatusMark, makeError: MakeError) {
  const required = unfilled(transition, mark);
  if (required.length === 0) return;
  throw makeError(
    `The transition "${transition.name}" requires ${choices(required)}. Give each a value under the mark's "fields".`,
  );
}

/** Throws if the mark's fields do not suit its transition. Jira shows only those from the issue's present status. */
export async function checkFields(jira: Jira, issue: Issue, mark: StatusMark, makeError: MakeError) {
  const { transition } = await findTransition(jira, issue, mark);
  if (!transition) return;
  valuesFor(jira, transition, mark, makeError);
  requireFilled(transition, mark, makeError);
}

export async function moveTo(jira: Jira, issue: Issue, mark: StatusMark, makeError: MakeError) {
  const issueIdOrKey = issue.id;
  const { transitions, transition } = await findTransition(jira, issue, mark);
  if (!transition)
    throw makeError(
      `Our account has no transition from "${issue.fields.status?.name}" to "${mark.status}". ` +
        `It can go to: ${choices(transitions.map(({ to }) => to.name))}.`,
    );
  const values = valuesFor(jira, transition, mark, makeError);
  try {
    const fields = values.length > 0 ? Object.fromEntries(values) : undefined;
    await jira.issues.doTransition({ issueIdOrKey, transition: { id: transition.id }, fields });
  } catch (error) {
    if (!refusedWith(error, 400, 409)) throw error;
    if (isCalled((await getIssue(jira, issue.id, ['status'])).fields.status, mark.status)) return;
    if (error.status === 400) requireFilled(transition, mark, makeError);
    throw error;
  }
}
