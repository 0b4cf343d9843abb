import { z } from 'zod';
import { awaitBisect } from '../advice.ts';
import { definePhase } from '../define-phase.ts';
import { archiveRound } from '../rounds.ts';
import { forExperiments } from '../working-copy.ts';
export const analyze = definePhase({
  name: 'analyze',
  summary: 'Find the root cause, with its callers and paired functions',
  needs: ['agent', 'app'],
  minutes: 20,
  reads: ['collect', 'target', 'history', 'watch', 'reproduce', 'confirm', 'bisect', 'rounds', 'feedback'],
  result: z.object({
    verdict: z.enum(['FOUND', 'UPSTREAM']),
    cause: z.string().describe('The root cause, in at most four sentences that name the file and the function.'),
    files: z.array(z.string()).describe('The paths where the cause lives.'),
    related: z.array(z.string()).describe('Callers and paired functions that a fix must keep working.'),
    obviousChange: z
      .string()
      .describe('Only for one plain cause with one obvious small change: the file, the function and the edit.')
      .nullish(),
  }),
  verdicts: { FOUND: 'plain', OBVIOUS: 'plain', UPSTREAM: 'plain' },
  async run(deps, job, runAgent) {
    await archiveRound(job, job.context.feedback ?? 'It was published, and reviewers have asked for more.');
    await awaitBisect(deps, job);
    const { verdict, cause, obviousChange } = (await runAgent(await forExperiments(deps, job))).result;
    // Once any fix for this ticket has failed, the change was not obvious.
    const isObvious = verdict === 'FOUND' && obviousChange?.trim() && job.artifacts.paths('rounds').length === 0;
    return { verdict: isObvious ? 'OBVIOUS' : verdict, reason: cause };
  },
});
