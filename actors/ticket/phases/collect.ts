import { z } from 'zod';
import { isRecording } from '../../../adapters/ffmpeg/keyframes.ts';
import { linksIn } from '../../../adapters/trackers/links.ts';
import { hashOf } from '../../../events/artifacts.ts';
import { ClassifiedError } from '../../../lib/errors.ts';
import { jsonFile } from '../../../lib/files.ts';
import { report, ticketOf } from '../../leader/intake.ts';
import { toBreakerEvent } from '../../runtime/failures.ts';
import { notForPublic } from '../confidential.ts';
import { definePhase } from '../define-phase.ts';
import { archiveRound } from '../rounds.ts';
import { scrubbed } from '../scrub.ts';

export const isPicture = (path: string) => /\.(png|jpe?g|webp)$/i.test(path);

const resultSchema = z.object({
  links: z.array(z.string()),
  /** What an operator has answered, oldest first. */
  answers: z.array(z.string()),
  attachments: z.array(z.string()),
  skipped: z.array(z.string()),
});

/** The folders that outlast a new start. */
const lasting = ['answers', 'asked', 'demonstrate', 'published', 'questions', 'rounds'];

export const collect = definePhase({
  name: 'collect',
  summary: 'Read the ticket, its comments and its attachments',
  needs: ['tracker', 'write'],
  // A new ticket needs everything, so that it is not begun only to wait.
  alsoWaitsFor: ['agent', 'disk', 'pull request'],
  minutes: 10,
  result: resultSchema,
  finds: ['ticket', 'demonstrated', 'pictures', 'recordings', 'history'],
  verdicts: { CONFIDENTIAL: 'plain' },
  async run(deps, job) {
    const { context, artifacts, signal } = job;
    const tracker = deps.trackerFor(context.ticket);
    const read = await tracker.read(context.ticket.id, signal).catch(async (error) => {
      // If it has gone since the last poll, that is no failure: the ticket moves on, and this error comes too late.
      if (!toBreakerEvent(error)) await report(deps.runtime, job.id, await tracker.look(context.ticket.id));
      throw error;
    });
    // Who has the ticket is left as it was known, so that the next look notices a person taking it.
    const ticket = { ...ticketOf(context.ticket.source, read.snapshot), assignee: context.ticket.assignee };
    const problem = (await tracker.checkAccess?.([ticket]))?.get(ticket.id);
    if (problem) {
      // Like a ticket that we may not see, it stops at no cost, and starts over when the permission is back.
      await report(deps.runtime, job.id, { ...read.snapshot, status: 'gone', problem });
      throw new ClassifiedError({ kind: 'permanent' }, problem);
    }
    if (ticket.confidential && (await deps.forge.isPublic(signal)))
      return { verdict: 'CONFIDENTIAL', reason: notForPublic, found: { ticket } };
    // A mark that this ticket's workflow does not allow is no reason to leave its bug unfixed.
    const unmarked = await job
      .write(() => tracker.mark(ticket.id, 'working', signal))
      .catch((error) => {
        if (!(error instanceof ClassifiedError) || error.detail.kind !== 'permanent') throw error;
        job.logger.warn(error.message);
        return error.message;
      });

    const seen = artifacts.paths('collect/attachments').map((path) => artifacts.hashOf(path));
    const hasNewRecording = Object.entries(read.attachments).some(
      ([name, content]) => isRecording(name) && !seen.includes(hashOf(content)),
    );
    await archiveRound(job, 'The ticket started over.');
    const folders = new Set(artifacts.paths().map((path) => path.slice(0, path.indexOf('/'))));
    for (const folder of folders) if (!lasting.includes(folder)) artifacts.remove(folder);
    if (context.answer !== null) {
      await artifacts.add('answers', { [`${artifacts.paths('answers').length + 1}.md`]: Buffer.from(context.answer) });
    }
    const texts = async (folder: string) => Object.values(await artifacts.files(artifacts.paths(folder))).map(String);
    const [questions, answers] = [await texts('questions'), await texts('answers')];

    const { text, links, attachments, skipped } = read;
    const sections = [
      text.trimEnd(),
      ...questions.map((question) => `## A question that we have asked\n\n${question}`),
      ...answers.map((answer) => `## An answer to our question\n\n${answer}`),
      ...(skipped.length > 0 ? [`## Could not be read\n\n${skipped.map((line) => `- ${line}`).join('\n')}`] : []),
    ];
    const collected: z.infer<typeof resultSchema> = {
      links: [...links, ...answers.flatMap(linksIn)],
      answers,
      attachments: Object.keys(attachments),
      skipped,
    };
    // People paste all sorts of things into tickets, and a model reads this.
    await artifacts.add(
      'collect',
      scrubbed(deps, {
        'ticket.md': Buffer.from(`${sections.join('\n\n')}\n`),
        'result.json': jsonFile(collected),
      }),
    );
    await artifacts.add('collect/attachments', attachments);

    const media = [...collected.attachments, ...artifacts.paths('demonstrate')];
    return {
      reason: [unmarked, skipped.length > 0 && `Skipped: ${skipped.join(' ')}`].filter(Boolean).join(' ') || undefined,
      found: {
        ticket,
        demonstrated: context.demonstrated || (hasNewRecording && context.failedTries >= context.bounds.triesMax),
        pictures: media.some(isPicture),
        recordings: media.some(isRecording),
        history:
          context.ticket.source !== 'file' ||
          artifacts.paths('rounds').length > 0 ||
          (await deps.board()).rows.size > 1,
      },
    };
  },
});
