import type { Notice } from '../../../adapters/trackers/tracker.ts';
import type { ArtifactTree } from '../../../events/artifact-tree.ts';
import type { Files } from '../../../lib/files.ts';
import type { Ending } from '../../../machines/ticket/context.ts';
import { withoutCallLog } from '../../../proof/in-words.ts';
import { readEvidence } from './evidence.ts';
import { nextStepOf } from './next-step.ts';
import type { TicketResults } from './results.ts';

const headlines: Record<string, string> = {
  NOT_A_BUG: 'This does not look like a bug',
  DUPLICATE: 'This is already reported',
  OUT_OF_SCOPE: 'This is not something that Issue-Fixer can fix',
  WORKS_AS_EXPECTED: 'This works as expected when we try it',
  OTHER_BROWSER: 'This needs a browser that we do not have',
  UPSTREAM: 'The cause lies in a backend or a dependency',
  ALREADY_FIXED: 'This is already fixed',
  CONFIDENTIAL: 'A confidential ticket is not fixed in public',
  FOLLOW_UP_FAILED: 'The requested change could not be made',
  answer: 'A question before work can go on',
  demonstration: 'We could not reproduce this: please show us',
  verdict: 'A fix is ready for you to try',
  delivery: 'A fix is proven, but could not be delivered yet',
  published: 'A fix is ready for review',
  declined: 'No fix will be made',
  unfixed: 'The bug is confirmed, but we could not fix it',
  failed: 'Issue-Fixer could not finish',
  cancelled: 'Issue-Fixer has stopped work on this',
};

const headlineOf = ({ cause, awaits, outcome }: Ending) => headlines[cause] ?? headlines[awaits ?? outcome] ?? outcome;

function findings({ context: { ending, spec, followUps }, comparison, analysis, fix }: TicketResults) {
  if (ending?.cause === 'FOLLOW_UP_FAILED') return { 'What happened': ending.reason };
  if (ending?.outcome === 'published' && followUps > 0)
    return { 'What changed after review': fix?.summary, Proof: ending.reason };
  const seen = { 'What we saw': spec && comparison?.symptom, 'The cause': analysis?.cause };
  if (ending?.outcome === 'published') return { ...seen, 'The fix': fix?.summary, Proof: ending.reason };
  if (ending?.outcome === 'unfixed') return { ...seen, 'Why the last fix was refused': ending.reason };
  return { [ending?.awaits === 'answer' ? 'The question' : 'Why']: ending?.reason };
}

function questionIn(ending: Ending | null) {
  if (ending?.awaits === 'answer') return ending.reason;
  const request = 'We could not make this happen ourselves. Could you reply with a screen recording of it?';
  return ending?.awaits === 'demonstration' ? request : undefined;
}

const attachable = /^(before|after|side-by-side|confirmation)\.(png|mp4|webm)$|^repro\.spec\.ts$/;

/** Of a video that is there in both formats, the one that plays everywhere. */
const withoutTwins = (files: Files) =>
  Object.fromEntries(
    Object.entries(files).filter(([name]) => !(name.endsWith('.webm') && name.replace(/webm$/, 'mp4') in files)),
  );

/** The one comment that an outcome gets, written for whoever filed the ticket. */
export async function buildNotice(results: TicketResults, artifacts: ArtifactTree, marker: string): Promise<Notice> {
  const { context, skipped } = results;
  const { ending, publication } = context;
  const parts = {
    ...findings(results),
    'What could not be read': skipped.join('\n'),
    'What to do next': nextStepOf(context),
  };
  const showsEvidence =
    ending?.cause !== 'FOLLOW_UP_FAILED' && ['published', 'unfixed', 'declined'].includes(ending?.outcome ?? '');
  // Without a pull request, the ticket is the only place for the description.
  const isAttached = (name: string) =>
    attachable.test(name) || (name === 'description.md' && !publication?.pullRequest);
  return {
    marker,
    headline: ending ? headlineOf(ending) : '',
    sections: Object.entries(parts).flatMap(([title, text]) => (text ? [{ title, text: withoutCallLog(text) }] : [])),
    question: questionIn(ending),
    links: publication?.pullRequest ? [{ label: 'Pull request', url: publication.pullRequest.url }] : [],
    files: showsEvidence ? withoutTwins(await readEvidence({ context, artifacts }, isAttached)) : {},
  };
}
