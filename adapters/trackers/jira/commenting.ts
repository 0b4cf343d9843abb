import { digest } from '../../../lib/digest.ts';
import { shorten } from '../../../lib/text.ts';
import { trackerLimits } from '../limits.ts';
import { isWebLink } from '../links.ts';
import type { Notice } from '../tracker.ts';
import type { Jira } from './client.ts';
import { commentBody } from './comment-body.ts';
import { isPermanent } from './failures.ts';
import { fetchComments, getIssue } from './issues.ts';
import { internalProperty, isServiceRequest } from './restricted.ts';
import { readRichText } from './rich-text.ts';
import type { Attachment, Issue } from './shapes.ts';
import { closing, remoteLinkPrefix, signedFileName } from './signature.ts';

const wholeText = ({ headline, sections, links }: Notice) =>
  [headline, ...sections.flatMap(({ title, text }) => [title, text]), ...links.map(({ url }) => url)].join('\n\n');

async function attachOnce(jira: Jira, issue: Issue, filename: string, file: Buffer) {
  const findIn = ({ fields }: Issue) => fields.attachment?.find((attachment) => attachment.filename === filename);
  const upload = () =>
    jira.attachments.addAttachment<Attachment[]>({ issueIdOrKey: issue.id, attachment: { filename, file } }).then(
      ([added]) => added,
      // A notice has many files. If only a reply was lost, none of them need wait as for an outage.
      async (error) =>
        (!isPermanent(error) && findIn(await getIssue(jira, issue.id, ['attachment']))) || Promise.reject(error),
    );
  const attachment = findIn(issue) ?? (await upload());
  return `${jira.url}/secure/attachment/${attachment?.id}/${encodeURIComponent(filename)}`;
}

/** Outside a service project the property means nothing, until the ticket is moved into one. */
async function addComment(jira: Jira, issueIdOrKey: string, notice: Notice, internal: boolean) {
  const { body } = commentBody(notice, jira.isCloud);
  const request = { issueIdOrKey, properties: [{ key: internalProperty, value: { internal } }] };
  await (typeof body === 'string'
    ? jira.wikiComments.addComment({ ...request, comment: body })
    : jira.comments.addComment({ ...request, comment: body }));
}

const forCustomer = (marker: string, question: string): Notice => ({
  marker: `${marker}/customer`,
  headline: 'A question about your request',
  sections: [{ title: '', text: question }],
  links: [],
  files: {},
});

function howToPassOn({ options }: Jira) {
  const who = options.askCustomers
    ? 'The customer has been asked in a comment of its own.'
    : 'The customer cannot see this note. Please pass the question on with "Reply to customer", or answer it there.';
  return { title: 'For the support team', text: options.readRestricted ? who : `${who} Internal notes are not read.` };
}

/** The comment is written last, so finding it means that all is done. Each write before it can be repeated. */
export async function writeNotice(jira: Jira, id: string, notice: Notice) {
  const issue = await getIssue(jira, id, ['comment', 'attachment', 'project']);
  const comments = await fetchComments(jira, issue);
  const isWritten = ({ marker }: Notice) => comments.some(({ body }) => readRichText(body).includes(closing(marker)));
  if (isWritten(notice)) return;

  const question = isServiceRequest(issue) && notice.question && forCustomer(notice.marker, notice.question);
  if (question && jira.options.askCustomers && !isWritten(question)) await addComment(jira, issue.id, question, false);

  const issueIdOrKey = issue.id;
  const webLinks = notice.links.filter(({ url }) => isWebLink(url));
  const otherLinks = notice.links.filter(({ url }) => !isWebLink(url));
  const sections = [...notice.sections, ...otherLinks.map(({ label, url }) => ({ title: label, text: url }))];
  if (question) sections.push(howToPassOn(jira));
  const final = { ...notice, sections, links: [...webLinks] };

  async function attach(name: string, file: Buffer) {
    try {
      final.links.push({ label: name, url: await attachOnce(jira, issue, signedFileName(name, notice.marker), file) });
    } catch (error) {
      // A file that is too large must not cost QA the comment.
      if (!isPermanent(error)) throw error;
      sections.push({ title: `${name} could not be attached`, text: error.message });
    }
  }

  for (const [name, file] of Object.entries(notice.files)) await attach(name, file);
  if (commentBody(final, jira.isCloud).isCut) await attach('whole-message.txt', Buffer.from(wholeText(notice)));

  for (const { label, url } of webLinks) {
    const object = { url, title: shorten(label || url, trackerLimits.ticketTitleCharsMax) };
    await jira.remoteLinks
      .createOrUpdateRemoteIssueLink({ issueIdOrKey, globalId: remoteLinkPrefix + digest(url), object })
      // Linking may be switched off or not granted, and the comment has the link too.
      .catch((error) => isPermanent(error) || Promise.reject(error));
  }

  await addComment(jira, issueIdOrKey, final, true);
}
