import { shared } from '../../machines/machines.ts';
import type { Job } from '../worker/job.ts';
import { caseOf } from '../writing/case.ts';
import { noticeMarkdown, noticeOf } from '../writing/notice.ts';
import { type Kit, known } from './kit.ts';
import { noticeMarker } from './marker.ts';

export async function announce(kit: Pick<Kit, 'runtime' | 'deskOf' | 'forge' | 'showEvidence'>, job: Job) {
  const { context, dossier, signal } = job;
  const { outcome, awaits, reason } = known(context.ending, 'outcome');
  if (outcome !== 'failed' && outcome !== 'cancelled')
    await kit.runtime.send('breaker', shared, { type: 'attempt.ended' });

  const notice = await noticeOf(await caseOf(job), dossier, noticeMarker(job));
  const markdown = noticeMarkdown(notice);
  await dossier.replace('announce', { 'notice.md': Buffer.from(markdown) });
  if (awaits === 'answer') await dossier.add('questions', { [`${context.questions}.md`]: Buffer.from(reason) });
  await kit.showEvidence(job);

  const pullRequest = context.followUps > 0 && context.publication?.pullRequest;
  if (pullRequest) await job.write(() => kit.forge.comment(pullRequest.id, notice.marker, markdown, signal));

  const desk = kit.deskOf(context.ticket);
  const sighting = await desk.look(context.ticket.id);
  if (!sighting || sighting.standing === 'gone') return {};
  await job.write(() => desk.comment(sighting.id, notice, signal));
  // A mark may be a status, and a follow-up must not move a ticket back that people have carried on since.
  if (context.followUps === 0 || outcome !== 'published')
    await job.write(() => desk.mark(sighting.id, outcome, signal));
  return {};
}
