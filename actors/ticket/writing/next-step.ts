import { shellWord } from '../../../lib/text.ts';
import type { TicketContext } from '../../../machines/ticket/context.ts';

const upperFirst = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

/** What a person can do about a ticket's outcome. `otherWays` has the words for commands that need no terminal. */
export function nextStepOf({ ticket, ending, publication }: TicketContext, otherWays: Record<string, string> = {}) {
  const run = (name: string, more = '') =>
    otherWays[name] ?? `run "issue-fixer ${name} ${shellWord(ticket.key)}${more}"`;
  const reply =
    ticket.source === 'file'
      ? `Edit the ticket, or ${run('answer', ' TEXT')}.`
      : 'Reply in a comment, and work goes on.';
  const recording =
    ticket.source === 'file' ? 'link a screen recording from the ticket' : 'reply with a screen recording';
  const until = ending?.deadline
    ? ` Without that, the ticket is declined on ${new Date(ending.deadline).toISOString().slice(0, 10)}.`
    : '';
  switch (ending?.awaits ?? ending?.outcome) {
    case 'answer':
      return reply + until;
    case 'demonstration':
      return `Show the bug once: ${recording}, or ${run('demonstrate')}.${until}`;
    case 'verdict':
      return `${upperFirst(run('demonstrate'))}, try the fix, and say whether the bug is gone.${until}`;
    case 'delivery':
      return `Remove the cause, and ${run('retry')}. It goes on from here, and nothing is paid for again.`;
    case 'published':
      if (ending?.cause === 'FOLLOW_UP_FAILED') return 'A developer needs to make the requested change.';
      return publication?.pullRequest
        ? 'A developer reviews the pull request. Test again once it is merged and deployed.'
        : `Review the branch ${publication?.branch}, and merge it if you agree.`;
    case 'declined':
      if (ending?.cause === 'CONFIDENTIAL')
        return `A developer needs to take this. If it may be made public, lift its restriction and ${run('retry')}.`;
      return `If this is wrong, add what was missed to the ticket and ${run('retry')}.`;
    case 'unfixed':
      return 'A developer needs to take this. They can start from the cause, and from the test that shows the bug.';
    case 'failed':
      return ending?.cause === 'cap.reached'
        ? `${upperFirst(run('retry'))} to start over with the ticket's caps reset. If it needs more than they allow, raise them first.`
        : `Issue-Fixer itself failed, which says nothing about the bug. Once the cause is gone, ${run('retry')}.`;
    default:
      if (ending?.cause === 'GONE') return 'Work starts over by itself once the ticket can be read and answered again.';
      return `${upperFirst(run('retry'))} to start it over.`;
  }
}
