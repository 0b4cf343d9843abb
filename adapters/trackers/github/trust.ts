import { LRUCache } from 'lru-cache';
import { messageOf } from '../../../lib/errors.ts';
import type { Api } from '../../forges/github/context.ts';
import { type Account, type Comment, comments, edits, type Issue, ourMarker, timeline } from './issues.ts';
import { githubIssuesLimits } from './limits.ts';

// Anyone can write in a public repository's issues. Whoever has write access vouches, by adding the label, for what
// an issue says at that moment. Of what is written later, only the words of people with write access are read.

/** An issue as far as it may steer the work. */
export interface Trusted {
  title: string;
  body: string;
  comments: Comment[];
  /** The newest comment that may answer a question. Editing an older one does not change it. */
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

export function trustFilter({ client }: Api, label: string) {
  const access = new LRUCache<string, boolean>({
    max: githubIssuesLimits.accessKeptMax,
    ttl: githubIssuesLimits.accessKeptMs,
  });

  async function mayWrite(account: Account, signal: AbortSignal) {
    if (account?.__typename !== 'User') return false;
    const known = access.get(account.login);
    if (known !== undefined) return known;
    const { permission } = await client
      .get<{ permission: string }>(`collaborators/${encodeURIComponent(account.login)}/permission`, {}, signal)
      .catch((error) => (messageOf(error).includes('answered 404') ? { permission: 'none' } : Promise.reject(error)));
    const answer = permission === 'admin' || permission === 'write';
    access.set(account.login, answer);
    return answer;
  }

  async function find<Item>(items: Item[], matches: (item: Item) => Promise<boolean>) {
    for (const item of items) if (await matches(item)) return item;
    return undefined;
  }

  async function ofPublic(issue: Issue, all: Comment[], signal: AbortSignal): Promise<Trusted> {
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

    const [heard, read]: [Comment[], Comment[]] = [[], []];
    for (const comment of all) {
      if (!(await isStrangers(comment.author, comment.createdAt))) heard.push(comment);
      if (!(await isStrangers(comment.author, comment.lastEditedAt ?? comment.createdAt))) read.push(comment);
    }

    const isVouchedFor = approval !== undefined || (await mayWrite(issue.author, signal));
    const problem = !isVouchedFor
      ? `The repository is public, so someone with write access must add the label "${label}" to issue ${issue.number}.`
      : `Issue ${issue.number} was edited after it was labelled, and its earlier text is gone. Read it, then remove the label "${label}" and add it again.`;
    return {
      title: rename?.previousTitle ?? issue.title,
      body: visible(body ?? ''),
      comments: read.map((comment) => ({ ...comment, body: visible(comment.body) })),
      lastReply: lastReplyIn(heard),
      isApproved: approval !== undefined && approval === labellings[0],
      strangersComments: all.length - read.length,
      hasStrangersEdit: Boolean(edit ?? rename),
      ...((!isVouchedFor || typeof body !== 'string') && { problem }),
    };
  }

  return async (issue: Issue, signal: AbortSignal): Promise<Trusted> => {
    const listed = await comments.all(client, issue.id, signal, issue.comments);
    const all = listed.filter((comment) => !ourMarker(comment) && !comment.isMinimized);
    if (!issue.repository.isPrivate) return ofPublic(issue, all, signal);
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
