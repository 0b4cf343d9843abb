import type { Archive } from '../archive.ts';
import { joinWithinBounds } from '../text-bounds.ts';
import { connect, type Jira } from './client.ts';
import type { Environment } from './credentials.ts';
import { downloadAll } from './downloads.ts';
import { readFields } from './fields.ts';
import { findIssue, getIssue } from './issues.ts';
import { jiraLimits } from './limits.ts';
import { type Gathered, readRichText } from './rich-text.ts';
import type { JiraOptions } from './settings.ts';
import { type Attachment, type Field, type Issue, isDone, type Named, type User, userId } from './shapes.ts';
import { readSnapshot, snapshotFields } from './snapshot.ts';

/** One edit. Data Center names a field and gives no id. */
interface History {
  created: string;
  items: { field: string; fieldId?: string; fromString?: string | null }[];
}

interface IssueWithPast extends Issue {
  schema?: Record<string, Field['schema']>;
  changelog?: { histories: History[]; total: number };
}

/** Teams have their own words for a bug, so only the usual words for something else are known. */
const noBug = /^(story|epic|initiative|task|sub-?task|improvement|(new )?feature|spike)$/i;
const notFixed = /won.?t|duplicate|cannot reproduce|declined|invalid|not a bug/i;

/** Other custom fields may be computed, like the list of pull requests, and then change with no record. */
const typedByPeople = /customfieldtypes:(textarea|textfield|url|select|multiselect|radiobuttons|multicheckboxes)$/;

function whyPassedOver({ fields }: Issue) {
  const [type, resolution] = [fields.issuetype, fields.resolution].map((one) => (one as Named | null)?.name ?? '');
  if (!isDone(fields.status)) return 'It is still open.';
  return noBug.test(type ?? '') || notFixed.test(resolution ?? '') ? 'It is no fixed bug.' : undefined;
}

/** Oldest first. Cloud gives only a part of a long one with the issue. */
async function readHistories(jira: Jira, { id, changelog = { histories: [], total: 0 } }: IssueWithPast) {
  const histories = changelog.histories.length < changelog.total ? [] : changelog.histories;
  for (let pages = 0; histories.length < changelog.total && pages < jiraLimits.pagesMax; pages++) {
    const request = { issueIdOrKey: id, startAt: histories.length, maxResults: jiraLimits.pageSize };
    histories.push(...(await jira.issues.getChangeLogs<{ values: History[] }>(request)).values);
  }
  return histories.toSorted((a, b) => Date.parse(a.created) - Date.parse(b.created));
}

/** The fields that a reporter writes, each as it was before its first edit. */
async function fieldsAsFiled(jira: Jira, issue: IssueWithPast) {
  const edits = (await readHistories(jira, issue)).flatMap(({ items }) => items);
  const written = Object.entries(issue.fields).filter(
    ([id]) => /^(summary|description|environment)$/.test(id) || typedByPeople.test(issue.schema?.[id]?.custom ?? ''),
  );
  const original = ([id, value]: [string, unknown]) => {
    const first = edits.find(({ field, fieldId }) =>
      fieldId ? fieldId === id : [id, issue.names?.[id]].includes(field),
    );
    return [id, first ? (first.fromString ?? '') : value];
  };
  return Object.fromEntries(written.map(original)) as Issue['fields'];
}

function cameWithTicket({ fields }: Issue, { created = '', author }: Attachment, firstReply = '') {
  const filers = [fields.reporter, fields.creator as User | undefined].flatMap((user) => userId(user) ?? []);
  const at = Date.parse(created);
  const isInTime = at <= Date.parse(fields.created ?? '') + jiraLimits.filingMs && !(at > Date.parse(firstReply));
  return isInTime && (filers.length === 0 || filers.includes(userId(author) ?? ''));
}

export function jiraArchive(options: JiraOptions, env: Environment): Archive {
  const session = connect({ ...options, readOnly: true }, env);
  const wordsOfQuery = new Set(options.jql.toUpperCase().match(/\w+/g));

  return {
    // Branches are often in lower case, but so is "lodash-4".
    mentionsIn: (text) =>
      [...text.matchAll(/(?<![a-z\d])([a-z][a-z\d_]+)-\d+(?!\d)/gi)]
        .filter(([, project = '']) => project === project.toUpperCase() || wordsOfQuery.has(project.toUpperCase()))
        .map(([key]) => ({ key: key.toUpperCase(), closes: false })),

    async find(key) {
      const jira = session();
      const issue = await findIssue(jira, key, [...snapshotFields, 'issuetype', 'resolution', 'resolutiondate']);
      if (!issue) return null;
      const { snapshot } = await readSnapshot(jira, issue);
      const closedAt = Date.parse(String(issue.fields.resolutiondate)) || undefined;
      return { snapshot, formerKey: key.toUpperCase(), closedAt, passedOver: whyPassedOver(issue) };
    },

    listFixed: async () => [],

    async readAsFiled({ id }, _, signal) {
      const jira = session(signal);
      const issue: IssueWithPast = await getIssue(jira, id, ['*all'], 'names,schema,changelog');
      const { snapshot, comments, attachments: files } = await readSnapshot(jira, issue);
      const { summary = '', description, ...fields } = await fieldsAsFiled(jira, issue);
      const gathered: Gathered = { links: [], skipped: [] };
      const parts = [`# ${readRichText(summary, gathered)}`, readRichText(description, gathered)];
      const filled = await readFields(jira, { ...issue, fields }, () => false, gathered);
      if (filled.length > 0) parts.push('## Fields', ...filled);
      const text = joinWithinBounds(parts.filter(Boolean).join('\n\n'), [], gathered.skipped);
      const attachments = await downloadAll(
        jira,
        files.filter((file) => cameWithTicket(issue, file, comments[0]?.created)),
      );
      return {
        snapshot: { ...snapshot, title: summary },
        text: attachments.explain(text),
        links: [...new Set(gathered.links)],
        attachments: Object.fromEntries(Object.entries(attachments.files).reverse()),
        skipped: [...new Set(gathered.skipped), ...attachments.skipped],
      };
    },
  };
}
