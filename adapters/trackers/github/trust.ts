import type { Account } from '../../forges/github/access.ts';
import type { Api } from '../../forges/github/context.ts';
import { type Comment, comments, edits, type Issue, ourMarker, timeline } from './issues.ts';

// Anyone can write in a public repository's issues. Whoever has write access vouches, by adding the label, for what
// an issue says at that moment. Of what is written later, only the words of people with write access are read.

/** An issue as far as it may steer the work. */
export interface Trusted {
  title: string;
  body: string;
  comments: Comment[];
  /** Names the newest act that may answer a question. Editing an older comment does not change it. */
  lastReply: string | null;
  /** Whether the label, if the issue has it, comes from someone who may ask for a fix. */
  isApproved: boolean;
  strangersComments: number;
  hasStrangersEdit: boolean;
  /** Why nothing of it may be read. */
  problem?: string;
}

export const isLabel = (name: string, label: string) => name.toLowerCase() === label.toLowerCase();

const lastReplyIn = (all: Comment[]) => all.findLast(({ author }) => author?.__typename !== 'Bot')?.id ?? null;

/** GitHub does not show an HTML comment, so whoever added the label has not seen it. */
export const visible = (text: string) =>
  text.replace(/^(`{3,}).*?^\1|`[^`\n]+`|<!--.*?(?:-->|(?!.))/gms, (found) => (found.startsWith('`') ? found : ''));

export function trustFilter({ client, mayWrite }: Api, label: string) {
  async function find<Item>(items: Item[], matches: (item: Item) => Promise<boolean>) {
    for (const item of items) if (await matches(item)) return item;
    return undefined;
  }

  async function ofPublic(
    issue: Issue,
    all: Comment[],
    firstOfOurs: Comment | undefined,
    signal: AbortSignal,
  ): Promise<Trusted> {
    const events = await timeline.all(client, issue.id, signal, issue.timelineItems);
    const labellings = events.filter((event) => event.label && isLabel(event.label.name, label)).reverse();
    const approval = await find(labellings, ({ actor }) => mayWrite(actor, signal));
    // Times are whole seconds, so what was written in the label's own second may have come after it.
    const isLater = (time: string | null) => time !== null && (!approval || time >= approval.createdAt);
    const isStrangers = async (account: Account, time: string) => isLater(time) && !(await mayWrite(account, signal));

    const renames = events.filter(({ previousTitle }) => previousTitle !== undefined);
    const rename = await find(renames, ({ actor, createdAt }) => isStrangers(actor, createdAt));
    const versions = isLater(issue.lastEditedAt) ? await edits.all(client, issue.id, signal) : [];
    versions.reverse().sort((a, b) => a.editedAt.localeCompare(b.editedAt));
    // The first version is the original. Whoever edits after a stranger keeps the stranger's words, so that is left out too.
    const edit = await find(versions.slice(1), ({ editor, editedAt }) => isStrangers(editor, editedAt));
    const isHistoryLost = isLater(issue.lastEditedAt) && versions.length < 2;
    const body = edit ? versions[versions.indexOf(edit) - 1]?.diff : isHistoryLost ? null : issue.body;

    const read: Comment[] = [];
    for (const comment of all)
      if (!(await isStrangers(comment.author, comment.lastEditedAt ?? comment.createdAt))) read.push(comment);

    // A stranger can delete or hide their comment, so their answer is known by the label that vouches for it.
    const reply = await find(all.toReversed(), ({ author }) => mayWrite(author, signal));
    const isLabelledAgain = approval && firstOfOurs && approval.createdAt > firstOfOurs.createdAt;
    const isLabelNewest = isLabelledAgain && (!reply || approval.createdAt > reply.createdAt);

    const isVouchedFor = approval !== undefined || (await mayWrite(issue.author, signal));
    const problem = !isVouchedFor
      ? `The repository is public, so someone with write access must add the label "${label}" to issue ${issue.number}.`
      : `Issue ${issue.number} was edited after it was labelled, and its earlier text is gone. Read it, then remove the label "${label}" and add it again.`;
    return {
      title: rename?.previousTitle ?? issue.title,
      body: visible(body ?? ''),
      comments: read.map((comment) => ({ ...comment, body: visible(comment.body) })),
      lastReply: isLabelNewest ? `label ${approval.createdAt}` : (reply?.id ?? null),
      isApproved: approval !== undefined && approval === labellings[0],
      strangersComments: all.length - read.length,
      hasStrangersEdit: Boolean(edit ?? rename),
      ...((!isVouchedFor || typeof body !== 'string') && { problem }),
    };
  }

  return async (issue: Issue, signal: AbortSignal): Promise<Trusted> => {
    const listed = await comments.all(client, issue.id, signal, issue.comments);
    const all = listed.filter((comment) => !ourMarker(comment) && !comment.isMinimized);
    if (!issue.repository.isPrivate) return ofPublic(issue, all, listed.find(ourMarker), signal);
    const { title, body } = issue;
    return {
      title,
      body,
      comments: all,
      lastReply: lastReplyIn(all),
      isApproved: true,
      strangersComments: 0,
      hasStrangersEdit: false,
    };
  };
}
