import { z } from 'zod';
import { jsonFile } from '../../../lib/files.ts';
import { fetchFoundation } from '../candidate.ts';
import { objectionTo, objectionToImports } from '../candidate-rules.ts';
import { findFilterObjection } from '../change/filters.ts';
import { objectionToIgnored, readChange, type WorkingChange } from '../change/read-change.ts';
import { definePhase } from '../define-phase.ts';
import { known } from '../deps.ts';
import { ticketLimits } from '../limits.ts';
import { readConfirmation } from '../proving.ts';
import { openRunContext } from '../run-context.ts';
import { servedWorkingCopy } from '../working-copy.ts';

const paths = z.array(z.string()).default([]);
export const leftOutSchema = z.object({ ignoredByGit: paths, leftovers: paths });

export const fix = definePhase({
  name: 'fix',
  summary: 'Make the change',
  needs: ['agent', 'app'],
  minutes: 30,
  reads: ['collect', 'history', 'reproduce', 'confirm', 'analyze', 'plan', 'critique', 'rounds', 'feedback'],
  result: z.object({
    title: z.string().describe('The subject of the commit: imperative, at most 72 characters.'),
    summary: z.string().describe('What changed, in one to three sentences.'),
  }),
  files: ['left-out.json'],
  finds: ['candidate'],
  verdicts: { CHANGED: 'plain', REFUSED: 'bad' },
  async run(deps, job, runAgent) {
    const { repository, settings } = deps;
    const { base } = await openRunContext(deps, job);
    const foundation = await fetchFoundation(deps, job);
    let read: WorkingChange | undefined;
    const { result } = await runAgent({
      edits: true,
      ...(await servedWorkingCopy(deps, base, foundation)),
      async readChanges(checkout, runContext) {
        read = await readChange(deps, job.logger, { checkout, foundation, runContext });
      },
    });

    const change = known(read, 'change');
    const { tree, dropped, ignored } = change;
    const listed = (paths: string[]) => paths.slice(0, ticketLimits.describedItemsMax);
    if (dropped.length + ignored.length > 0) {
      const leftOut: z.infer<typeof leftOutSchema> = { ignoredByGit: listed(ignored), leftovers: listed(dropped) };
      await job.artifacts.add('fix', { 'left-out.json': jsonFile(leftOut) });
    }

    const [changes, own] = await Promise.all([repository.changes(foundation, tree), repository.diff(foundation, tree)]);
    const objection =
      objectionToIgnored(change, changes) ??
      (await objectionTo(changes, own, settings)) ??
      objectionToImports(changes, job.context.spec ? (await readConfirmation(job))?.suite : undefined) ??
      (await findFilterObjection(repository, foundation, tree));
    if (objection) return { verdict: 'REFUSED', reason: objection };
    const whole = foundation === base ? own : await repository.diff(base, tree);
    await job.artifacts.add('fix', {
      'candidate.patch': whole,
      ...(foundation !== base && { 'follow-up.patch': own }),
    });
    const note = ignored.length > 0 ? ` Left out, because git ignores them: ${listed(ignored).join(', ')}.` : '';
    return { verdict: 'CHANGED', reason: result.summary + note, found: { candidate: tree } };
  },
});
