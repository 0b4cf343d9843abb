import { type Api, readRepository } from '../../forges/github/context.ts';
import { githubLimits } from '../../forges/github/limits.ts';
import { markText } from '../../forges/marked-text.ts';
import { noticeMarkdown, picturesBeside } from '../notice-markdown.ts';
import { type Mark, markNames, type Notice } from '../tracker.ts';
import { comments, type Issue, ourMarker } from './issues.ts';
import { isLabel } from './trust.ts';

const labelFor = (mark: Mark) => `issue-fixer-${mark}`;

/** The label that says that work on an issue has ended, if it has one. */
export const outcomeLabelOf = ({ labels }: Issue) =>
  markNames
    .filter((mark) => mark !== 'working' && mark !== 'waiting')
    .map(labelFor)
    .find((label) => labels.nodes.some(({ name }) => isLabel(name, label)));

export async function findLabel(api: Api, name: string, signal: AbortSignal) {
  type Found = { label: { id: string } | null };
  return (await readRepository<Found>(api, `label(name: ${JSON.stringify(name)}) { id }`, signal)).label;
}

async function findOrCreateLabel(api: Api, issue: Issue, name: string, signal: AbortSignal) {
  const input = { repositoryId: issue.repository.id, name, color: 'ededed' };
  const create = async () =>
    (await api.client.mutate<{ label: { id: string } }>('createLabel', input, signal, 'label { id }')).label;
  // Another worker may be creating it too.
  return (
    (await findLabel(api, name, signal)) ??
    create().catch(async (error) => (await findLabel(api, name, signal)) ?? Promise.reject(error))
  );
}

export async function applyMark(api: Api, issue: Issue, mark: Mark, signal: AbortSignal) {
  const { id: labelableId, labels } = issue;
  const has = (one: Mark) => labels.nodes.filter(({ name }) => isLabel(name, labelFor(one)));
  if (has(mark).length === 0) {
    const { id } = await findOrCreateLabel(api, issue, labelFor(mark), signal);
    await api.client.mutate('addLabelsToLabelable', { labelableId, labelIds: [id] }, signal);
  }
  const labelIds = markNames
    .filter((other) => other !== mark)
    .flatMap(has)
    .map(({ id }) => id);
  if (labelIds.length > 0) await api.client.mutate('removeLabelsFromLabelable', { labelableId, labelIds }, signal);
}

/** Where there is no pull request, a notice has the fix's description. The pictures that it shows are not here. */
const descriptionIn = ({ files }: Notice) =>
  files['description.md'] ? `\n---\n\n${String(files['description.md']).replace(picturesBeside, '')}` : '';

export async function writeNotice(
  { client }: Api,
  issue: Issue,
  notice: Notice,
  { key, label }: { key: string; label: string },
  signal: AbortSignal,
) {
  const sections = [...notice.sections];
  // GitHub's API takes no uploads.
  if (Object.keys(notice.files).length > 0)
    sections.push({ title: 'Evidence', text: `Run \`issue-fixer show ${key}\` where Issue-Fixer runs.` });
  if (notice.question && !issue.repository.isPrivate) {
    const text = `A reply from someone without write access is read once a maintainer removes the label "${label}" and adds it again.`;
    sections.push({ title: 'Who can answer', text });
  }
  const { marker } = notice;
  const listOurs = async () =>
    (await comments.all(client, issue.id, signal)).filter((one) => ourMarker(one) === marker);
  let ours = await listOurs();
  if (ours.length === 0) {
    const body = markText(
      noticeMarkdown({ ...notice, sections }) + descriptionIn(notice),
      { marker },
      githubLimits.bodyMaxChars,
    );
    await client.mutate('addComment', { subjectId: issue.id, body }, signal);
    ours = await listOurs();
  }
  // GitHub can take a moment to list the comment of a try whose reply was lost.
  for (const { id } of ours.slice(1)) await client.mutate('deleteIssueComment', { id }, signal);
}
