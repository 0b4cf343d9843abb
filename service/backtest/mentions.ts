import type { MergedPullRequest } from '../../adapters/forges/forge.ts';
import type { Archive, Mention, PastTicket } from '../../adapters/trackers/archive.ts';
import { day } from '../../lib/units.ts';
import type { Commit } from './history.ts';

/** A commit on its way into a branch. */
interface Landed extends Commit {
  /** The merges that brought it. */
  merges: string[];
  pullRequest?: MergedPullRequest;
  mentions: Mention[];
}

/** Oldest first, with each merge after the commits that it brought. */
function inLandingOrder(newestFirst: Commit[]) {
  const unseen = new Map(newestFirst.map((commit) => [commit.id, commit]));
  const landed: Landed[] = [];
  function add(head: string, merges: string[]) {
    const chain: Commit[] = [];
    for (let commit = unseen.get(head); commit; commit = unseen.get(commit.parents[0] ?? '')) {
      unseen.delete(commit.id);
      chain.push(commit);
    }
    for (const commit of chain.reverse()) {
      for (const side of commit.parents.slice(1)) add(side, [...merges, commit.id]);
      landed.push({ ...commit, merges, mentions: [] });
    }
  }
  add(newestFirst[0]?.id ?? '', []);
  return landed;
}

/** A pull request lands as one merge, as one squashed commit, or as each of its commits, rebased. */
function markPullRequest(byId: Map<string, Landed>, pullRequest: MergedPullRequest) {
  const left = pullRequest.messages.map((message) => message.trim());
  for (let commit = byId.get(pullRequest.mergeCommit); commit && !commit.pullRequest; ) {
    commit.pullRequest = pullRequest;
    const parent = byId.get(commit.parents[0] ?? '');
    const isRebased = commit.message.trim() === left.pop() && parent?.message.trim() === left.at(-1);
    commit = isRebased ? parent : undefined;
  }
}

/** The branch that a merge goes into is not what it brings. */
const ownWords = ({ message, parents }: Commit) =>
  parents.length > 1 ? message.replace(/^(Merge .*) into .*/, '$1') : message;

/** Which commits of one branch name which tickets, themselves or through their pull requests. */
export function indexMentions(
  commits: Commit[],
  pullRequests: MergedPullRequest[],
  archive: Pick<Archive, 'mentionsIn'>,
) {
  const landed = inLandingOrder(commits);
  const byId = new Map(landed.map((commit) => [commit.id, commit]));
  for (const pullRequest of pullRequests) markPullRequest(byId, pullRequest);
  for (const commit of landed)
    commit.mentions = archive.mentionsIn(`${ownWords(commit)}\n${commit.pullRequest?.text ?? ''}`);

  /** Keeps those that pass, unless none does. */
  const prefer = (some: Landed[], passes: (commit: Landed) => boolean) =>
    some.some(passes) ? some.filter(passes) : some;

  return {
    /** Each key with the time of a commit that names it. */
    named: landed.flatMap(({ mentions, at }) => mentions.map(({ key }) => ({ key, at }))).reverse(),

    /** The commits that fix a ticket, oldest first. */
    fixOf({ snapshot, formerKey, closedBy, closedAt = Infinity }: PastTicket): Commit[] {
      const isIt = ({ key }: Mention) => key === snapshot.key || key === formerKey;
      const closer = byId.get(closedBy ?? '');
      const isCloser = (commit: Landed) =>
        commit === closer || (!!closer?.pullRequest && commit.pullRequest === closer.pullRequest);
      const naming = landed.filter((commit) => isCloser(commit) || commit.mentions.some(isIt));
      // Long after, a commit names a ticket only to refer to it.
      const inTime = prefer(naming, (commit) => isCloser(commit) || commit.at <= closedAt + day);
      const closing = prefer(
        inTime,
        (commit) => isCloser(commit) || commit.mentions.some((one) => isIt(one) && one.closes),
      );
      return closing.filter(({ merges }) => !closing.some(({ id }) => merges.includes(id)));
    },
  };
}
